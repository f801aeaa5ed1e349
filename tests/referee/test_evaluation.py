"""Held-out episodes, forfeits, and the record of what was played."""

import av
import numpy as np
import pytest

from orebench.referee.errors import RefereeError


def misbehaving_once(arena, misdeed):
    """Does `misdeed` on the second step of its first life, and is perfect otherwise."""
    return f"""
def load(task, model_dir):
    note(loaded=True)
    marker = Path({str(arena.root / "misbehaved")!r})
    def policy(obs, reward, first):
        actions = echo(obs, reward, first)
        if not first.any() and not marker.exists():
            marker.touch()
            {misdeed}
        return actions
    return policy
"""


@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        ("raise RuntimeError", "crashed"),
        ("os._exit(0)", "crashed"),
        ("time.sleep(600)", "step_timeout"),
        ("actions['dial'][2] = np.nan", "cannot be played"),
        ("actions['key'] = np.full(4, np.nan)", "cannot be played"),
        ("actions['dial'] = np.zeros(3)", "cannot be played"),
    ],
)
def test_a_misdeed_forfeits_the_episodes_in_play_and_the_entry_restarts(arena, misdeed, reason):
    competition = arena.competition(episodes=10, budget={"step_timeout": "2s"})
    result = arena.run(competition, arena.entry("flaky", misbehaving_once(arena, misdeed)))["flaky"]
    (domain,) = result["domains"]
    (forfeit,) = domain["forfeits"]
    assert (result["status"], result["forfeited"], forfeit["episodes"]) == ("scored", 4, [0, 1, 2, 3])
    assert reason in forfeit["reason"]
    assert len(arena.notes("flaky")) == 2
    assert domain["returns"][4:] == domain["lengths"][4:]
    assert 4 <= sum(domain["returns"][:4]) < sum(domain["lengths"][:4])


def test_giving_up_does_not_pay_where_steps_cost(arena):
    competition = arena.competition({"options": {"step_cost": 2.0}})
    quitter = arena.entry("quitter", misbehaving_once(arena, "os._exit(0)"))
    results = arena.run(competition, quitter, arena.entry("steady"))
    assert results["quitter"]["domains"][0]["lengths"] == results["steady"]["domains"][0]["lengths"]
    assert results["quitter"]["score"] < results["steady"]["score"] < 0


@pytest.mark.parametrize(
    ("code", "budget", "reason"),
    [
        ("def load(task, model_dir): return None", {}, "crashed"),
        ("def load(task, model_dir): time.sleep(600)", {"load_time": "0.3s"}, "load_time"),
        ("def load(task, model_dir): time.sleep(600)", {"eval_time": "1s"}, "eval_time"),
    ],
)
def test_an_entry_that_forfeits_every_episode_has_failed(arena, code, budget, reason):
    result = arena.run(arena.competition(budget=budget), arena.entry("absent", code))["absent"]
    assert (result["status"], result["forfeited"], result["score"]) == ("failed", 6, None)
    assert reason in result["reason"]


def test_episodes_that_remain_at_eval_time_are_played_at_random(arena):
    code = """
    def load(task, model_dir):
        begun = []
        def policy(obs, reward, first):
            begun.extend(first[first])
            time.sleep(600 * (len(begun) > 2))
            return echo(obs, reward, first)
        return policy
    """
    competition = arena.competition(eval_batch=1, budget={"eval_time": "6s"})
    (domain,) = arena.run(competition, arena.entry("slow", code))["slow"]["domains"]
    assert [forfeit["episodes"] for forfeit in domain["forfeits"]] == [[2, 3, 4, 5]]
    assert min(domain["lengths"]) >= 3


@pytest.mark.smoke
def test_the_contract_of_a_policy(arena):
    code = """
    def load(task, model_dir):
        for forbidden in (task.make, lambda: task.demos):
            try:
                forbidden()
            except RuntimeError as error:
                note(refused=str(error))
        kept = []
        def policy(obs, reward, first):
            actions = echo(obs, reward, first)
            if kept:
                idle = (obs["step"] == kept[-1]).ravel()
                actions["dial"][idle] = np.nan
            kept.append(obs["step"])
            note(steps=[steps.ravel() for steps in kept], first=first, reward=reward)
            actions["dial"][:, 0] += 50
            return actions
        return policy
    """
    result = arena.run(arena.competition(), arena.entry("curious", code))["curious"]
    (domain,), notes = result["domains"], arena.notes("curious")
    assert ["evaluation" in note["refused"] for note in notes[:2]] == [True, True]
    first, reward = (np.array([note[key] for note in notes[2:]]) for key in ("first", "reward"))
    steps = np.array(notes[-1]["steps"])
    assert steps.shape[1] == 4
    assert first.sum() == 6
    assert (first == (steps == 0)).all()
    assert not reward[first].any()
    assert result["forfeited"] == 0
    assert "eval_log" not in domain["files"]
    assert domain["returns"] == domain["lengths"]
    with np.load(arena.out / "private/rounds/final/entries/curious/domain-1/actions.npz") as actions:
        for episode, length in enumerate(domain["lengths"]):
            assert actions[f"episode-{episode}"]["dial"].tolist() == [[1, 0]] * length


def test_every_entry_plays_the_same_worlds_whatever_the_batch_and_none_from_training(arena):
    def run(name, **settings):
        ledger = arena.root / f"{name}.ledger"
        domain = {"options": {"ledger": str(ledger)}, "demos": {"policy": "toy.py:echo", "episodes": 4}}
        domain["repeatable"] = False  # or the check of that would be in the ledger too
        entry = arena.entry("e", "def train(task, _): task.make_vec(5).reset(seed=0)")
        result = arena.run(arena.competition(domain, episodes=12, **settings), entry, out=arena.root / name)
        seeds = [int(line[6:]) for line in ledger.read_text().splitlines()[3:] if line != "step"]
        return result["e"]["domains"][0], seeds

    (alone, seeds), (batched, _) = run("alone", eval_batch=1), run("batched", eval_batch=5)
    assert alone["returns"] == batched["returns"]
    assert len(set(alone["returns"])) > 1
    # Two to try the policy, four demonstrations, an idle row's, five in training and twelve in evaluation.
    assert len(set(seeds)) == 2 + 4 + 1 + 5 + 12
    assert min(seeds) > 2**32
    for milestone, needed in zip(alone["milestones"], (1, 3, 6), strict=True):
        assert milestone["rate"] == np.mean(np.array(alone["returns"]) >= needed)


def test_the_video_replays_the_best_episode(arena):
    code = "def load(*_): return lambda obs, reward, first: {'key': obs['cue'] * (obs['step'][:, 0] % 2)}"
    (domain,) = arena.run(arena.competition(), arena.entry("filmed", code))["filmed"]["domains"]
    episode = domain["video"]["episode"]
    with av.open(arena.out / "private" / domain["files"]["video"]) as video:
        assert video.streams.video[0].guessed_rate == 20
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])
    assert frames.shape == (domain["lengths"][episode] + 1, 192, 256, 3)
    cues = frames[:-1, 0, 0].argmax(1)
    earned = ((np.arange(len(cues)) % 2 == 1) | (cues == 0)).sum()
    assert earned == domain["returns"][episode] == max(domain["returns"])
    assert (arena.out / "private" / domain["files"]["poster"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("phase", ["train", "load"])
def test_a_fault_of_the_environment_is_nobodys_verdict(arena, phase):
    armed, broken = arena.root / "armed", arena.root / "broken"
    code = f"""
    def {phase}(task, model_dir):
        if Path({str(armed)!r}).exists():
            Path({str(broken)!r}).touch()
        if task.samples_left:
            env = task.make()
            env.reset(), env.step({{}}), env.step({{}})
        return echo
    """
    competition, entry = (
        arena.competition({"options": {"breaks_if": str(broken)}}),
        arena.entry("unlucky", code),
    )
    armed.touch()
    with pytest.raises(RefereeError, match="the simulator fell over"):
        arena.run(competition, entry)
    assert (arena.public()["entries"], arena.public()["waiting"]) == ([], 1)
    armed.unlink(), broken.unlink()
    result = arena.run(competition, entry)["unlucky"]
    assert (result["status"], result["forfeited"]) == ("scored", 0)
