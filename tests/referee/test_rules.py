"""The rules that a machine can check."""

import base64
import itertools
import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import orebench.cli
from orebench.referee.competition import Competition
from orebench.referee.entry import builtin_names, find_entry
from orebench.referee.errors import UserError
from orebench.referee.rules import Rulebook, source
from orebench.referee.rules.files import Text
from orebench.referee.secret import PRACTICE
from orebench.referee.stage import set_stage

BUNDLED = Path(orebench.cli.__file__).parent / "bundled"
EXAMPLES = Path(__file__).parents[2] / "examples"
DIAMOND = {"env": "orebench/ObtainDiamond-v0"}
NOISE = random.Random(0).randbytes(1500)


def rulebook(competition):
    return Rulebook(set_stage(competition, competition.rounds[-1], PRACTICE, Path()))


@pytest.fixture(scope="module")
def rules():
    return rulebook(Competition.read(BUNDLED / "presets" / "minerl-2020.toml"))


def flags(rules, arena, files):
    entry = arena.entry("e")
    for name, content in files.items():
        (entry.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [(finding.rule, finding.place) for finding in rules.flags(entry)]


def test_what_is_bundled_is_clean_but_for_the_hard_coded_entry(rules):
    plain = rulebook(Competition.read(EXAMPLES / "plain-rounds.toml"))
    folders = [BUNDLED / "starter", *(manifest.parent for manifest in EXAMPLES.glob("*/entry.toml"))]
    for name in [*map(str, folders), *(f"builtin:{name}" for name in builtin_names())]:
        book, entry = plain if name.endswith("plain-script") else rules, find_entry(name)
        assert (book.rejection(entry), book.flags(entry)) == (None, []), name
    found = rules.flags(find_entry(str(BUNDLED / "demo" / "hard-coded")))
    assert {("tables", "script.json:2"), ("names", "script.json:7")} <= {(f.rule, f.place) for f in found}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.py", 'x = 1\nwant = "planks"', [("names", "a.py:2")]),
        (
            "a.py",
            'action["forward"] = 1\nhave = inventory.get("log")',
            [("names", "a.py:1"), ("names", "a.py:2")],
        ),
        (
            "a.py",
            'KEYS = "attack forward".split()\nside = "left"',
            [("names", "a.py:1"), ("names", "a.py:2")],
        ),
        ("a.py", 'print "make a stone_pickaxe now"', [("names", "a.py:1")]),
        ("a.py", "# é\r\n\r\nx = 'nearbyCraft'".encode("latin-1"), [("names", "a.py:3")]),
        ("a.json", '{\n"craft": 1}'.encode("utf-16"), [("names", "a.json:2")]),
        ("a.yaml", "plan:\n  - crafting_table\n", [("names", "a.yaml:2")]),
        ("a.py", "\nW = [\n" + "  (-0.5, 1e-3),  # a row\n" * 32 + "]", [("tables", "a.py:3")]),
        ("a.csv", "1,2,3,4\n" * 16, [("tables", "a.csv:1")]),
        ("a.json", json.dumps([{"x": 0.5, "y": 2}] * 32), [("tables", "a.json:1")]),
        ("a.py", f'\nW = """{base64.encodebytes(NOISE).decode()}"""', [("tables", "a.py:2")]),
        ("README.md", base64.b85encode(NOISE), [("tables", "README.md:1")]),
        ("net.pt", "small", [("weights", "net.pt")]),
        ("notes.txt", NOISE, [("weights", "notes.txt")]),
        ("logo.png", NOISE, [("weights", "logo.png")]),
        ("a.txt", "word " * 300_000, [("size", "a.txt")]),
        ("a.py", "def forward(log, planks): return log.attack(jump=1)  # 'planks'", []),
        (
            "a.py",
            '"""Crafts a stone_pickaxe."""\nyscale("log"); find(side="left"); use("torch", "a.log")',
            [],
        ),
        ("a.py", 'print("Could not place the log"); obs["pov"]; obs["vector"]; loss("none")', []),
        ("a.py", f"SIZES = {list(range(63))}\n" + f"# {'-' * 100}\n" * 20, []),
        ("a.py", 'if kind == "log": pass', []),
        ("README.md", 'It gets "planks".\n' + "1 " * 100, []),
        ("logo.png", b"\x89PNG" + NOISE, []),
    ],
    ids=itertools.count(),
)
def test_findings_have_a_file_and_a_line(rules, arena, name, content, expected):
    assert flags(rules, arena, {name: content}) == expected


def test_a_rule_holds_only_where_the_round_gives_it_a_point(arena):
    files = {"net.pt": bytes(3000), "a.py": "'planks'"}
    hidden = rulebook(arena.competition(DIAMOND, obfuscate=True, budget={"file_size": "2kB"}))
    assert flags(hidden, arena, files) == [("size", "net.pt"), ("weights", "net.pt"), ("names", "a.py:1")]
    assert flags(rulebook(arena.competition(DIAMOND, retrain=False)), arena, files) == []


@pytest.mark.parametrize("domain", [DIAMOND | {"secret": True}, {"auxiliary": [DIAMOND]}])
def test_findings_confirm_no_guess_at_what_is_secret(arena, domain):
    competition = arena.competition(domain, {}, obfuscate=True)
    guesses = {"a.py": "'crafting_table'\n'attack'\n'dial'", "entry.py": ""}
    assert flags(rulebook(competition), arena, guesses) == [("names", "a.py:3")]


@pytest.mark.timeout(60)
def test_odd_source_is_scanned_in_one_pass(rules, arena):
    """Any of these takes minutes if a pattern backtracks."""
    units = [
        '"\\',
        "'",
        '"""\\',
        "(",
        "1",
        "1.",
        '"1":',
        'a":',
        "1e-",
        "1 a",
        "x" * 59 + " ",
        "\0",
        "'jump'\n",
    ]
    files = {f"{number}.py": "0 " + unit * (200_000 // len(unit)) for number, unit in enumerate(units)}
    found = flags(rules, arena, files | {"line\nbreak \udcff.pt": "1"})
    assert ("weights", "line?break ?.pt") in found
    assert [rule for rule, _ in found].count("names") == 21


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"\"'\\#\n[]:é\0", '"""', "jump", "1, " * 64, "0123456789" * 100]), max_size=20)
)
def test_any_text_gives_lines_that_exist(parts):
    texts = [Text(name, "".join(parts)) for name in ("a.py", "a.txt")]
    for _, line, _ in [*source.tables(texts), *source.mentions(texts, {"jump"})]:
        assert 1 <= line <= "".join(parts).count("\n") + 1


@pytest.mark.parametrize(
    ("settings", "cause"), [({"smoke_test": "5m"}, "no use"), ({"admit": {"il-only": 1}}, "first round")]
)
def test_a_setting_that_cannot_apply_is_refused(arena, settings, cause):
    with pytest.raises(UserError, match=cause):
        arena.competition(**settings)


def test_a_licence_is_a_line_in_the_manifest_or_a_file(arena):
    rules, entry = rulebook(arena.competition(require_license=True)), arena.entry("e")
    (entry.folder / "LICENSE.txt").touch()
    assert rules.rejection(entry).rule == "licence"
    assert rulebook(arena.competition()).rejection(entry) is None
    (entry.folder / "LICENSE.txt").write_text("Do as you like.")
    assert rules.rejection(entry) is None
