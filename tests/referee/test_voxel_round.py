"""Small hidden rounds in the real world."""

import av
import gymnasium
import numpy as np
import pytest

from orebench import demos
from orebench.referee.entry import find_entry
from orebench.referee.episodes import episode_seed
from orebench.referee.errors import UserError
from orebench.referee.stage import set_stage
from orebench.referee.tape import read_actions

STEPS = 400
ENTRY = """
def train(task, model_dir):
    for each in (task, *task.auxiliary):
        envs = each.make_vec(2, "SameStep")
        envs.reset(seed=0)
        for _ in range(5):
            obs, *_, info = envs.step(envs.action_space.sample())
        note(pov=obs["pov"].shape, vector=obs["vector"].shape, info=info, demos=len(each.demos))
    np.save(model_dir / "actions.npy", np.concatenate([episode.actions["vector"] for episode in task.demos]))

def load(task, model_dir):
    actions, rng = np.load(model_dir / "actions.npy"), np.random.default_rng(task.seed)
    def policy(obs, reward, first):
        if not first.any():
            Path(LAST_VIEW).write_bytes(obs["pov"][0].tobytes())
        return {"vector": rng.choice(actions, len(first))}
    return policy
"""


def test_a_randomized_and_obfuscated_round_of_obtain_diamond(arena):
    limit, last_view = {"max_episode_steps": STEPS}, arena.root / "view"
    domain = {
        "env": "orebench/ObtainDiamond-v0",
        "options": limit,
        "demos": {"episodes": 3},
        "auxiliary": [{"env": "orebench/Treechop-v0", "options": limit, "demos": {"frames": 500}}],
    }
    competition = arena.competition(domain, randomize=True, obfuscate=True, episodes=2)
    entry = arena.entry("parrot", ENTRY.replace("LAST_VIEW", repr(str(last_view))))
    results = arena.run(competition, entry, find_entry("builtin:random"))
    assert [result["status"] for result in results.values()] == ["scored", "scored"]
    assert results["parrot"]["samples_used"] == 24
    shapes = {"pov": [2, 64, 64, 3], "vector": [2, 64], "info": {}}
    assert arena.notes("parrot") == [shapes | {"demos": 3}, shapes | {"demos": 2}]
    private = arena.out / "private"
    recorded = demos.open(private / "rounds/final/demos/domain-1/task-1")
    assert sum(episode.rewards.sum() for episode in recorded) > 0

    (played,) = results["parrot"]["domains"]
    assert [played["milestones"][index]["name"] for index in (0, -1)] == ["log", "diamond"]
    with av.open(private / played["files"]["video"]) as video:
        frames = [(frame.width, frame.height) for frame in video.decode(video=0)]
    assert frames == [(256, 256)] * (played["lengths"][played["video"]["episode"]] + 1)

    # The secret and the recorded actions are enough to play an episode again, alone.
    (staged,) = set_stage(competition, competition.rounds[0], arena.secret, arena.root).domains
    world = staged.worlds[0]
    env = gymnasium.make(domain["env"], variant=world.variant, **limit)
    env.reset(seed=episode_seed(world, staged.evaluation_secret, 0))
    tape = private / "rounds/final/entries/parrot/domain-1/actions.npz"
    steps = [env.step(action) for action in read_actions(tape, env.action_space, 0)]
    assert np.sum([step[1] for step in steps]) == played["returns"][0]
    assert steps[-2][0]["pov"].tobytes() == last_view.read_bytes()


PROBE = """
from gymnasium.vector.utils import batch_space

def train(task, model_dir):
    envs, env = task.make_vec(2), task.make()
    for each in (envs, env):
        for options in ({"state": b"saved"}, {"state": [b"saved", None]}, {"other": 1}):
            try:
                each.reset(options=options)
            except ValueError as error:
                note(refusal=str(error))
    env.reset()
    note(info=env.step(env.action_space.sample())[4], saves=hasattr(env.unwrapped, "save_state"))
    note(actions=str(task.action_space))

def load(task, model_dir):
    return lambda obs, reward, first: batch_space(task.action_space, len(first)).sample()
"""


@pytest.mark.parametrize(("obfuscate", "space"), [(False, "(25)"), (True, "(64,)")])
def test_an_entry_plays_discrete_actions_and_gets_no_states_and_no_info(arena, obfuscate, space):
    options = {
        "actions": "discrete",
        "break_speed": 100,
        "max_episode_steps": 5,
        "strengths": {"actions": 0.5},
    }
    domain = {"env": "orebench/ObtainIronPickaxe-v0", "options": options}
    competition = arena.competition(domain, randomize=True, obfuscate=obfuscate, episodes=2)
    result = arena.run(competition, arena.entry("probe", PROBE))["probe"]
    assert (result["status"], result["forfeited"], result["samples_used"]) == ("scored", 0, 2)
    *refusals, seen, spaces = arena.notes("probe")
    assert ["option" in note["refusal"] for note in refusals] == [True] * 6
    assert seen == {"info": {}, "saves": False}
    assert space in spaces["actions"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"options": {"actions": "discrete"}, "demos": {"episodes": 1}},
            'demonstrator cannot play with actions = "discrete".*give demos a policy',
        ),
        ({"options": {"strengths": {"textures": 0.5}}}, "strengths.*needs a variant"),
    ],
    ids=["discrete demonstrations", "strengths in the unchanged world"],
)
def test_options_that_cannot_be_honoured_are_refused_before_any_work(arena, settings, message):
    with pytest.raises(UserError, match=message):
        arena.run(arena.competition({"env": "orebench/Treechop-v0"} | settings), find_entry("builtin:random"))
    assert not arena.out.exists()
