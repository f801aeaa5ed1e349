"""Tables, encoded data and telling strings in text.

It is scanned, not parsed, so that Python 2, broken code and data files all count. No pattern backtracks.
"""

import re
from collections.abc import Iterable, Iterator, Set
from pathlib import PurePosixPath

from orebench.referee.rules.files import Spot, Text

_LONG_TABLE = 64
"""Numbers in a row. One obfuscated action has as many."""
_LONG_ENCODING = 1000
_FEWEST_LETTERS = 10
"""Encoded data has at least so many different ones, and a ruler of dashes has fewer."""
_LONGEST_NAMING = 200

_EVERYDAY = {"back", "forward", "key", "left", "log", "place", "right"}
"""Names that programs use for other things. They count as keys, or in a file that has other names too."""
_PROSE = re.compile(r"(licen[cs]e|copying|notice|readme)[^.]*(\.txt)?|.*\.(md|rst)|entry\.toml|aicrowd\.json")
_LISTS_OF_PACKAGES = re.compile(r"requirements.*\.txt|.*\.lock|pylock.*\.toml")

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*+)
    | (?P<triple>"{3}|'{3}) (?:[^"'\\]++|\\.|(?!(?P=triple))["'])*+ (?P=triple)?
    | (?P<quote>["']) (?P<string>(?:[^"'\\\n]++|\\.|(?!(?P=quote))["'])*+) (?P=quote)?""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = r"(?<![\w.]) [-+]?+ (?:0x[0-9a-f]++|(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?+\d++)?+) (?![\w.])"
_BETWEEN = r"""(?:[\s,;:\[\](){}"'\\]++ | [a-z_]\w*+["']:)++"""  # The second is a key, as JSON has them.
_NUMBERS = re.compile(_NUMBER, re.VERBOSE | re.IGNORECASE)
_TABLE = re.compile(rf"{_NUMBER} (?:{_BETWEEN} {_NUMBER})*+", re.VERBOSE | re.IGNORECASE)
_ENCODED = re.compile(r"""(?<![^\s"']) (?:[^\s"']{60,}+ (?:[\s"',+\\\#]|b(?=["']))*+)++""", re.VERBOSE)
_WORD = re.compile(r"\w++")


def _is(kind: re.Pattern[str], text: Text) -> bool:
    return bool(kind.fullmatch(PurePosixPath(text.name).name.lower()))


def _line(content: str, offset: int) -> int:
    return content.count("\n", 0, offset) + 1


def _without_comments(content: str) -> str:
    """Of the same length."""
    return _TOKEN.sub(lambda token: " " * len(token[0]) if token["comment"] else token[0], content)


def tables(texts: Iterable[Text]) -> Iterator[Spot]:
    for text in texts:
        if _is(_LISTS_OF_PACKAGES, text):
            continue
        lines = set()
        for run in _TABLE.finditer("" if _is(_PROSE, text) else _without_comments(text.content)):
            if len(run[0]) > _LONG_TABLE and (count := len(_NUMBERS.findall(run[0]))) >= _LONG_TABLE:
                lines.add(line := _line(text.content, run.start()))
                yield text.name, line, f"A table of {count:,} numbers."
        for run in _ENCODED.finditer(text.content):
            looks_encoded = len(run[0]) >= _LONG_ENCODING and len(set(run[0])) >= _FEWEST_LETTERS
            if looks_encoded and (line := _line(text.content, run.start())) not in lines:
                yield text.name, line, f"{len(run[0]):,} characters that look like encoded data."


def _is_key(content: str, token: re.Match[str]) -> bool:
    before, after = content[max(token.start() - 5, 0) : token.start()], content[token.end() : token.end() + 1]
    if after == ":":
        return not before.rstrip().endswith(("=", "case"))
    return before.endswith(".get(") or (before.endswith("[") and after == "]")


def _named_in(text: Text, names: Set[str]) -> Iterator[tuple[int, str, bool]]:
    """Each name with its offset, and whether it counts by itself."""
    compounds = {name for name in names if not name.isalpha() or name != name.lower()}
    if not text.name.endswith(".py"):  # YAML and the like need no quotes.
        yield from (
            (word.start(), word[0], True) for word in _WORD.finditer(text.content) if word[0] in compounds
        )
    for token in _TOKEN.finditer(text.content):
        if (string := token["string"]) and len(string) <= _LONGEST_NAMING:
            words = [word if word in names else word.lower() for word in _WORD.findall(string)]
            for word in words if names >= set(words) else filter(compounds.__contains__, words):
                yield token.start(), word, word not in _EVERYDAY or _is_key(text.content, token)


def mentions(texts: Iterable[Text], names: Set[str]) -> Iterator[Spot]:
    """Strings that consist of names, or that hold one as unmistakable as crafting_table."""
    for text in texts:
        if _is(_PROSE, text) or _is(_LISTS_OF_PACKAGES, text):
            continue
        found = sorted(_named_in(text, names), key=lambda each: each[0])
        unmistakable = any(name not in _EVERYDAY for _, name, _ in found)
        by_line: dict[int, dict[str, None]] = {}
        line, counted = 1, 0
        for offset, name, by_itself in found:
            line, counted = line + text.content.count("\n", counted, offset), offset
            if by_itself or unmistakable:
                by_line.setdefault(line, {})[f'"{name}"'] = None
        yield from ((text.name, line, f"It names {', '.join(named)}.") for line, named in by_line.items())
