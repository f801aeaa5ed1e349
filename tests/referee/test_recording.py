"""A round's scripted demonstrations."""

import numpy as np
import pytest

from orebench import demos
from orebench.referee.checks import check_stages
from orebench.referee.errors import UserError
from orebench.referee.progress import ignore
from orebench.referee.stage import set_stage

MAZES = {"env": "orebench/GridMaze-v0", "demos": {"episodes": 200}}


def staged(arena, domain, name="a", **settings):
    competition = arena.competition(domain, **settings)
    return set_stage(competition, competition.rounds[0], arena.secret, arena.root / name)


def recorded(stage, watcher=ignore):
    stage.record_demonstrations(watcher)
    return demos.open(stage.domains[0].demos[0])


def test_an_interrupted_recording_resumes_to_the_same_data(arena):
    def interrupt(update):
        if update.fraction > 0.5:
            raise KeyboardInterrupt

    stage = staged(arena, MAZES, randomize=True, obfuscate=True)
    with pytest.raises(KeyboardInterrupt):
        recorded(stage, interrupt)
    (folder,) = stage.domains[0].demos
    kept = {path.name: path.stat().st_mtime_ns for path in folder.with_suffix(".partial").glob("*.ore")}
    assert 20 < len(kept) < 200
    assert not folder.exists()
    whole = recorded(staged(arena, MAZES, "b", randomize=True, obfuscate=True))
    assert recorded(stage).checksums == whole.checksums
    assert {name: (folder / name).stat().st_mtime_ns for name in kept} == kept


def test_the_entries_copy_tells_nothing_of_the_world(arena):
    stage = staged(arena, MAZES | {"secret": True}, randomize=True, obfuscate=True)
    dataset = recorded(stage)
    assert (dataset.env, dataset.versions["env"]) == ("undisclosed", None)
    assert dataset.metadata == {"anonymised": True}
    assert not any(episode.metadata for episode in dataset)
    assert (list(dataset.observation_space), list(dataset.action_space)) == (["pov", "vector"], ["vector"])


def test_a_round_can_lower_the_demonstrators_skill(arena):
    def turns(skill):
        domain = {"env": "orebench/Treechop-v0", "options": {"max_episode_steps": 300}}
        stage = staged(arena, domain | {"demos": {"episodes": 1, "skill": skill}}, f"skill-{skill}")
        return recorded(stage)[0].actions["camera"]

    assert not np.array_equal(turns(0), turns(1))


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"episodes": 1, "skill": 0.5}, "no skill setting"),
        ({"episodes": 1, "skill": 2}, "skill"),
        ({"policy": "toy.py:echo", "skill": 0.5}, "not of a path or a policy"),
    ],
)
def test_a_skill_that_cannot_apply_is_refused(arena, wanted, cause):
    with pytest.raises(UserError, match=cause):
        check_stages([staged(arena, MAZES | {"demos": wanted})], ignore)
