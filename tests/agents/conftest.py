import dataclasses
import itertools

import pytest

from orebench import demos, kit


@pytest.fixture
def task_with(tmp_path):
    """Makes a toy task whose demonstrations are `episodes`: lists of (observation, action, reward)."""
    folders = (tmp_path / f"demos-{number}" for number in itertools.count())

    def make(observation_space, action_space, episodes, terminated=False, **changes):
        folder = next(folders)
        with demos.Writer(folder, observation_space, action_space, env="toy", source="scripted") as writer:
            for index, steps in enumerate(episodes):
                episode = writer.episode(index, steps[0][0])
                for (_, action, reward), (after, *_) in zip(steps, [*steps[1:], steps[-1]], strict=True):
                    episode.add(action, reward, after)
                episode.finish(terminated=terminated)
        spaces = {"observation_space": observation_space, "action_space": action_space}
        return dataclasses.replace(kit.testing.task(), **spaces, _demos_path=folder, **changes)

    return make
