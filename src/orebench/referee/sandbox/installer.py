"""Runs uv inside a sandbox, with the relayed package index on the sandbox's own loopback.

python installer.py RELAY UV ARGUMENT...
"""

import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import suppress


def _pour(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 20):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class _Forwarder(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        with socket.socket(socket.AF_UNIX) as relay:
            relay.connect(sys.argv[1])
            threading.Thread(target=_pour, args=(self.request, relay), daemon=True).start()
            _pour(relay, self.request)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 128


if __name__ == "__main__":
    server = _Server(("127.0.0.1", 0), _Forwarder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    index = f"http://127.0.0.1:{server.server_address[1]}/simple"
    sys.exit(subprocess.call([*sys.argv[2:], "--python", sys.executable, "--default-index", index]))
