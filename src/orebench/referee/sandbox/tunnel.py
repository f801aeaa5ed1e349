"""Connections and their shared memory, carried over one stream of bytes into a container.

Both ends run this, so it needs only the standard library. relay.py is the inner end, gateway.py the outer.
"""

import mmap
import os
import selectors
import socket
import struct
import threading
from abc import ABC, abstractmethod
from collections.abc import Buffer, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

HEADER = struct.Struct("<BQQI")
MAX_PAYLOAD = 64 * 1024
DISPLAY = 0
"""The number of the memory that shows the samples left. Any other has the number of its connection."""
USAGE = struct.Struct("<?QQ")
"""Whether memory ran out, the processes and threads, and the bytes of open files that no folder shows."""
_PAGE = 4096
_STREAM_BUFFER = 4 * MAX_PAYLOAD
_TICK_SECONDS = 0.05


class Op(IntEnum):
    # Either way.
    DATA = 1
    CLOSE = 2
    PATCH = 3  # `value` is the offset.
    # Inwards.
    MEMORY = 10  # `value` is the size.
    DESCRIPTOR = 11  # `value` is the number of the memory.
    # Outwards.
    OPEN = 20
    USAGE = 21
    ENDED = 22  # `value` is the exit status.


class Frame(NamedTuple):
    op: int
    number: int = 0
    value: int = 0
    payload: bytes | memoryview = b""


class TunnelError(Exception):
    """The other end sent what no tunnel does."""


class Mirror:
    """One end's copy of a shared memory. The ends take turns to write, as requests and replies alternate."""

    def __init__(self, number: int, descriptor: int) -> None:
        self._number, self._memory = number, memoryview(mmap.mmap(descriptor, 0, trackfd=False))
        self.size = len(self._memory)
        self._agreed = bytearray(self.size)
        self._agreed_view = memoryview(self._agreed)

    def _differs(self, start: int, size: int) -> bool:
        return not self._agreed.startswith(self._memory[start : start + size], start)  # Copies nothing.

    def changes(self) -> Iterator[Frame]:
        """Of each block, from the first page that changed to the last."""
        for block in range(0, self.size, MAX_PAYLOAD):
            if self._differs(block, MAX_PAYLOAD):
                pages = range(block, min(block + MAX_PAYLOAD, self.size), _PAGE)
                start = next((page for page in pages if self._differs(page, _PAGE)), block)
                end = next((page for page in reversed(pages) if self._differs(page, _PAGE)), block) + _PAGE
                self._agreed_view[start:end] = self._memory[start:end]
                yield Frame(Op.PATCH, self._number, start, self._agreed_view[start:end])

    def patch(self, start: int, content: Buffer) -> None:
        if (end := start + len(memoryview(content))) > self.size:
            raise TunnelError("A patch lies outside its memory.")
        self._agreed_view[start:end] = self._memory[start:end] = content


@dataclass
class Connection:
    number: int
    socket: socket.socket
    opening: int | None = None
    """The first byte that the entry sent, which says what the connection is for."""
    mirror: Mirror | None = None
    reading: bool = True
    writing: bool = True


class Tunnel(ABC):
    """`carry_in` and `carry_out` each get a thread, so that the two ends never wait for each other."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = os.fdopen(incoming, "rb", _STREAM_BUFFER, closefd=False)
        self._outgoing = os.fdopen(outgoing, "wb", _STREAM_BUFFER, closefd=False)
        self._connections: dict[int, Connection] = {}
        self._selector = selectors.DefaultSelector()
        self._sending, self._closing = threading.Lock(), threading.Lock()
        self._stopped = False

    @abstractmethod
    def _read(self, connection: Connection) -> bool:
        """Send on what has come on a connection. Returns False at its end."""

    @abstractmethod
    def _receive(self, frame: Frame) -> None:
        """Act on a frame that only this end gets."""

    def send(self, frames: Iterable[Frame]) -> None:
        with self._sending:
            for op, number, value, payload in frames:
                self._outgoing.write(HEADER.pack(op, number, value, len(payload)))
                self._outgoing.write(payload)
            self._outgoing.flush()

    def carry_in(self) -> None:
        """Until the stream ends."""
        while len(header := self._incoming.read(HEADER.size)) == HEADER.size:
            op, number, value, size = HEADER.unpack(header)
            if size > MAX_PAYLOAD:
                raise TunnelError("A frame is too large.")
            if len(payload := self._incoming.read(size)) < size:
                return
            connection = self._connections.get(number)
            if op == Op.DATA and connection and connection.writing:
                if connection.opening is None and payload:
                    connection.opening = payload[0]
                with suppress(OSError):
                    connection.socket.sendall(payload)
            elif op == Op.PATCH and connection and (mirror := connection.mirror):
                mirror.patch(value, payload)
            elif op == Op.CLOSE and connection and connection.writing:
                with suppress(OSError):
                    connection.socket.shutdown(socket.SHUT_WR)
                self._half_close(connection, "writing")
            else:
                self._receive(Frame(op, number, value, payload))

    def carry_out(self) -> None:
        while not self._stopped:
            for key, _ in self._selector.select(_TICK_SECONDS):
                if not isinstance(connection := key.data, Connection):
                    key.data()
                elif not self._read(connection):
                    self._selector.unregister(connection.socket)
                    connection.mirror = None
                    self._half_close(connection, "reading")
                    self.send([Frame(Op.CLOSE, connection.number)])

    def _add(self, connection: Connection) -> None:
        self._connections[connection.number] = connection
        self._selector.register(connection.socket, selectors.EVENT_READ, connection)

    def _half_close(self, connection: Connection, direction: str) -> None:
        """The socket stays open until neither thread has a use for it."""
        with self._closing:
            setattr(connection, direction, False)
            if not connection.reading and not connection.writing:
                self._connections.pop(connection.number).socket.close()
