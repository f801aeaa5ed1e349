"""The viewer's requests. None of them changes anything."""

import json
from http import HTTPStatus
from pathlib import Path

from orebench import demos
from orebench.cli.loopback import PageHandler, PageServer, RefusalError, page_files
from orebench.cli.viewing.reel import ORDERS, Reel

_HERE = Path(__file__).parent
_FILES = page_files(_HERE.parent / "playing" / "page", _HERE / "page")


class Viewer(PageServer):
    def __init__(self, dataset: demos.Dataset, port: int) -> None:
        self.reel = Reel(dataset)
        super().__init__(port, 0, _Handler)


class _Handler(PageHandler):
    server: Viewer

    def do_GET(self) -> None:  # noqa: N802
        try:
            self._get(self._admit())
        except RefusalError as refusal:
            self._refuse(refusal.status, refusal)
        except IndexError as error:
            self._refuse(HTTPStatus.NOT_FOUND, error)
        except (demos.DatasetError, FileNotFoundError) as error:
            self._refuse(HTTPStatus.UNPROCESSABLE_CONTENT, error)

    def _get(self, route: str) -> None:
        reel = self.server.reel
        parts = [int(part) if part.isdecimal() and len(part) < 19 else part for part in route.split("/")]
        match parts:
            case ["dataset"]:
                self._send_json(reel.description())
            case ["list", str(order), int(start)] if order in ORDERS:
                self._send_json(reel.listing(order, start))
            case ["episode", int(position)]:
                self._send_json(reel.episode(position))
            case ["steps", int(position), int(start)]:
                self._reply(reel.steps(position, start))
            case _:
                self._send_file(_FILES, route)

    def _send_json(self, data: object) -> None:
        self._reply(json.dumps(data).encode(), "application/json")
