"""Playing a recording again from its seeds, under a round's textures and with the round's controls."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from operator import itemgetter
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orebench import demos
from orebench.demos.copying import Tell
from orebench.demos.spaces import Layout
from orebench.referee.errors import UserError
from orebench.referee.machine import available_cores
from orebench.referee.rewiring import Rewiring, rewiring_of
from orebench.referee.world import World
from orebench.variation import Variation
from orebench.variation.dice import KINDS_OF_CHANGE

_ROWS = 16
_TRIAL_STEPS = 100_000
_TOLERANCE = 1e-4


class MismatchError(UserError):
    """The message goes on from "the demonstrations ..."."""


def _changes(variant: Any, strengths: Any) -> dict[str, tuple[int | None, float]]:
    variation = Variation.checked(variant, strengths)
    levels = zip(KINDS_OF_CHANGE, variation.strengths, strict=True)
    return {kind: (variation.variant, strength) for kind, strength in levels if strength}


def _recorded_variant(dataset: demos.Dataset) -> tuple[Any, Any]:
    return dataset.metadata.get("variant"), dataset.metadata.get("options", {}).get("strengths")


def needs_replay(dataset: demos.Dataset, world: World) -> bool:
    """Whether the world is a bundled one, in another variant than the dataset shows."""
    played = world.variant, world.settings.options.get("strengths")
    return world.is_ours and _changes(*_recorded_variant(dataset)) != _changes(*played)


class Replay:
    """Raises `MismatchError` as soon as it is known that the dataset cannot serve the world."""

    def __init__(self, dataset: demos.Dataset, world: World) -> None:
        self._dataset, self._world = dataset, world
        for episode in dataset:
            seed = episode.metadata.get("seed")
            if type(seed) is not int or not 0 <= seed < 2**64:
                raise MismatchError(
                    f"are of another variant, and episode {episode.index} has no seed to replay it from. "
                    "Set randomize = false and name their variant, if they have one, or record new ones"
                )
        self._recorded = self._rewiring(*_recorded_variant(dataset))
        self._played = self._rewiring(world.variant, world.settings.options.get("strengths"))
        theirs, ours = self._recorded.unmatchable, self._played.unmatchable
        if kinds := [kind for kind in ours if ours[kind] != theirs[kind]]:
            raise MismatchError(_unmatchable(kinds, recorded_plain=_recorded_variant(dataset)[0] is None))
        plain = world.traits.plain
        self._seen, self._done = Layout(plain.observation_space), Layout(plain.action_space)

    def _rewiring(self, variant: Any, strengths: Any) -> Rewiring:
        with closing(gymnasium.make(self._world.named_spec, variant=variant, strengths=strengths)) as env:
            return rewiring_of(env.unwrapped)

    def try_out(self) -> None:
        """Replay the first episodes, as far as a few seconds allow. `write` checks them all."""
        first = self._dataset[:_ROWS]
        for _ in itertools.islice(self._steps(first), _TRIAL_STEPS // len(first)):
            pass

    def write(self, writer: demos.Writer, tell: Tell) -> None:
        codec, dataset = self._world.traits.codec, self._dataset
        frames, total = 0, max(dataset.steps, 1)
        # Episodes of like length share a batch, so that few rows are idle.
        order = np.argsort(dataset.lengths, stable=True).tolist()
        for positions in itertools.batched(order, _ROWS, strict=False):
            episodes, batch = [dataset[position] for position in positions], writer.batch(len(positions))
            lengths = np.array([len(episode) for episode in episodes])
            for step, (controls, rewards, observations) in enumerate(self._steps(episodes)):
                encoded = codec.encode_observation(observations)
                if step:
                    batch.add(codec.encode_action(controls), rewards, encoded)
                    frames += int(np.sum(lengths >= step))
                else:
                    for row, position in enumerate(positions):
                        batch.start(row, position, encoded)
                for row in np.flatnonzero(lengths == step).tolist():
                    batch.finish(row, terminated=episodes[row].terminated)
                if step % 200 == 0:
                    tell(frames / total, frames)

    def _steps(self, episodes: Sequence[demos.Episode]) -> Iterator[tuple[Any, Any, Any]]:
        """The round's actions, the rewards and the observations of a row an episode, from the reset on."""
        rows, lengths = len(episodes), np.array([len(episode) for episode in episodes])
        actions = [*map(_padded, zip(*(self._done.flatten(each.actions) for each in episodes), strict=True))]
        effects = self._recorded.effect_of(self._done.unflatten(actions))
        controls = self._played.control_for(effects)
        given = controls if self._played.is_exact else effects
        expected = _padded([self._recorded_facts(episode) for episode in episodes])
        world = self._stand_in(int(lengths.max()))
        with closing(world.make_plain(rows, AutoresetMode.NEXT_STEP, len(available_cores()))) as envs:
            seeds: Any = [episode.metadata["seed"] for episode in episodes]
            observations, control = envs.reset(seed=seeds)[0], None
            rewards, terminated = np.zeros(rows), np.zeros(rows, np.bool)
            for step, recorded in enumerate(expected):
                if step:
                    before = itemgetter(step - 1)
                    observations, rewards, terminated, _, _ = envs.step(self._done.map(before, given))
                    control = self._done.map(before, controls)
                gaps = np.abs(self._facts(rewards, terminated, observations) - recorded).max(axis=1)
                for row in np.flatnonzero((gaps > _TOLERANCE) & (lengths >= step)).tolist():
                    raise MismatchError(
                        f"cannot be replayed: at step {step:,}, episode {episodes[row].index} has other "
                        "rewards or observations than were recorded. Its seed, or the variant and options in "
                        "its metadata, are not those that it was played with. Record new ones, or leave the "
                        "world as it was: set randomize = false, or all strengths to 0"
                    )
                yield control, rewards, observations

    def _facts(self, rewards: Any, terminated: Any, observations: Any) -> NDArray[np.float64]:
        """In one table, all that textures leave alone: everything but pictures."""
        pairs = zip(self._seen.leaves, self._seen.flatten(observations), strict=True)
        return np.column_stack([rewards, terminated, *(each for leaf, each in pairs if len(leaf.shape) < 2)])

    def _recorded_facts(self, episode: demos.Episode) -> NDArray[np.float64]:
        ending = np.r_[np.zeros(len(episode), np.bool), episode.terminated]
        return self._facts(np.r_[0.0, episode.rewards], ending, episode.observations)

    def _stand_in(self, steps: int) -> World:
        """The round's world, with room for so many steps.

        Where its controls give a recorded effect only to within rounding, which could grow over an episode,
        the effects are played in its place.
        """
        world = self._world
        options: dict[str, Any] = world.settings.options | {"max_episode_steps": steps + 1}
        if world.variant is not None and not self._played.is_exact:
            options["strengths"] = options.get("strengths", {}) | {"actions": 0}
        return replace(world, settings=world.settings.model_copy(update={"options": options}))


def _padded(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """One array a row, as one shaped (step, row, ...). Rows that have ended do nothing."""
    table = np.zeros((max(map(len, parts)), len(parts), *parts[0].shape[1:]), parts[0].dtype)
    for row, part in enumerate(parts):
        table[: len(part), row] = part
    return table


def _unmatchable(kinds: list[str], *, recorded_plain: bool) -> str:
    what = " and ".join({"actions": "camera speed"}.get(kind, kind) for kind in kinds)
    setting = f"strengths = {{ {', '.join(f'{kind} = 0' for kind in kinds)} }}"
    advice = f"Set {setting} in the domain's options" if recorded_plain else f"Record and play with {setting}"
    return f"are of another variant, and cannot be replayed with other {what}. {advice}"
