"""What each of the page's requests does."""

import json
import re
import select
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

from orebench.cli.loopback import PageHandler, RefusalError, page_files
from orebench.cli.playing.controls import BadActionError
from orebench.cli.playing.game import NotPlayingError

if TYPE_CHECKING:
    from orebench.cli.playing.server import Server

_FILES = page_files(Path(__file__).parent / "page")
_MAX_BODY = 2048
_SECONDS_BETWEEN_HEARTBEATS = 1


class Handler(PageHandler):
    server: Server

    def do_GET(self) -> None:  # noqa: N802
        try:
            route = self._admit()
            self._get(route) if self.command == "GET" else self._post(route, self._read_body())
        except RefusalError as refusal:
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

    def _read_body(self) -> object:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,18}", length):
            raise RefusalError(HTTPStatus.LENGTH_REQUIRED, "A request must give its length.")
        if int(length) > _MAX_BODY:
            raise RefusalError(HTTPStatus.CONTENT_TOO_LARGE, f"A request may have {_MAX_BODY} bytes at most.")
        try:
            return json.loads(self.rfile.read(int(length)) or b"{}")
        except ValueError, RecursionError:
            raise RefusalError(HTTPStatus.BAD_REQUEST, "A request must be JSON.") from None

    def _get(self, route: str) -> None:
        if route == "description":
            self._reply(json.dumps(self.server.game.description).encode(), "application/json")
        else:
            self._send_file(_FILES, route)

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
                raise RefusalError(HTTPStatus.NOT_FOUND, "There is no such request.")

    def _attend(self, player: str) -> None:
        """Keep this reply open while the tab plays. Its end is noticed even if the browser crashes."""
        with suppress(OSError):
            self._start(HTTPStatus.OK, "text/plain", {"Player": player, "Connection": "close"})
            while self.server.game.player == player:
                self.wfile.write(b"\n")  # Browsers may give up on a silent reply.
                if select.select([self.connection], [], [], _SECONDS_BETWEEN_HEARTBEATS)[0]:
                    break
        self.server.game.leave(player)
