"""The competition file, the manifest and their units."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry
from orebench.referee.errors import UserError
from orebench.referee.secret import Secret
from orebench.referee.units import format_duration, format_size, parse_duration, parse_size

seeded = settings(derandomize=True, database=None, deadline=None)
SMALLEST = 'name = "Café cup"\n[[round]]\nname = "final"\n[[round.domain]]\nenv = "CartPole-v1"\n'


@pytest.mark.smoke
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_defaults_and_files_from_windows(tmp_path, encoding):
    (tmp_path / "cup.toml").write_text(SMALLEST, encoding=encoding, newline="\r\n")
    competition = Competition.read(tmp_path / "cup.toml")
    (round_,), budget = competition.rounds, competition.rounds[0].budget
    assert competition.name == "Café cup"
    assert (round_.retrain, round_.randomize, round_.obfuscate) == (True, True, True)
    assert (round_.episodes, round_.eval_batch, budget.samples, budget.cores) == (200, 32, 8_000_000, 2)
    assert (budget.train_time, budget.save_time, budget.eval_time) == (4 * 86400, 30, 7200)
    assert (budget.memory, budget.envs) == (16 * 2**30, 256)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SMALLEST.encode("utf-16"), "not UTF-8"),
        (b"name = ", "not valid TOML"),
        (b'name = "x"', "round: this is required"),
        (SMALLEST.replace("[[round]]", "[round]").encode(), "double brackets"),
        (SMALLEST.replace("[[round]]", "[[rounds]]").encode(), 'Did you mean "round"?'),
        ((SMALLEST + SMALLEST.split("\n", 1)[1]).encode(), 'two rounds are named "final"'),
        ((SMALLEST + "scale = [0, 1]").encode(), "no use in a round of one domain"),
        ((SMALLEST + "scale = [1, 1]").encode(), "then a higher one"),
        ((SMALLEST + "scale = [0, inf]").encode(), "finite"),
        ((SMALLEST + "budget = { cores = 1 }").encode(), "all domains of a round have the same cores"),
        pytest.param(b"#" * 2**21, "over the limit", id="huge"),
    ],
)
def test_a_broken_file(tmp_path, content, message):
    (tmp_path / "cup.toml").write_bytes(content)
    with pytest.raises(UserError, match=re.escape(message)):
        Competition.read(tmp_path / "cup.toml")


@pytest.mark.parametrize(
    ("round_", "domain", "message"),
    [
        ({"epsiodes": 3}, {}, 'round 1: unknown key "epsiodes". Did you mean "episodes"?'),
        ({"episodes": 0}, {}, "round 1, episodes: should be greater than or equal to 1, not 0"),
        ({"retrain": "no"}, {}, "retrain: should be a valid boolean"),
        ({"name": "../up"}, {}, "cannot name a folder"),
        ({"key": 5}, {}, "only an open round"),
        ({"budget": {"train_time": "4 fortnights"}}, {}, 'budget, train_time: "fortnights" is not a unit'),
        ({"budget": {"memory": 16}}, {}, 'such as "16GiB"'),
        ({"budget": {"memory": "2h"}}, {}, '"h" is not a unit'),
        ({"budget": {"gpus": 999}}, {}, "gpus = 999"),
        ({}, {"env": "orebench/ObtainDaimond-v0"}, 'Did you mean "orebench/ObtainDiamond-v0"?'),
        ({}, {"env": "tyo.py:Echo"}, 'Did you mean "toy.py"?'),
        ({}, {"env": "toy.py:Ecko"}, 'Did you mean "Echo"?'),
        ({}, {"env": "no_such_package:Thing-v0"}, "No module named 'no_such_package'"),
        ({}, {"options": {"max_episode_step": 5}}, 'Did you mean "max_episode_steps"?'),
        ({}, {"options": {"variant": 5}}, "the round chooses the variant"),
        ({}, {"auxiliary": [{"env": "Nothing-v0"}]}, 'env "Nothing-v0"'),
        ({}, {"env": "toy.py:Lamp", "options": {"strengths": {"actions": 1}}}, "the round has no variant"),
        ({}, {"fields": ["cue"]}, "fields has no use with obfuscate = false"),
        ({}, {"demos": {"episodes": 3}}, "no scripted demonstrator"),
        ({}, {"demos": {"episodes": 3, "frames": 9}}, "only one of episodes and frames"),
        ({}, {"demos": {"path": "nowhere"}}, "not a dataset"),
        ({}, {"demos": {"policy": "toy.py:ecko"}}, 'Did you mean "echo"?'),
        ({}, {"demos": {"policy": "toy.py:unbatched"}}, "toy.py:unbatched must give a batch"),
        ({}, {"env": "CartPole-v1", "demos": {"policy": "toy.py:echo"}}, "(toy.py, line "),
        ({}, {"env": "orebench/TreechopVectorObf-v0"}, 'Name "orebench/Treechop-v0" instead'),
        ({"obfuscate": True}, {"env": "toy.py:Wide"}, "raise size=. Or set obfuscate = false"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(arena, round_, domain, message):
    with pytest.raises(UserError, match=re.escape(message)):
        arena.run(arena.competition(domain, **round_), arena.entry("e"))
    assert not arena.out.exists()


def test_wrong_and_malformed_entries(arena):
    folder = arena.entry("mine").folder
    for argument, message in [(str(arena.root / "mien"), '"mine"'), ("builtin:randon", '"random"')]:
        with pytest.raises(UserError, match=f"Did you mean {message}"):
            find_entry(argument)
    (folder / "entry.py").write_text("\ndef train(:")
    assert "not valid Python: invalid syntax (entry.py, line 2)" in find_entry(str(folder)).problem
    (folder / "link").symlink_to(arena.root / "toy.py")
    assert "'link' is a link" in find_entry(str(folder)).problem
    (folder / "entry.py").unlink()
    assert "no entry.py" in find_entry(str(folder)).problem
    (folder / "entry.toml").unlink()
    assert find_entry(str(folder)).problem == "Cannot read entry.toml: No such file or directory."


def test_secret_files(tmp_path):
    (tmp_path / "secret").write_text("AB" * 32 + "\r\n", encoding="utf-8-sig")
    secret = Secret.read(tmp_path / "secret")
    assert secret.value == b"\xab" * 32
    assert "ab" not in repr(secret)
    assert len({secret.number(*purpose) for purpose in [("a", "bc"), ("ab", "c"), ("abc",)]}) == 3
    (tmp_path / "secret").write_text("hunter2")
    with pytest.raises(UserError, match="64 hexadecimal digits"):
        Secret.read(tmp_path / "secret")


def test_units():
    assert [parse_duration(text) for text in ("250ms", "1.5 h", "1h 30m", "4d")] == [0.25, 5400, 5400, 345600]
    assert [parse_size(text) for text in ("1kB", "1KiB", "1.5 GB", "16gib")] == [
        1000,
        1024,
        15 * 10**8,
        2**34,
    ]


@seeded
@given(st.integers(1, 365 * 86400), st.integers(1, 2**49))
def test_what_is_printed_reads_back(seconds, size):
    assert 0.95 * seconds <= parse_duration(format_duration(seconds)) <= seconds
    assert parse_size(format_size(size)) == pytest.approx(size, rel=1e-3)


@seeded
@given(st.text("0123456789.-e smhdiGB,_", max_size=12))
def test_any_text_is_an_amount_or_a_clear_refusal(text):
    for parse in (parse_duration, parse_size):
        try:
            outcome = parse(text)
        except ValueError as error:
            outcome = str(error)
        assert re.search("unit|zero|limit", outcome) if isinstance(outcome, str) else outcome > 0
