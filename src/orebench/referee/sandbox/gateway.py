"""The referee's end of the tunnel: an ordinary client of its socket, on behalf of a container."""

import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from orebench.kit.wire import Kind
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.sandbox.tunnel import (
    DISPLAY,
    MAX_PAYLOAD,
    USAGE,
    Connection,
    Frame,
    Mirror,
    Op,
    Tunnel,
    TunnelError,
)


class Gateway(Tunnel):
    """Trusts nothing that comes on `stream`: an entry's own image can replace the relay."""

    def __init__(self, stream: socket.socket, address: str, most_connections: int) -> None:
        super().__init__(stream.fileno(), stream.fileno())
        self._stream, self._address, self._most = stream, address, most_connections
        self._display: Mirror | None = None
        self._latest = DISPLAY
        self.usage: tuple[bool, int, int] = (False, 0, 0)
        self.status: int | None = None
        """That of the program in the container, once the relay has told it."""
        self.fault: Exception | None = None
        self._threads = [
            threading.Thread(target=self._carry, args=(inwards,), daemon=True) for inwards in (True, False)
        ]
        for thread in self._threads:
            thread.start()

    def _carry(self, inwards: bool) -> None:
        try:
            with suppress(ConnectionError):
                self.carry_in() if inwards else self.carry_out()
        except TunnelError as error:
            self.fault = EntryError("It broke its connection to the referee.", str(error))
        except Exception as error:
            self.fault = RefereeError(f"The tunnel to the container failed: {error!r}")

    def _receive(self, frame: Frame) -> None:
        if frame.op == Op.OPEN and frame.number > self._latest:
            self._latest = frame.number
            self._open(frame.number)
        elif frame.op == Op.USAGE and len(frame.payload) == USAGE.size:
            self.usage = USAGE.unpack(frame.payload)
        elif frame.op == Op.ENDED and frame.value < 256:
            self.status = frame.value
        # These three can be for a connection that has been refused or closed.
        elif frame.op not in (Op.DATA, Op.PATCH, Op.CLOSE):
            raise TunnelError("A frame makes no sense.")

    def _open(self, number: int) -> None:
        client = socket.socket(socket.AF_UNIX)
        client.setblocking(False)  # A full backlog must not hold up the other connections.
        if len(self._connections) >= self._most or client.connect_ex(self._address):
            client.close()
            self.send([Frame(Op.CLOSE, number)])
        else:
            client.setblocking(True)
            self._add(Connection(number, client))

    def _read(self, connection: Connection) -> bool:
        try:
            data, descriptors, _, _ = socket.recv_fds(connection.socket, MAX_PAYLOAD, 1)
        except ConnectionError:
            return False
        try:
            if descriptors:
                self.send(self._sharing(connection, data, descriptors[0]))
            elif data:
                self.send(self._message(connection, data))
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
        return bool(data)

    def _message(self, connection: Connection, data: bytes) -> Iterator[Frame]:
        # The samples left only change with a request, so every reply brings them up to date.
        for mirror in filter(None, (self._display, connection.mirror)):
            yield from mirror.changes()
        yield Frame(Op.DATA, connection.number, 0, data)

    def _sharing(self, connection: Connection, data: bytes, descriptor: int) -> Iterator[Frame]:
        number = DISPLAY if connection.opening == Kind.STATUS else connection.number
        if number != DISPLAY:
            connection.mirror = Mirror(number, descriptor)
            yield Frame(Op.MEMORY, number, connection.mirror.size)
        elif self._display is None:
            self._display = Mirror(number, descriptor)
            yield Frame(Op.MEMORY, number, self._display.size)
        # Linux ends a read with the byte that carries a descriptor, and BSD begins one with it.
        carrier = len(data) - 1 if sys.platform == "linux" else 0
        yield from self._message(connection, data[:carrier])
        yield Frame(Op.DESCRIPTOR, connection.number, number)
        yield Frame(Op.DATA, connection.number, 0, data[carrier + 1 :])

    def drain(self) -> None:
        """Wait for the last frames of a container that has ended."""
        self._threads[0].join(timeout=2)

    def close(self) -> None:
        self._stopped = True
        with self._closing:
            for each in (self._stream, *(connection.socket for connection in [*self._connections.values()])):
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join(timeout=5)
        for connection in self._connections.values():
            connection.socket.close()
        with self._selector, self._stream, self._incoming, suppress(OSError):
            self._outgoing.close()
