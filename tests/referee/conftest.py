import json
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry
from orebench.referee.run import run
from orebench.referee.secret import Secret

PRELUDE = """
import json, os, sys, time
from pathlib import Path
import numpy as np
from orebench import kit

def note(**facts):
    with open({notes!r}, "a") as file:
        file.write(json.dumps(facts, default=lambda value: value.tolist()) + "\\n")

def echo(obs, reward, first):
    return {{"key": obs["cue"], "dial": np.zeros((len(first), 2))}}

def train(task, model_dir):
    pass

def load(task, model_dir):
    return echo
"""


COPYCAT = """
import pickle

def rows(values):
    leaves = list(values.values()) if isinstance(values, dict) else [values]
    return [b"".join(np.asarray(leaf[row]).tobytes() for leaf in leaves) for row in range(len(leaves[0]))]

def train(task, model_dir):
    known = {}
    for episode in task.demos:
        known |= zip(rows(episode.observations), episode.actions["vector"])
    (model_dir / "known").write_bytes(pickle.dumps(known))

def load(task, model_dir):
    known = pickle.loads((model_dir / "known").read_bytes())
    return lambda obs, reward, first: {"vector": [known.get(row, np.zeros(64)) for row in rows(obs)]}
"""


def toml_value(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value)


@dataclass
class Arena:
    """A folder with the toy environment, in which a test writes a competition and entries, and runs them."""

    root: Path
    secret = Secret(bytes(range(32)))

    @property
    def out(self):
        return self.root / "out"

    def competition(self, domain=None, *further_domains, **settings):
        """One round, "final". It is plain and unchanged unless the test says otherwise."""
        round_ = {"name": "final", "randomize": False, "obfuscate": False, "episodes": 6, "eval_batch": 4}
        lines = ['name = "Toy cup"', "[[round]]"]
        lines += [f"{key} = {toml_value(value)}" for key, value in (round_ | settings).items()]
        for each in (domain or {}, *further_domains):
            lines += ["[[round.domain]]"]
            lines += [
                f"{key} = {toml_value(value)}" for key, value in ({"env": "toy.py:Echo"} | each).items()
            ]
        (self.root / "cup.toml").write_text("\n".join(lines))
        return Competition.read(self.root / "cup.toml")

    def entry(self, name, code="", track="rl+il", folder=None):
        """`code` replaces the parts of a perfect player of the plain world that it defines."""
        folder = self.root / (folder or name)
        folder.mkdir(exist_ok=True)
        (folder / "entry.toml").write_text(f"name = {json.dumps(name)}\ntrack = {json.dumps(track)}\n")
        prelude = PRELUDE.format(notes=str(self.root / f"{folder.name}.notes"))
        (folder / "entry.py").write_text(prelude + textwrap.dedent(code))
        return find_entry(str(folder))

    def copycat(self, name="copycat", code=""):
        """For obfuscated rounds. It does whatever the demonstrator did on seeing the very same thing."""
        return self.entry(name, COPYCAT + textwrap.dedent(code))

    def notes(self, name):
        return [json.loads(line) for line in (self.root / f"{name}.notes").read_text().splitlines()]

    def run(self, competition, *entries, out=None, **options):
        """The organiser's results of the first round, by entry. A sandbox would keep `note` from writing."""
        defaults = {"secret": self.secret, "sandbox": "none"}
        document = run(competition, entries, out or self.out, **(defaults | options))
        return {entry["name"]: entry for entry in document["rounds"][0]["entries"]}

    def public(self):
        return json.loads((self.out / "public" / "results.json").read_text())["rounds"][0]


@pytest.fixture(scope="session")
def new_arena():
    def make(folder):
        shutil.copy(Path(__file__).with_name("toy.py"), folder)
        return Arena(folder)

    return make


@pytest.fixture
def arena(new_arena, tmp_path):
    return new_arena(tmp_path)
