import os
import socket
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench.kit.shared import create_memory
from orebench.kit.wire import HEADER, MAX_BODY, Channel, Kind, WireError

seeded = settings(derandomize=True, database=None, deadline=None)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def receive_from(data):
    ours, theirs = socket.socketpair()
    with Channel(ours) as channel, theirs:
        theirs.sendall(data)
        theirs.shutdown(socket.SHUT_WR)
        return channel.receive()


@pytest.mark.smoke
@seeded
@given(st.lists(st.tuples(st.sampled_from(Kind), st.dictionaries(st.text(), values, max_size=3)), max_size=4))
def test_messages_arrive_as_they_were_sent(messages):
    ours, theirs = socket.socketpair()
    with Channel(ours) as sender, Channel(theirs) as receiver:
        for kind, body in messages:
            sender.send(kind, body or None)
        assert [receiver.receive() for _ in messages] == messages


@seeded
@given(
    st.integers(0, 30),
    st.integers(0, 12) | st.integers(0, 2**32 - 1),
    st.binary(max_size=12),
    st.integers(0, 20),
)
def test_any_bytes_are_a_message_or_a_connection_error(code, size, body, cut):
    data = (HEADER.pack(code, size) + body)[:cut]
    try:
        kind, fields = receive_from(data)
    except ConnectionError:
        assert not (len(data) >= HEADER.size and size == 0 and code in set(Kind))
    else:
        assert (kind, type(fields)) == (code, dict)
        assert len(data) >= HEADER.size + size


@pytest.mark.parametrize(
    "body",
    [b"[]", b'{"a": NaN}', b"[" * 60_000, b"\xff\xfe\xfd", b'{"a": ' + b"9" * 9000 + b"}"],
    ids=range(5),
)
def test_bodies_that_are_not_json_objects(body):
    with pytest.raises(WireError):
        receive_from(HEADER.pack(Kind.REPORT, len(body)) + body)


def test_an_oversized_message_is_refused_unread():
    with pytest.raises(WireError, match="over the limit"):
        receive_from(HEADER.pack(Kind.REPORT, MAX_BODY + 1))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has seals")
def test_shared_memory_cannot_be_shrunk_under_the_referee():
    descriptor = create_memory(4096)
    with pytest.raises(PermissionError):
        os.ftruncate(descriptor, 0)
    os.close(descriptor)
