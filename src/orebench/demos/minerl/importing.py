"""MineRL's trajectories of one environment, written as the episodes of a dataset."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from orebench.demos.copying import Tell, parts_of, write_episode
from orebench.demos.dataset import Dataset
from orebench.demos.format import DatasetError
from orebench.demos.minerl.arrays import Arrays
from orebench.demos.minerl.trajectories import ARRAYS, FACTS, VIDEO, Trajectory
from orebench.demos.minerl.video import SIDE, aligned_frames
from orebench.demos.spaces import Layout
from orebench.demos.writer import Writer

# MineRL's vectors are float64, and leave the bounds that it declares.
_VECTOR = Box(-np.inf, np.inf, (64,), np.float64)
VECTOR_SPACES = Dict(pov=Box(0, 255, (SIDE, SIDE, 3), np.uint8), vector=_VECTOR), Dict(vector=_VECTOR)


class Encoder(Protocol):
    @property
    def observation_space(self) -> Space[Any]: ...
    @property
    def action_space(self) -> Space[Any]: ...
    def encode_observation(self, observation: Any, /) -> Any: ...
    def encode_action(self, action: Any, /) -> Any: ...


@dataclass(frozen=True)
class Target:
    """What a dataset is to be."""

    env: str
    observation_space: Dict
    action_space: Dict
    """The fields to read. Without `pov`, the videos are left alone."""
    metadata: dict[str, Any]
    encoder: Encoder | None = None

    def writer(self, folder: Path) -> Writer:
        written = self.encoder or self
        spaces = written.observation_space, written.action_space
        return Writer(folder, *spaces, env=self.env, source="imported", metadata=self.metadata)


@dataclass
class Outcome:
    episodes: int = 0
    steps: int = 0
    already_there: int = 0
    failures: list[DatasetError] = field(default_factory=list)


def import_trajectories(trajectories: list[Trajectory], target: Target, folder: Path, tell: Tell) -> Outcome:
    """Adds those that `folder` lacks. One that cannot be read is left out, and the rest go on."""
    target.writer(folder).close()
    outcome, names = Outcome(), {episode.metadata.get("name") for episode in Dataset(folder)}
    for done, trajectory in enumerate(trajectories):
        tell(done / len(trajectories), outcome.steps)
        if trajectory.name in names:
            outcome.already_there += 1
            continue
        try:
            with target.writer(folder) as writer:
                outcome.steps += _import(trajectory, target, writer)
        except DatasetError as error:
            if not Path(error.args[0]).is_relative_to(trajectory.place):
                raise  # The fault is the target's, such as a full disk.
            outcome.failures.append(error)
        else:
            outcome.episodes += 1
            names.add(trajectory.name)
    return outcome


def _import(trajectory: Trajectory, target: Target, writer: Writer) -> int:
    has_video = "pov" in target.observation_space.spaces
    files = trajectory.read({ARRAYS, FACTS, VIDEO} if has_video else {ARRAYS, FACTS})
    facts, arrays = trajectory.facts(files[FACTS]), Arrays(trajectory.place / ARRAYS, files[ARRAYS])
    steps = len(arrays.rewards)

    seen, done = Layout(without_video(target.observation_space)), Layout(target.action_space)
    observations = parts_of(seen, arrays.fields("observation", seen, steps + 1), steps + 1)
    actions = arrays.fields("action", done, steps)
    if has_video:
        stated = facts.get("true_video_frame_count")
        frames = aligned_frames(trajectory.place / VIDEO, files[VIDEO], steps + 1, stated)
        observations = (part | {"pov": pov} for part, pov in zip(observations, frames, strict=True))
    if target.encoder:
        observations = map(target.encoder.encode_observation, observations)
        actions = target.encoder.encode_action(actions)
    write_episode(
        writer,
        writer.reserve(),
        observations,
        actions,
        arrays.rewards,
        terminated=_reached_goal(target.env, arrays.rewards),
        metadata={"name": trajectory.name, "success": facts.get("success") in (True, "True")},
    )
    return steps


def without_video(space: Dict) -> Dict:
    return Dict([(key, child) for key, child in space.items() if key != "pov"])


def _reached_goal(env: str, rewards: NDArray[np.float64]) -> bool:
    """MineRL calls every last step done, and no Obtain run a success, so only the rewards can tell."""
    last = next(iter(rewards[rewards != 0][::-1]), 0.0)
    reached = {
        "Treechop": rewards.sum() >= 64,
        "Navigate": rewards.max() > 50,
        "ObtainIronPickaxe": last == 256,
        "ObtainDiamond": rewards.max() >= 1024 and "Survival" not in env,
    }
    return any(answer for task, answer in reached.items() if task in env)
