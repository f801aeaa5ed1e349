"""Which of MineRL's trajectories become which datasets. Every refusal comes before anything is written."""

from collections import defaultdict
from pathlib import Path

import gymnasium
from gymnasium.spaces import Dict

from orebench.cli.demos.common import counted, datasets_in, telling
from orebench.cli.display import Display, say
from orebench.demos import minerl
from orebench.demos.minerl.importing import VECTOR_SPACES, Target, import_trajectories, without_video
from orebench.demos.minerl.trajectories import ENV_ID, VIDEO, Trajectory
from orebench.referee.errors import UserError, suggestion
from orebench.referee.progress import Update
from orebench.referee.tasks import voxel_tasks


class Plan:
    def __init__(
        self, trajectories: list[Trajectory], only: str | None, *, video: bool, key: int | None
    ) -> None:
        self._video, self._key = video, key
        self._notes: list[str] = []
        self._groups: dict[str, list[Trajectory]] = defaultdict(list)
        for trajectory in _chosen(trajectories, only):
            if (env := trajectory.env or only) is None:
                raise UserError(
                    f"No folder above {trajectory.place} is named after its environment. "
                    "Name that, as in --env MineRLTreechop-v0."
                )
            if trajectory.is_corrupt:
                self._notes.append(f"Left out {trajectory.place}, which MineRL lists as corrupt.")
            else:
                self._groups[env].append(trajectory)
        self._targets = {env: target for env in self._groups if (target := self._target(env))}
        if not self._targets:
            raise UserError("\n".join(["There is nothing to import.", *self._notes]))
        silent = [each for env in self._targets for each in self._groups[env] if VIDEO not in each.files]
        if video and silent:
            others = f" ({len(silent) - 1:,} more have none)" * (len(silent) > 1)
            raise UserError(
                f"{silent[0].place} has no {VIDEO}{others}. "
                "Use --no-video to import everything but the frames."
            )

    def _target(self, env: str) -> Target | None:
        match = ENV_ID.fullmatch(env)
        assert match is not None
        metadata: dict[str, object] = {"minerl": env, "video": self._video}
        encoder = None
        if match[2]:
            if self._key is not None:
                raise UserError(
                    f"{env} is under MineRL's own key, so --key cannot apply. Choose plain data with --env."
                )
            name, (seen, done), metadata["key"] = env, VECTOR_SPACES, minerl.KEY
        elif name := voxel_tasks().get(match[1], ""):
            with gymnasium.make(name) as task:
                assert isinstance(task.observation_space, Dict)
                assert isinstance(task.action_space, Dict)
                seen, done = task.observation_space, task.action_space
                if self._key is not None:
                    from orebench.disguise import obfuscator_for

                    encoder, metadata["key"] = obfuscator_for(task, self._key), self._key
        else:
            self._notes.append(f"Left out {env}, since Orebench has no task with its spaces.")
            return None
        return Target(name, seen if self._video else without_video(seen), done, metadata, encoder)

    def carry_out(self, out: Path) -> None:
        apart = len(self._targets) > 1 or bool(datasets_in(out))
        folders = {env: out / env if apart else out for env in self._targets}
        failures = 0
        with Display() as display:
            for env, target in self._targets.items():
                activity = f"{env} into {folders[env]}"
                outcome = import_trajectories(
                    self._groups[env], target, folders[env], telling(display, activity)
                )
                note = f"{counted(outcome.episodes, 'episode')}, {counted(outcome.steps, 'step')}"
                note += f" ({outcome.already_there:,} already there)" * bool(outcome.already_there)
                display(Update(activity, 1, note, finished=True))
                for failure in outcome.failures:
                    say(f"Left out {failure}.")
                failures += len(outcome.failures)
        for note in self._notes:
            say(note)
        if failures:
            raise UserError(f"{failures:,} of the trajectories could not be read. Any others are imported.")


def _chosen(trajectories: list[Trajectory], only: str | None) -> list[Trajectory]:
    if only is None:
        return trajectories
    if not ENV_ID.fullmatch(only):
        raise UserError(f'--env takes one of MineRL\'s ids, such as MineRLTreechop-v0, not "{only}".')
    if not (chosen := [each for each in trajectories if each.env in (only, None)]):
        held = {each.env for each in trajectories if each.env}
        raise UserError(f"There is no trajectory of {only}. {suggestion(only, held)}")
    return chosen
