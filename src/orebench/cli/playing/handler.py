"""The page's requests: who may make them, and what each does."""

import hmac
import json
import re
import select
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orebench.cli.playing.controls import BadActionError
from orebench.cli.playing.game import NotPlayingError

if TYPE_CHECKING:
    from orebench.cli.playing.server import Server

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {path.name: path for path in (Path(__file__).parent / "page").iterdir() if path.suffix in _TYPES}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # Any port, since SSH may forward another.
_MAX_BODY = 2048
_SECONDS_BETWEEN_HEARTBEATS = 1


class _RefusalError(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 600

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab can be closed at any moment.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Twenty lines a second would bury the messages that matter."""

    def do_GET(self) -> None:
        try:
            route = self._admit()
            self._get(route) if self.command == "GET" else self._post(route, self._read_body())
        except _RefusalError as refusal:
            self._refuse(refusal.status, refusal)
        except BadActionError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, error)
        except NotPlayingError as error:
            self._refuse(HTTPStatus.CONFLICT, error)
        except ConnectionError, TimeoutError:
            raise
        except Exception as error:
            # Play must not go on unrecorded. The main thread saves what it can, and reports the error.
            try:
                self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, error)
            finally:
                self.server.stop(error)

    do_POST = do_GET  # noqa: N815

    def _admit(self) -> str:
        """The route, if the request comes from our own page."""
        host = self.headers.get("Host", "")
        own = f"http://{host}"
        if not _LOOPBACK.fullmatch(host) or self.headers.get("Origin", own) != own:
            raise _RefusalError(HTTPStatus.FORBIDDEN, "Only the game's own page may make requests.")
        token, slash, route = self.path.partition("?")[0].removeprefix("/").partition("/")
        if not (slash and hmac.compare_digest(token.encode(), self.server.token.encode())):
            raise _RefusalError(HTTPStatus.FORBIDDEN, "Open the whole address that orebench play printed.")
        return route

    def _read_body(self) -> object:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,18}", length):
            raise _RefusalError(HTTPStatus.LENGTH_REQUIRED, "A request must give its length.")
        if int(length) > _MAX_BODY:
            raise _RefusalError(
                HTTPStatus.CONTENT_TOO_LARGE, f"A request may have {_MAX_BODY} bytes at most."
            )
        try:
            return json.loads(self.rfile.read(int(length)) or b"{}")
        except ValueError, RecursionError:
            raise _RefusalError(HTTPStatus.BAD_REQUEST, "A request must be JSON.") from None

    def _get(self, route: str) -> None:
        if route == "description":
            self._reply(json.dumps(self.server.game.description).encode(), "application/json")
        elif file := _FILES.get(route or "index.html"):
            self._reply(file.read_bytes(), f"{_TYPES[file.suffix]}; charset=utf-8")
        else:
            raise _RefusalError(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _post(self, route: str, body: object) -> None:
        game, player = self.server.game, self.headers.get("Player", "")
        match route:
            case "join":
                self._attend(game.join())
            case "look":
                self._reply(game.look(player))
            case "step":
                self._reply(game.step(player, body))
            case "stop":
                self._reply(game.stop_episode(player))
            case "next":
                self._reply(game.next_episode(player))
            case "quit":
                self._reply(game.stop_episode(player))
                self.server.stop()
            case _:
                raise _RefusalError(HTTPStatus.NOT_FOUND, "There is no such request.")

    def _attend(self, player: str) -> None:
        """Keep this reply open while the tab plays. Its end is noticed even if the browser crashes."""
        with suppress(OSError):
            self._start(HTTPStatus.OK, "text/plain", {"Player": player, "Connection": "close"})
            while self.server.game.player == player:
                self.wfile.write(b"\n")  # Browsers may give up on a silent reply.
                if select.select([self.connection], [], [], _SECONDS_BETWEEN_HEARTBEATS)[0]:
                    break
        self.server.game.leave(player)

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
