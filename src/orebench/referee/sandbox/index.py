"""The package index, relayed to an installer that has no network. It can fetch packages and nothing else."""

import html
import os
import re
import socket
import urllib.request
from contextlib import suppress
from http.client import HTTPException, IncompleteRead
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from socketserver import ThreadingUnixStreamServer
from urllib.error import HTTPError
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

_SETTINGS = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
_PUBLIC_INDEX = "https://pypi.org/simple"
_SECONDS = 120


class IndexRelay(ThreadingUnixStreamServer):
    """The index's address and password stay on this side."""

    daemon_threads, request_queue_size = True, 128

    def __init__(self, address: str) -> None:
        super().__init__(address, _Request)
        parts = urlsplit(next(filter(None, map(os.environ.get, _SETTINGS)), _PUBLIC_INDEX))
        self.index = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/")
        passwords = urllib.request.HTTPPasswordMgrWithPriorAuth()
        if parts.username:
            credentials = unquote(parts.username), unquote(parts.password or "")
            passwords.add_password(None, urljoin(self.index, "/"), *credentials)
        self.opener = urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(passwords))
        self.files: dict[str, str] = {}
        """The addresses that the index's pages have linked to, by file name."""
        self.fault = ""
        """Why the index could not be reached, if it could not."""

    def page(self, project: str) -> bytes:
        request = urllib.request.Request(f"{self.index}/{project}/", headers={"Accept": "text/html"})
        with self.opener.open(request, timeout=_SECONDS) as response:
            text, base = response.read().decode(), response.url

        def relayed(link: re.Match[str]) -> str:
            address, digest = urldefrag(urljoin(base, html.unescape(link[2])))
            name = PurePosixPath(urlsplit(address).path).name
            self.files[unquote(name)] = address
            return f'href="{html.escape(f"/files/{name}#{digest}")}"'

        return re.sub(r"""href=(["'])(.*?)\1""", relayed, text).encode()


class _Request(BaseHTTPRequestHandler):
    server: IndexRelay
    connection: socket.socket

    def do_GET(self) -> None:
        file = unquote(self.path.removeprefix("/files/"))
        wheel = file.removesuffix(".metadata")
        with suppress(BrokenPipeError):
            try:
                if project := re.fullmatch(r"/simple/([a-z0-9][a-z0-9-]*)/", self.path):
                    page = self.server.page(project[1])
                    self._begin("text/html", str(len(page)))
                    self.wfile.write(page)
                elif address := self.server.files.get(wheel):
                    self._send_file(address + file.removeprefix(wheel))
                else:
                    self.send_error(404)
            except BrokenPipeError:
                raise
            except (OSError, HTTPException) as error:
                is_missing = isinstance(error, HTTPError) and error.code == 404
                self.server.fault = self.server.fault if is_missing else str(error)
                self.send_error(404 if is_missing else 502)

    def do_HEAD(self) -> None:
        """Says that no part of a file can be had alone."""
        self._begin("application/octet-stream", None)

    def _send_file(self, address: str) -> None:
        with self.server.opener.open(address, timeout=_SECONDS) as response:
            self._begin("application/octet-stream", response.headers.get("Content-Length"))
            while piece := response.read(2**16):
                try:
                    self.wfile.write(piece)
                except ConnectionError:
                    return  # The installer has read all that it wanted.
            if missing := getattr(response, "length", None):
                raise IncompleteRead(b"", missing)

    def _begin(self, kind: str, length: str | None) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        if length:
            self.send_header("Content-Length", length)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass
