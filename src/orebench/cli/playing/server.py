"""The loopback server's life: listening, stopping, and saving the episode however it stops."""

import os
import secrets
import signal
import socketserver
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from orebench.cli.playing.game import Game
from orebench.cli.playing.handler import Handler
from orebench.referee.errors import UserError

_USUAL_PORT = 8470
"""Browsers keep settings, such as the mouse's speed, by port."""


class Server(socketserver.ThreadingTCPServer):
    game: Game
    daemon_threads = True
    request_queue_size = 32
    allow_reuse_address = os.name == "posix"  # On Windows it would let two programs share the port.
    timeout = 0.1

    def __init__(self, port: int | None) -> None:
        super().__init__(("127.0.0.1", _USUAL_PORT if port is None else port), Handler, False)
        try:
            self._listen(or_anywhere=port is None)
        except OSError as error:
            self.server_close()
            raise UserError(
                f"Cannot use port {port}: {error.strerror}. Choose another with --port."
            ) from error
        self.token = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/{self.token}/"
        self._stopped = False
        self._failure: Exception | None = None

    def _listen(self, *, or_anywhere: bool) -> None:
        try:
            self.server_bind()
        except OSError:
            if not or_anywhere:
                raise
            self.server_address = "127.0.0.1", 0
            self.server_bind()
        self.server_activate()

    def host(self, game: Game) -> None:
        """Serve until `stop`, then end the episode in play. Raises the failure that `stop` was given."""
        self.game = game
        try:
            while not self._stopped:
                self.handle_request()
        finally:
            game.close()
        if self._failure:
            raise self._failure

    def stop(self, failure: Exception | None = None) -> None:
        self._failure = self._failure or failure
        self._stopped = True


@contextmanager
def stopping_on_signals(server: Server) -> Iterator[None]:
    """Ctrl-C, kill and a closed terminal only ask the server to stop, so none can interrupt the saving."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    with suppress(AttributeError):  # Windows has no SIGHUP.
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As nohup leaves it.
            numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: server.stop()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
