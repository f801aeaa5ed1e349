"""How well random play and blind scripts do: `python benchmarks/difficulty.py [--episodes N] [player ...]`.

None of them looks at the view, so it is never drawn. The rules are the same either way.
"""

import argparse
import itertools
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import batch_space

import orebench  # noqa: F401
from orebench.worlds.voxel.actions import ActionReader
from orebench.worlds.voxel.controls import Controls
from orebench.worlds.voxel.physics.health import Harm
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.unseen import play_unseen

type Moves = Iterator[Controls]  # stretches of play, with a row for each step


class Episode(NamedTuple):
    score: float
    steps: int
    ending: str  # "goal", "time", "script" if that ran out, or the kind of harm that killed


class Game:
    """A task, stepped without its view."""

    def __init__(self, task: str) -> None:
        self._envs: Any = gym.make_vec(f"orebench/{task}-v0", 1)
        self._batch, self._drafts = self._envs.batch, Draft.zeros(1)
        self.world, self.limit = self._batch.worlds[0], int(self._batch.rules["step_limit"][0])
        self._reader = ActionReader(self._batch.options.task.interface, ())

    def hold(self, ticks: int = 1, **action: Any) -> Controls:
        return self._reader.read(action).repeat(ticks, axis=0)

    def sample(self, rng: np.random.Generator) -> Controls:
        space = batch_space(self._reader.space, self.limit)
        space.seed(int(rng.integers(2**32)))
        return ActionReader(self._batch.options.task.interface, (self.limit,)).read(space.sample())

    def play(self, player: Player, seed: int) -> Episode:
        self._envs.reset(seed=seed)
        score, ending = 0.0, "script"
        for controls in player(self, np.random.default_rng(seed)):
            earned, ended = play_unseen(self._batch.worlds, self._batch.rules, self._drafts, controls)
            score += earned
            if ended:
                ending = self._ending()
                break
        return Episode(score, int(self.world["tick"]), ending)

    def _ending(self) -> str:
        vitals = self.world["player"]["vitals"]
        if not vitals["health"]:
            return Harm(vitals["last_harm"]).name.lower()
        return "time" if self.world["tick"] == self.limit else "goal"


type Player = Callable[[Game, np.random.Generator], Moves]


def uniform(game: Game, rng: np.random.Generator) -> Moves:
    """`action_space.sample()` at every step."""
    yield game.sample(rng)


def simplified(game: Game, rng: np.random.Generator) -> Moves:
    """A random one of ten simple actions every four steps, always attacking."""
    actions: list[dict[str, Any]] = [{key: 1} for key in ("forward", "back", "left", "right")]
    actions += [{}, {"forward": 1, "jump": 1}]
    actions += [{"camera": turn} for turn in ((-5, 0), (5, 0), (0, -5), (0, 5))]
    choices = np.array([game.hold(4, attack=1, **action) for action in actions])
    yield np.concatenate(rng.choice(choices, game.limit // 4))


def plough(game: Game, rng: np.random.Generator) -> Moves:
    """Sprint ahead while attacking 30 degrees down. Jump every five seconds, and turn every fifteen."""
    yield game.hold(camera=(30, 0))
    stretch = game.hold(10, attack=1, forward=1, sprint=1)
    while True:
        for last in ({"jump": 1}, {"jump": 1}, {"camera": (0, rng.choice([-90, 90]))}):
            yield from [stretch] * 10
            yield game.hold(**last)


def plough_then_craft(game: Game, rng: np.random.Generator) -> Moves:
    """Plough up to the fourth log, set a table underfoot, make a wooden pickaxe and dig down with it."""
    held = game.world["player"]["inventory"]["held"]
    yield from itertools.takewhile(lambda _: held[Item.LOG] < 4, plough(game, rng))
    yield game.hold(100)
    for product, times in (("planks", 4), ("stick", 2), ("crafting_table", 1)):
        yield game.hold(times, craft=product)
    yield game.hold(camera=(90, 0))
    for ticks, action in ((20, {"attack": 1}), (10, {}), (1, {"jump": 1}), (5, {})):
        yield game.hold(ticks, **action)
    yield game.hold(place="crafting_table")
    yield game.hold(10)
    yield game.hold(nearbyCraft="wooden_pickaxe", equip="wooden_pickaxe")
    yield game.hold(600, attack=1)
    yield game.hold(10)


def dig_down(game: Game, _rng: np.random.Generator) -> Moves:
    """Look at the ground and attack it, bare-handed."""
    yield game.hold(game.limit, attack=1, camera=(90, 0))


def follow_compass(game: Game, _rng: np.random.Generator) -> Moves:
    """Walk, jump and attack, turning by 3% of the compass's angle at each step."""
    compass = game.world["compass"]
    while True:
        yield game.hold(forward=1, jump=1, attack=1, camera=(0, 0.03 * compass["needle"]))


TRIALS: dict[Player, tuple[str, ...]] = {
    uniform: ("ObtainDiamond", "ObtainIronPickaxe", "Treechop", "NavigateDense", "NavigateExtremeDense"),
    simplified: ("Treechop", "NavigateDense"),
    plough: ("Treechop",),
    plough_then_craft: ("ObtainDiamond",),
    dig_down: ("ObtainDiamond",),
    follow_compass: ("NavigateDense", "NavigateExtremeDense"),
}


def summary(episodes: list[Episode]) -> str:
    scores = [episode.score for episode in episodes]
    error = statistics.stdev(scores) / len(scores) ** 0.5
    endings = Counter(episode.ending for episode in episodes).most_common()
    steps = statistics.mean(episode.steps for episode in episodes)
    counts = ", ".join(f"{ending} {count}" for ending, count in endings)
    return f"{statistics.mean(scores):.2f} ± {error:.2f} | {steps:,.0f} | {counts}"


def main() -> None:
    players = {player.__name__: player for player in TRIALS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", choices=players)
    parser.add_argument("--episodes", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.episodes < 2:
        parser.error("A standard error takes at least 2 episodes.")
    print("| Player | Task | Mean return | Mean steps | Endings |\n|---|---|---|---|---|")
    for name in arguments.players or players:
        for task in TRIALS[players[name]]:
            game = Game(task)
            episodes = [game.play(players[name], seed) for seed in range(arguments.episodes)]
            print(f"| `{name}` | {task} | {summary(episodes)} |", flush=True)


if __name__ == "__main__":
    main()
