import pytest

from orebench.referee.errors import EntryError
from orebench.referee.sandbox.dockerfile import screen


@pytest.mark.parametrize(
    "text",
    [
        "# syntax=mine/frontend\nFROM python",
        "FROM python\n  add http://example.invalid/a /",
        "FROM python\r\nA\\\r\n# between\r\nDD a /",
        "FROM python\nRUN \\\n --network=host true",
        "FROM --platform=linux/amd64 localhost/mine",
        "ARG BASE\nFROM $BASE",
        "FROM python\nCOPY --chown=1 --from=example.invalid:5000/mine / /",
    ],
)
def test_what_reaches_past_the_build_is_refused(tmp_path, text):
    (tmp_path / "Dockerfile").write_bytes(text.encode())
    with pytest.raises(EntryError, match="Its Dockerfile has"):
        screen(tmp_path / "Dockerfile", "python")


def test_an_ordinary_dockerfile_passes(tmp_path):
    text = "# add tools\nFROM python:3.14-slim AS base\nRUN echo \\\n add $HOME\nCOPY --from=base /a $HOME/\n"
    (tmp_path / "Dockerfile").write_text(text)
    assert screen(tmp_path / "Dockerfile", "python") is None
