"""Recordings with seeds, in rounds that play another variant."""

import gymnasium
import numpy as np
import pytest

from orebench import demos
from orebench.demos.spaces import Layout
from orebench.referee import replaying
from orebench.referee.errors import UserError
from orebench.referee.progress import ignore
from orebench.referee.stage import set_stage

SAME_DYNAMICS = {"strengths": {"dynamics": 0}}


def sample(space):
    action = space.sample()
    return action | {"camera": action["camera"] / 9} if isinstance(action, dict) else action


def record(arena, name, lengths, variant=None, options=None, seeds=(2**31 - 1, 5), random=False):
    """Gives the domain that uses the recording. `seeds` are those that it claims."""
    name, options = f"orebench/{name}-v0", options or {}
    env = gymnasium.make(name, variant=variant, **options)
    env.action_space.seed(0)
    spaces, metadata = (env.observation_space, env.action_space), {"variant": variant, "options": options}
    with demos.Writer(
        arena.root / "given", *spaces, env=name, source="scripted", metadata=metadata
    ) as writer:
        for index, (length, seed) in enumerate(zip(lengths, seeds, strict=False)):
            episode = writer.episode(
                index, env.reset(seed=5 if index else 2**31 - 1)[0], metadata={"seed": seed}
            )
            choose = (lambda: sample(env.action_space)) if random else env.unwrapped.demonstrator()
            for _ in range(length):
                observation, reward, terminated, _, _ = env.step(action := choose())
                episode.add(action, reward, observation)
                if terminated:
                    break
            episode.finish(terminated=terminated)
    return {"env": name, "demos": {"path": "given"}}


def adopted(arena, domain, **settings):
    competition = arena.competition(domain, **({"randomize": True} | settings))
    stage = set_stage(competition, competition.rounds[0], arena.secret, arena.root / "stage")
    stage.record_demonstrations(ignore)
    return stage.domains[0].worlds[0], demos.open(stage.domains[0].demos[0])


@pytest.mark.parametrize(
    ("name", "recording", "options"),
    [
        ("ObtainDiamond", {"random": True}, SAME_DYNAMICS),
        ("NavigateDense", {"random": True, "variant": 3, "options": SAME_DYNAMICS}, SAME_DYNAMICS),
        (
            "Treechop",
            {"random": True, "options": {"actions": "discrete"}},
            {"actions": "discrete", "strengths": {"dynamics": 0, "actions": 0}},
        ),
        ("GridMaze", {}, SAME_DYNAMICS),
        ("MazeRooms", {"variant": 3, "options": SAME_DYNAMICS}, SAME_DYNAMICS),
        ("CartPole", {}, SAME_DYNAMICS),
        ("Enduro", {"variant": 3, "random": True}, {}),
    ],
)
def test_the_copy_is_what_its_actions_give_in_the_rounds_world(arena, name, recording, options):
    if name == "Enduro":
        pytest.importorskip("ale_py")
    world, copy = adopted(arena, record(arena, name, [60, 25], **recording) | {"options": options})
    env, given = gymnasium.make(world.spec), demos.open(arena.root / "given")
    seen, done = Layout(env.observation_space), Layout(env.action_space)
    for original, episode in zip(given, copy, strict=True):
        observations, rewards = [env.reset(seed=original.metadata["seed"])[0]], []
        for leaves in zip(*done.flatten(episode.actions), strict=True):
            observation, reward, *_ = env.step(done.unflatten(leaves))
            observations.append(observation)
            rewards.append(reward)
        again = zip(*map(seen.flatten, observations), strict=True)
        for copied, values in zip(seen.flatten(episode.observations), again, strict=True):
            # A camera of another speed turns as far only to within rounding, which can change a rare pixel.
            assert np.isclose(copied, values, atol=1e-3).mean() > 0.999
        np.testing.assert_allclose([episode.rewards, rewards], [original.rewards] * 2, atol=1e-4)
        assert (episode.metadata, episode.terminated) == ({}, original.terminated)


def test_a_hidden_round_trains_on_a_replayed_and_encoded_recording(arena):
    domain = record(arena, "GridMaze", [200, 200]) | {"options": SAME_DYNAMICS}
    competition = arena.competition(domain, randomize=True, obfuscate=True, episodes=1)
    code = """
    def train(task, model_dir):
        note(returns=[each.rewards.sum() for each in task.demos], shape=task.demos[0].actions["vector"].shape)
    def load(task, model_dir):
        return lambda obs, reward, first: {"vector": np.zeros((len(first), 64))}
    """
    assert arena.run(competition, arena.entry("e", code))["e"]["status"] == "scored"
    given = demos.open(arena.root / "given")
    returns = [episode.rewards.sum() for episode in given]
    assert arena.notes("e") == [{"returns": returns, "shape": [len(given[0]), 64]}]


@pytest.mark.parametrize(
    ("name", "recording", "options", "cause"),
    [
        ("Treechop", {"random": True}, {}, r"other dynamics. Set strengths = \{ dynamics = 0 \}"),
        ("GridMaze", {}, {}, "other dynamics"),
        ("CartPole", {"variant": 3}, SAME_DYNAMICS, "other dynamics. Record and play with strengths"),
        (
            "Treechop",
            {"random": True, "options": {"actions": "discrete"}},
            {"actions": "discrete"} | SAME_DYNAMICS,
            r"other camera speed. Set strengths = \{ actions = 0 \}",
        ),
        ("GridMaze", {"seeds": (2**31 - 1, None)}, SAME_DYNAMICS, "episode 1 has no seed.*randomize = false"),
        ("GridMaze", {"seeds": (2**31 - 1, 77)}, SAME_DYNAMICS, "episode 1 has other rewards.*strengths"),
        ("CartPole", {"seeds": (1, 5)}, SAME_DYNAMICS, "at step 0, episode 0 has other rewards or obs"),
    ],
)
def test_what_cannot_be_matched_is_refused_before_any_work(arena, name, recording, options, cause):
    domain = record(arena, name, [60, 60], **recording) | {"options": options}
    with pytest.raises(UserError, match=cause):
        arena.run(arena.competition(domain, randomize=True), arena.entry("e"))
    assert not arena.out.exists()


def test_a_divergence_beyond_the_trial_still_gives_no_demonstrations(arena, monkeypatch):
    monkeypatch.setattr(replaying, "_TRIAL_STEPS", 0)
    domain = record(arena, "GridMaze", [200, 200], seeds=(2**31 - 1, 77)) | {"options": SAME_DYNAMICS}
    with pytest.raises(UserError, match=r'"given" do not match this round: they cannot be replayed'):
        adopted(arena, domain)
    assert not list(arena.root.glob("stage/**/task-1"))


def test_a_variant_of_no_strength_needs_no_seeds(arena):
    nothing = {"strengths": {"textures": 0, "actions": 0, "dynamics": 0}}
    _, copy = adopted(arena, record(arena, "CartPole", [9], seeds=[None]) | {"options": nothing})
    np.testing.assert_array_equal(copy[0].actions, demos.open(arena.root / "given")[0].actions)
