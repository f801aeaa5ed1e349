"""The socket that an entry connects to, as often as it likes."""

import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from orebench.kit.wire import Body, Channel, Kind, WireError

type Handler = Callable[[Channel, Body], None]

_SECONDS_TO_SPEAK = 30


def refuse(channel: Channel, error: Exception) -> None:
    """The client raises the same error, which must be one of its REFUSALS."""
    channel.send(Kind.REFUSED, {"error": type(error).__name__, "message": str(error)})


class Server:
    """Serves each connection on a thread, by the handler for its first message.

    Connections past `capacity` wait for their turn.
    """

    def __init__(
        self,
        address: str,
        handlers: Mapping[Kind, Handler],
        capacity: int,
        on_fault: Callable[[Exception], None],
    ) -> None:
        self._address, self._handlers, self._capacity, self._on_fault = address, handlers, capacity, on_fault
        self._listener = socket.create_server(address, family=socket.AF_UNIX, backlog=1024)
        self._listener.settimeout(0.05)
        self._connections: set[socket.socket] = set()
        self._changed = threading.Condition()
        self._stopped = False
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def _accept(self) -> None:
        while not self._stopped:
            try:
                connection, _ = self._listener.accept()
            except TimeoutError, ConnectionError:
                continue
            except OSError as error:
                return self._on_fault(error)
            with self._changed:
                self._changed.wait_for(lambda: self._stopped or len(self._connections) < self._capacity)
                if self._stopped:
                    return connection.close()
                self._connections.add(connection)
            threading.Thread(target=self._serve, args=(connection,), daemon=True).start()
        return None

    def _serve(self, connection: socket.socket) -> None:
        channel = Channel(connection)
        try:
            connection.settimeout(_SECONDS_TO_SPEAK)
            kind, body = channel.receive()
            connection.settimeout(None)
            if kind not in self._handlers:
                raise WireError(f"A connection cannot start with {kind.name}.")
            self._handlers[kind](channel, body)
        except ConnectionError, TimeoutError:
            pass  # An entry that hangs up or talks nonsense loses this connection, and nothing else.
        except Exception as error:
            self._on_fault(error)
        finally:
            with self._changed:
                self._connections.remove(connection)
                connection.close()
                self._changed.notify_all()

    def stop(self) -> None:
        """Cut every connection, which wakes whatever waits on one."""
        with self._changed:
            self._stopped = True
            for connection in self._connections:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
            self._changed.notify_all()

    def close(self) -> None:
        """Returns once no handler is running."""
        self.stop()
        self._acceptor.join()
        self._listener.close()
        with self._changed:
            self._changed.wait_for(lambda: not self._connections)
