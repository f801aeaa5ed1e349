"""A small hidden round in the real world."""

import av
import gymnasium
import numpy as np

from orebench import demos
from orebench.referee.entry import find_entry
from orebench.referee.episodes import episode_seed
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
