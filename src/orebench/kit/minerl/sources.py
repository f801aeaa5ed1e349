"""What MineRL's ids stand for: a round's tasks in a competition, and the bundled ones outside."""

import fcntl
import os
import pickle
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
from gymnasium import Space, error, spaces

from orebench import demos
from orebench.demos.format import MANIFEST, episode_indices
from orebench.kit.budget import saving
from orebench.kit.minerl import log_once
from orebench.kit.task import Task

VARIABLE = "OREBENCH_MINERL"
"""Names the file that holds the source, which is how child processes find it."""
MAIN_TASK = "ObtainDiamond"
USUAL_DATA = ("Treechop", "ObtainIronPickaxe", MAIN_TASK, f"{MAIN_TASK}Dense")
_ID = re.compile(
    r"MineRL(Treechop|(?:Navigate(?:Extreme)?|Obtain(?:IronPickaxe|Diamond))(?:Dense)?)(VectorObf)?-v0"
)


def parse_id(env_id: str) -> tuple[str, bool]:
    """The task's name, and whether it is obfuscated."""
    if (found := _ID.fullmatch(env_id)) is None:
        raise error.UnregisteredEnv(
            f"There is no environment {env_id!r}. The tasks are Treechop, Navigate, NavigateExtreme, "
            f"ObtainIronPickaxe and ObtainDiamond, with ids such as {id_of(MAIN_TASK, obfuscated=True)!r}."
        )
    return found[1], bool(found[2])


def id_of(name: str, *, obfuscated: bool) -> str:
    return f"MineRL{name}{'VectorObf' * obfuscated}-v0"


class Traits(NamedTuple):
    observation_space: Space[Any]
    action_space: Space[Any]
    step_limit: int


@dataclass(frozen=True)
class RoundSource:
    """The lists have an item for the task itself, then one for each auxiliary task."""

    tasks: list[Task]
    names: list[str]
    step_limits: list[int]

    @property
    def obfuscated(self) -> bool:
        actions = self.tasks[0].action_space
        return isinstance(actions, spaces.Dict) and list(actions) == ["vector"]

    @property
    def ids(self) -> list[str]:
        """A task that MineRL did not have goes by the id that entries expect."""
        ids = (id_of(name, obfuscated=self.obfuscated) for name in self.names)
        return [each if _ID.fullmatch(each) else id_of(MAIN_TASK, obfuscated=self.obfuscated) for each in ids]

    def _index(self, env_id: str) -> int:
        ids = self.ids
        if parse_id(env_id)[1] != self.obfuscated:
            kind = "obfuscated" if self.obfuscated else "not obfuscated"
            raise error.UnregisteredEnv(f"This round is {kind}, so it has no {env_id}. It plays {ids[0]}.")
        if env_id in ids:
            return ids.index(env_id)
        log_once(f"{env_id} is not on offer here, so {ids[self.substitute(env_id)]} takes its place.")
        return self.substitute(env_id)

    def substitute(self, env_id: str) -> int:
        """The same task with the other kind of reward, or else the main task."""
        sparse, wanted = [each.replace("Dense", "") for each in self.ids], env_id.replace("Dense", "")
        return sparse.index(wanted) if wanted in sparse else 0

    def traits(self, env_id: str) -> Traits:
        task = self.tasks[index := self._index(env_id)]
        return Traits(task.observation_space, task.action_space, self.step_limits[index])

    def make(self, env_id: str) -> gymnasium.Env[Any, Any]:
        return self.tasks[self._index(env_id)].make()

    def dataset(self, env_id: str, root: Path) -> demos.Dataset:
        return self.tasks[self._index(env_id)].demos

    def report(self, progress: float) -> None:
        self.tasks[0].report(progress=progress)


@dataclass(frozen=True)
class BundledSource:
    """Under the public key. Demonstrations are recorded into `recordings` when they are first asked for."""

    recordings: Path
    episodes: int
    obfuscated = True

    def traits(self, env_id: str) -> Traits:
        env: Any = self.make(env_id)
        env.close()
        return Traits(env.observation_space, env.action_space, env.spec.max_episode_steps)

    def make(self, env_id: str) -> gymnasium.Env[Any, Any]:
        parse_id(env_id)
        return gymnasium.make(env_id.replace("MineRL", "orebench/"))

    def dataset(self, env_id: str, root: Path) -> demos.Dataset:
        parse_id(env_id)
        if (root / env_id / MANIFEST).is_file():
            return demos.open(root / env_id)
        folder = self.recordings / f"{env_id}-{self.episodes}"
        log_once(f"{root / env_id} is not an Orebench dataset, so scripted play from {folder} is used.")
        folder.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if len(episode_indices(folder)) < self.episodes:
                command = [sys.executable, "-P", "-m", "orebench.cli", "demos", "record"]
                options = ["--episodes", str(self.episodes), "--out", str(folder)]
                subprocess.run([*command, env_id.removeprefix("MineRL"), *options], stdout=2, check=True)
        return demos.open(folder)

    def report(self, progress: float) -> None:
        log_once(f"The script reports a progress of {progress:.0%}.")


type Source = RoundSource | BundledSource


def announce(source: Source, file: Path) -> None:
    """To this process and all that it starts."""
    with saving(file) as draft:
        draft.write_bytes(pickle.dumps(source))
    os.environ[VARIABLE] = str(file)


@cache
def current() -> Source:
    source: Source = pickle.loads(Path(os.environ[VARIABLE]).read_bytes())
    return source
