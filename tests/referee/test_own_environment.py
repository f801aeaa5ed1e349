"""An organiser's own environment, which knows nothing of Orebench."""

import hashlib
import shutil

import gymnasium
import pytest

from orebench import demos
from orebench.referee.competition import Competition
from orebench.referee.errors import RefereeError, UserError

from . import toy

LAMP = {"env": "toy.py:Lamp", "demos": {"policy": "toy.py:press_lit", "episodes": 4}}
KNOWS_THE_PLAIN_WORLD = """
    def load(task, model_dir):
        return lambda obs, reward, first: (obs[:, 0, ::8] == (250, 200, 40)).all(axis=2).argmax(axis=1)
"""


@pytest.mark.parametrize(
    ("settings", "strengths", "plays_well"),
    [
        ({}, None, True),
        ({"randomize": True}, {"textures": 0}, False),
        ({"randomize": True}, {"actions": 0}, False),
    ],
)
def test_other_action_effects_or_colours_each_defeat_a_script(arena, settings, strengths, plays_well):
    domain = {"env": "toy.py:Lamp", "options": {"strengths": strengths} if strengths else {}}
    result = arena.run(arena.competition(domain, **settings), arena.entry("script", KNOWS_THE_PLAIN_WORLD))
    assert result["script"]["score"] == 12 if plays_well else result["script"]["score"] < 7


def record_lamp(folder, **metadata):
    env = toy.Lamp()
    with demos.Writer(
        folder, env.observation_space, env.action_space, env="toy.py:Lamp", source="agent", metadata=metadata
    ) as writer:
        for number in range(3):
            episode, ended = writer.episode(number, env.reset(seed=number)[0]), False
            while not ended:
                action = env.lit
                observation, reward, ended, _, _ = env.step(action)
                episode.add(action, reward, observation)
            episode.finish(terminated=True)


@pytest.mark.parametrize("source", [LAMP["demos"], {"path": "recorded"}])
def test_a_policy_or_a_dataset_of_the_plain_world_demonstrates_the_variant(arena, source):
    record_lamp(arena.root / "recorded")
    domain = LAMP | {"demos": source}
    competition = arena.competition(domain, domain, randomize=True, obfuscate=True)
    result = arena.run(competition, arena.copycat())["copycat"]
    assert [played["returns"] for played in result["domains"]] == [[12] * 6] * 2
    assert result["score"] == pytest.approx(1)


def test_training_plays_the_variant_that_evaluation_does(arena):
    entry = arena.entry(
        "learner",
        """
        import pickle

        def train(task, model_dir):
            env, known = task.make(), {}
            for tried in list(range(3)) * 20:
                seen, _ = env.reset()
                if env.step(tried)[1]:
                    known[seen.tobytes()] = tried
            (model_dir / "known").write_bytes(pickle.dumps(known))

        def load(task, model_dir):
            known = pickle.loads((model_dir / "known").read_bytes())
            return lambda obs, reward, first: [known[row.tobytes()] for row in obs]
        """,
    )
    assert (
        arena.run(arena.competition({"env": "toy.py:Lamp"}, randomize=True), entry)["learner"]["score"] == 12
    )


def test_text_is_refused_by_name_and_can_be_left_out(arena):
    talks = LAMP | {"env": "toy.py:Talks"}
    with pytest.raises(UserError, match=r"'mission'.*fields=\['image', 'heat'\]"):
        arena.run(arena.competition(talks, obfuscate=True), arena.copycat())
    competition = arena.competition(talks | {"fields": ["image"]}, obfuscate=True, randomize=True)
    assert arena.run(competition, arena.copycat())["copycat"]["score"] == 12


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        ({"env": "toy.py:GlobalDice"}, "two copies differ.*self.np_random"),
        ({"env": "toy.py:Remembers"}, "after another episode"),
        ({"env": "toy.py:NarrowSeeds"}, "Set seed_bits = 32"),
        ({"env": "toy.py:Lamp", "options": {"strengths": {"dynamics": 1}}}, "cannot change dynamics"),
        ({"env": "needy.py:Lamp"}, "cannot import its neighbour toy"),
        ({"env": "toy.py:Lamp", "demos": {"path": "recorded"}}, "Use plain ones of the unchanged env"),
    ],
)
def test_an_unfit_environment_is_refused_with_the_remedy(arena, domain, message):
    (arena.root / "needy.py").write_text("from toy import Lamp")
    record_lamp(arena.root / "recorded", variant=3)
    with pytest.raises(UserError, match=message):
        arena.run(arena.competition(domain, randomize=True), arena.entry("script"))
    assert not arena.out.exists()


def test_an_environment_that_cannot_repeat_runs_if_the_file_says_so(arena):
    competition = arena.competition({"env": "toy.py:GlobalDice", "repeatable": False})
    assert arena.run(competition, arena.entry("script", KNOWS_THE_PLAIN_WORLD))["script"]["score"] == 12


def test_its_file_is_hashed_into_the_results_and_kept_from_entries(arena):
    entry = arena.entry("script", KNOWS_THE_PLAIN_WORLD)
    arena.run(arena.competition(LAMP), entry)
    digest = hashlib.sha256((arena.root / "toy.py").read_bytes()).hexdigest()
    assert arena.public()["domains"] == [{"env": "toy.py:Lamp", "sha256": {"toy.py": digest}}]

    for name in ("toy.py", "cup.toml"):
        shutil.copy(arena.root / name, entry.folder)
    with pytest.raises(UserError, match=r'toy\.py is inside the entry "script"'):
        arena.run(Competition.read(entry.folder / "cup.toml"), entry, out=arena.root / "other")


def test_a_packages_file_is_hashed_too(arena):
    arena.run(arena.competition({"env": "CartPole-v1"}), arena.entry("script", "raise ValueError"))
    with open(gymnasium.envs.classic_control.cartpole.__file__, "rb") as file:  # noqa: PTH123
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    assert arena.public()["domains"][0]["sha256"] == {"gymnasium.envs.classic_control.cartpole": digest}


def test_no_entry_plays_a_file_that_was_edited_during_the_run(arena):
    edit = f"def train(task, model_dir): open({str(arena.root / 'toy.py')!r}, 'a').write('# edited')"
    with pytest.raises(RefereeError, match=r'"late" has no verdict.*toy\.py was changed'):
        arena.run(arena.competition(), arena.entry("early", edit), arena.entry("late"))


def test_a_round_can_disguise_pixels_and_use_the_autoencoder(arena):
    domain = {"env": "toy.py:Lamp", "size": 8, "demos": {"policy": "toy.py:press_lit", "episodes": 3}}
    competition = arena.competition(domain, obfuscate=True, pixels=True, method="autoencoder")
    looks = """
        learn = train

        def train(task, model_dir):
            learn(task, model_dir)
            live = task.make().reset()[0]
            note(colours=len(np.unique(live["pov"].reshape(-1, 3), axis=0)))
            assert any(np.array_equal(live["pov"], pov) for pov in task.demos[0].observations["pov"])
        """
    assert arena.run(competition, arena.copycat(code=looks))["copycat"]["score"] == 12
    assert arena.notes("copycat")[0]["colours"] > 2
    assert (arena.public()["pixels"], arena.public()["method"]) == (True, "autoencoder")

    # A later entry plays behind the weights that the round kept.
    (kept,) = arena.out.glob("private/**/autoencoder-*.npz")
    kept.write_bytes(kept.read_bytes()[:-100])
    with pytest.raises(UserError, match="does not hold an autoencoder's weights"):
        arena.run(competition, arena.copycat("late"))
