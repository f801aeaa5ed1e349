"""Messages between an entry and the referee: a five-byte header, then at most 64 KiB of JSON.

Steps and resets are a bare header. Their arrays are in shared memory, whose descriptor comes with a reply.
"""

import json
import math
import os
import select
import socket
import struct
import time
from enum import IntEnum
from typing import Any, Self

HEADER = struct.Struct("<BI")
MAX_BODY = 64 * 1024
_AWAKE_SECONDS = 0.0005


class Kind(IntEnum):
    # What a connection is for: its first message.
    HELLO = 1
    STATUS = 2
    REPORT = 3
    FINISH = 4
    OPEN = 5
    PLAY = 6
    # Requests on a connection that was opened with OPEN, or with PLAY.
    RESET = 10
    STEP = 11
    # Replies.
    OK = 20
    REFUSED = 21


class WireError(ConnectionError):
    """The other side sent something that is not a message."""


type Body = dict[str, Any]

_KINDS = {kind.value: kind for kind in Kind}


def _not_json(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


class Channel:
    """One end of a connection. Requests and replies alternate."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection

    @classmethod
    def connect(cls, address: str) -> Self:
        channel = cls(socket.socket(socket.AF_UNIX))
        try:
            channel.socket.connect(address)
        except OSError:
            channel.close()
            raise
        return channel

    def send(self, kind: Kind, body: Body | None = None) -> None:
        if body is None:
            self.socket.sendall(HEADER.pack(kind, 0))
            return
        text = json.dumps(body, allow_nan=False).encode()
        if len(text) > MAX_BODY:
            raise ValueError(f"A message of {len(text):,} bytes is over the limit of {MAX_BODY:,}.")
        self.socket.sendall(HEADER.pack(kind, len(text)) + text)

    def receive(self) -> tuple[Kind, Body]:
        code, size = HEADER.unpack(self._read(HEADER.size))
        if code not in _KINDS:
            raise WireError(f"There is no message of kind {code}.")
        if size > MAX_BODY:
            raise WireError(f"A message of {size:,} bytes is over the limit of {MAX_BODY:,}.")
        if not size:
            return _KINDS[code], {}
        try:
            body = json.loads(self._read(size), parse_constant=_not_json)
        except (ValueError, RecursionError) as error:
            raise WireError("The body of a message is not JSON.") from error
        if not isinstance(body, dict):
            raise WireError("The body of a message is not a JSON object.")
        return _KINDS[code], body

    def send_descriptor(self, descriptor: int) -> None:
        socket.send_fds(self.socket, [b"\0"], [descriptor])

    def receive_descriptor(self) -> int:
        _, descriptors, _, _ = socket.recv_fds(self.socket, 1, 1)
        if not descriptors:
            raise WireError("No shared memory came with the reply. Are too many files open?")
        os.set_inheritable(descriptors[0], False)
        return descriptors[0]

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (part := self.socket.recv(size - len(data))):
                raise ConnectionResetError("The other side closed the connection.")
            data += part
        return data

    def close(self) -> None:
        self.socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Listener:
    """Stays awake for a channel's messages while they come quickly, as waking an idle core takes 60 µs."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._incoming, self._last_wait = channel, select.poll(), math.inf
        self._incoming.register(channel.socket, select.POLLIN)

    def receive(self) -> tuple[Kind, Body]:
        started = time.perf_counter()
        while (
            self._last_wait < _AWAKE_SECONDS
            and time.perf_counter() - started < _AWAKE_SECONDS
            and not self._incoming.poll(0)
        ):
            os.sched_yield()
        message = self._channel.receive()
        self._last_wait = time.perf_counter() - started
        return message
