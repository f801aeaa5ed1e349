"""Serving one page on loopback, to the one user who has its address."""

import hmac
import os
import re
import secrets
import signal
import socketserver
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from orebench.referee.errors import UserError

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # Any port, since SSH may forward another.


def page_files(*folders: Path) -> dict[str, Path]:
    """By name. A later folder's replace an earlier one's."""
    return {path.name: path for folder in folders for path in folder.iterdir() if path.suffix in _TYPES}


class RefusalError(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class PageHandler(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 600

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab can be closed at any moment.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Twenty lines a second would bury the messages that matter."""

    def _admit(self) -> str:
        """The route, if the request comes from our own page."""
        host = self.headers.get("Host", "")
        own = f"http://{host}"
        if not _LOOPBACK.fullmatch(host) or self.headers.get("Origin", own) != own:
            raise RefusalError(HTTPStatus.FORBIDDEN, "Only Orebench's own page may make requests.")
        token, slash, route = self.path.partition("?")[0].removeprefix("/").partition("/")
        if not (slash and hmac.compare_digest(token.encode(), self.server.token.encode())):
            raise RefusalError(HTTPStatus.FORBIDDEN, "Open the whole address that orebench printed.")
        return route

    def _send_file(self, files: dict[str, Path], route: str) -> None:
        if not (file := files.get(route or "index.html")):
            raise RefusalError(HTTPStatus.NOT_FOUND, "There is no such page.")
        self._reply(file.read_bytes(), f"{_TYPES[file.suffix]}; charset=utf-8")

    def _reply(self, body: bytes, content_type: str = "application/octet-stream") -> None:
        self._start(HTTPStatus.OK, content_type, {"Content-Length": str(len(body))})
        self.wfile.write(body)

    def _refuse(self, status: HTTPStatus, reason: Exception) -> None:
        # The connection ends, or a body that was not read would pass for the next request.
        body = str(reason).encode(errors="replace")
        self._start(
            status, "text/plain; charset=utf-8", {"Content-Length": str(len(body)), "Connection": "close"}
        )
        self.wfile.write(body)

    def _start(self, status: HTTPStatus, content_type: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Type": content_type} | headers).items():
            self.send_header(name, value)
        self.end_headers()


class PageServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 32
    allow_reuse_address = os.name == "posix"  # On Windows it would let two programs share the port.
    timeout = 0.1

    def __init__(self, port: int | None, usual_port: int, handler: type[PageHandler]) -> None:
        super().__init__(("127.0.0.1", usual_port if port is None else port), handler, False)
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

    def open_browser(self) -> None:
        # Some browsers' commands return only when the window is closed.
        threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def serve(self) -> None:
        """Until `stop`. Raises the failure that `stop` was given."""
        while not self._stopped:
            self.handle_request()
        if self._failure:
            raise self._failure

    def stop(self, failure: Exception | None = None) -> None:
        self._failure = self._failure or failure
        self._stopped = True


@contextmanager
def stopping_on_signals(server: PageServer) -> Iterator[None]:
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
