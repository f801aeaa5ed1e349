"""`orebench demos import-minerl`, on trajectories in each version's form and on real ones."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from pathlib import Path

import av
import gymnasium
import numpy as np
import pytest

import orebench
from orebench import demos
from orebench.demos.spaces import Layout, describe
from orebench.referee.competition import TaskSettings
from orebench.referee.errors import UserError
from orebench.referee.matching import check_matching, open_matching
from orebench.referee.progress import ignore
from orebench.referee.recording import record
from orebench.referee.secret import PRACTICE
from orebench.referee.world import Obfuscation, World

STEPS, LEAD = 9, 4
NAME = "v3_some-alias-12_10-19"
KEYS = ["attack", "back", "forward", "jump", "left", "right", "sneak", "sprint"]
ITEMS = """coal cobblestone crafting_table dirt furnace iron_axe iron_ingot iron_ore iron_pickaxe log planks
stick stone stone_axe stone_pickaxe torch wooden_axe wooden_pickaxe""".split()  # noqa: SIM905
TOOLS = ["wooden_axe", "wooden_pickaxe", "stone_axe", "stone_pickaxe", "iron_axe", "iron_pickaxe"]
DECLARED = {
    "place": ["none", "dirt", "stone", "cobblestone", "crafting_table", "furnace", "torch"],
    "equip": ["none", "air", *TOOLS],
    "craft": ["none", "torch", "stick", "planks", "crafting_table"],
    "nearbyCraft": ["none", *TOOLS, "furnace"],
    "nearbySmelt": ["none", "iron_ingot", "coal"],
}
HANDS = ["none", "air", *TOOLS, "other"]


def write_video(path, count, side=64):
    """Frame n is grey level 10 n."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 20, {"qp": "0", "preset": "ultrafast"})
        stream.codec_context.width = stream.codec_context.height = side
        for number in range(count):
            picture = np.full((side, side, 3), 10 * number % 256, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())


def moves(mark="$", steps=STEPS):
    rng = np.random.default_rng(0)
    arrays = {f"action{mark}{key}": rng.integers(2, size=steps) for key in KEYS}
    camera = rng.normal(size=(steps, 2)).astype(np.float32)
    return arrays | {f"action{mark}camera": camera, "reward": np.arange(steps, dtype=np.float32)}


def write(root, env="MineRLTreechop-v0", name=NAME, arrays=None, video=True, **facts):
    arrays, folder = arrays or moves(), root / env / name
    folder.mkdir(parents=True)
    np.savez_compressed(folder / "rendered.npz", **arrays)
    frames = LEAD + len(arrays["reward"]) + 1
    facts = {"success": "False", "true_video_frame_count": frames} | facts
    (folder / "metadata.json").write_text(json.dumps({k: v for k, v in facts.items() if v is not None}))
    if video:
        write_video(folder / "recording.mp4", frames)
    return folder


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def imported(command, source, out):
    def imported(*options, source=source):
        command("import-minerl", source, "--out", out, *options)
        return demos.open(out)

    return imported


@pytest.mark.parametrize("version", [1, 3, 4])
def test_every_field_of_an_obtain_task_keeps_its_meaning(source, imported, version):
    counts, damage = np.arange((STEPS + 1) * 18).reshape(-1, 18), np.arange(STEPS + 1)
    hand = {"damage": damage, "maxDamage": damage - 1, "type": np.resize(HANDS, STEPS + 1)}
    if version == 1:
        arrays = moves("_") | {f"action_{key}": np.arange(STEPS) % len(v) for key, v in DECLARED.items()}
        arrays |= {f"observation_{key}": v for key, v in (hand | {"type": damage % 9}).items()}
        arrays["observation_inventory"] = counts
    else:
        arrays = moves() | {f"action${key}": np.resize(v, STEPS) for key, v in DECLARED.items()}
        path = "equipped_items.mainhand." if version == 3 else "equipped_items$mainhand$"
        arrays |= {f"observation${path}{key}": values for key, values in hand.items()}
        arrays |= {f"observation$inventory${item}": counts[:, at] for at, item in enumerate(ITEMS)}
    write(source, "MineRLObtainDiamond-v0", f"v{version}_a_1-2", arrays)
    (source / "VERSION").write_text(f"{version}\r\n")

    dataset, env = imported(), gymnasium.make("orebench/ObtainDiamond-v0")
    assert (dataset.env, dataset.source) == ("orebench/ObtainDiamond-v0", "imported")
    assert describe(dataset.observation_space) == describe(env.observation_space)
    assert describe(dataset.action_space) == describe(env.action_space)
    (episode,) = dataset
    for key, names in DECLARED.items():
        found = [env.action_space[key].names[value] for value in episode.actions[key]]
        assert found == np.resize(names, STEPS).tolist()
    for key in [*KEYS, "camera"]:
        np.testing.assert_array_equal(episode.actions[key], moves()[f"action${key}"])
    held, seen = episode.observations["equipped_items"]["mainhand"], episode.observations
    names = env.observation_space["equipped_items"]["mainhand"]["type"].names
    assert [names[value] for value in held["type"]] == hand["type"].tolist()
    np.testing.assert_array_equal([held["damage"], held["maxDamage"]], [damage, damage - 1])
    np.testing.assert_array_equal([seen["inventory"][item] for item in ITEMS], counts.T)
    assert episode.rewards.tolist() == list(range(STEPS))


@pytest.mark.parametrize(
    "key", ["observation_compassAngle", "observation$compassAngle", "observation$compass$angle"]
)
def test_the_compass_is_found_under_each_spelling(source, imported, key):
    angles, dirt, placed = np.linspace(-180, 180, STEPS + 1), np.arange(STEPS + 1), np.arange(STEPS) % 2
    if "$" in key:
        arrays = moves() | {key: angles, "observation$inventory$dirt": dirt}
        arrays["action$place"] = np.array(["none", "dirt"])[placed]
    else:
        arrays = moves("_") | {key: angles[:, None], "observation_inventory": dirt[:, None]}
        arrays["action_place"] = placed
    write(source, "MineRLNavigateExtremeDense-v0", arrays=arrays)
    (episode,) = imported()
    np.testing.assert_array_equal(episode.observations["compass"]["angle"], angles)
    np.testing.assert_array_equal(episode.observations["inventory"]["dirt"], dirt)
    np.testing.assert_array_equal(episode.actions["place"], placed)


@pytest.mark.parametrize("facts", [{}, {"true_video_frame_count": None}])
def test_frames_align_from_the_end_and_the_last_repeats(source, imported, facts):
    write(source, **facts)
    frames = np.asarray(imported()[0].observations["pov"])
    assert np.rint(frames.mean(axis=(1, 2, 3)) / 10).tolist() == [
        *range(LEAD, LEAD + STEPS),
        LEAD + STEPS - 1,
    ]


@pytest.mark.parametrize(
    ("task", "rewards", "success", "expected"),
    [
        ("Treechop", [60, 4], "True", (True, True)),
        ("Treechop", [60, 3], "False", (False, False)),
        ("NavigateDense", [-0.2, 99.9], True, (True, True)),
        ("ObtainIronPickaxe", [256, 0], "False", (True, False)),
        ("ObtainDiamond", [128, 256], False, (False, False)),
        ("ObtainDiamond", [1024, 0], "False", (True, False)),
        ("ObtainDiamondSurvival", [0] * 18_001, "False", (False, False)),
    ],
)
def test_rewards_tell_whether_an_episode_terminated(source, imported, task, rewards, success, expected):
    vectors = np.zeros((len(rewards) + 1, 64))
    arrays = {"reward": np.float32(rewards), "observation$vector": vectors, "action$vector": vectors[1:]}
    write(source, f"MineRL{task}VectorObf-v0", arrays=arrays, video=False, success=success)
    (episode,) = imported("--no-video")
    assert (episode.terminated, episode.metadata["success"], len(episode)) == (*expected, len(rewards))


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar", "zip", "task", "trajectory", "link"])
def test_any_packing_gives_the_same_dataset(source, imported, out, kind, tmp_path):
    folder = write(source)
    expected = imported().checksums
    shutil.rmtree(out)
    (tmp_path / "link").mkdir()
    (tmp_path / "link" / folder.parent.name).symlink_to(folder.parent)
    (tmp_path / "link" / "loop").symlink_to(tmp_path / "link")
    folders = {"task": folder.parent, "trajectory": folder, "link": tmp_path / "link"}
    packed = folders.get(kind) or shutil.make_archive(tmp_path / "packed", kind, source)
    assert imported(source=packed).checksums == expected


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_names_in_an_archive_write_nothing(source, imported, out, kind, tmp_path):
    folder, packed = write(source), tmp_path / "deep" / "packed"
    packed.parent.mkdir()
    with tarfile.open(packed, "w") if kind == "tar" else zipfile.ZipFile(packed, "w") as archive:
        for file in folder.iterdir():
            add = archive.add if kind == "tar" else archive.write
            add(file, f"../../MineRLTreechop-v0/{NAME}/{file.name}")
    before = set(tmp_path.rglob("*"))
    assert len(imported(source=packed)) == 1
    assert all(path.is_relative_to(out) for path in set(tmp_path.rglob("*")) - before)


def test_each_environment_gets_its_own_dataset(command, source, out):
    vectors = np.zeros((STEPS + 1, 64))
    arrays = {"reward": np.ones(STEPS), "observation$vector": vectors, "action$vector": vectors[1:]}
    write(source)
    write(source, name="v3_tempting_capers_shapeshifter-14_1-2", video=False)
    write(source, "MineRLBasaltFindCave-v0", video=False)
    write(source, "MineRLTreechopVectorObf-v0", arrays=arrays)
    said = command("import-minerl", source, "--out", out)
    assert "lists as corrupt" in said
    assert "Left out MineRLBasaltFindCave-v0" in said
    sizes = {folder.name: len(demos.open(folder)) for folder in out.iterdir()}
    assert sizes == {"MineRLTreechop-v0": 1, "MineRLTreechopVectorObf-v0": 1}
    assert "1 already there" in command("import-minerl", source, "--out", out, "--env", "MineRLTreechop-v0")
    with pytest.raises(UserError, match=r"Name one of them: .*MineRLTreechop-v0"):
        command("info", out)


def test_a_folder_of_another_name_needs_its_environment(source, imported):
    write(source, "chopping")
    with pytest.raises(UserError, match="--env"):
        imported()
    assert imported("--env", "MineRLTreechop-v0").env == "orebench/Treechop-v0"


def test_a_missing_video_names_the_option_that_imports_the_rest(source, imported, out):
    write(source)
    write(source, name="v3_silent_1-2", video=False)
    with pytest.raises(UserError, match=r"v3_silent_1-2 has no recording.mp4.*--no-video"):
        imported()
    assert not out.exists()
    assert [(len(each), each.observations) for each in imported("--no-video")] == [(STEPS, {})] * 2


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def rewrite(folder, **changes):
    arrays = moves() | {key.replace("_", "$"): value for key, value in changes.items()}
    np.savez(folder / "rendered.npz", **{key: value for key, value in arrays.items() if value is not None})


def halve(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda at: rewrite(at, action_jump=np.array([Trap(at / "sprung")])), "action$jump: it is pickled"),
        (lambda at: rewrite(at, action_jump=None), 'rendered.npz: it has no array "action$jump"'),
        (lambda at: rewrite(at, action_jump=np.ones(3)), "action$jump: it has the shape (3,), not (9,)"),
        (lambda at: rewrite(at, action_jump=np.full(STEPS, 0.5)), "0.5 is not one of 0, 1"),
        (lambda at: rewrite(at, reward=np.full(STEPS, np.nan)), "reward: it must hold finite numbers"),
        (lambda at: rewrite(at, reward=np.zeros(0)), "reward: it has no steps"),
        (lambda at: halve(at / "rendered.npz"), "rendered.npz: it is not a whole .npz file"),
        (lambda at: halve(at / "metadata.json"), "metadata.json: it is not JSON"),
        (lambda at: halve(at / "recording.mp4"), "recording.mp4: it is not a whole MP4 video"),
        (lambda at: (at / "metadata.json").unlink(), "it has no metadata.json"),
        (lambda at: write_video(at / "recording.mp4", 13), "13 frames, and its metadata.json says 14"),
        (lambda at: write_video(at / "recording.mp4", 14, side=32), "it is 32x32, not 64x64"),
    ],
)
def test_a_damaged_trajectory_is_named_and_the_rest_are_imported(
    source, imported, out, capsys, damage, cause
):
    damage(folder := write(source, name="v3_a_1-2"))
    write(source)
    with pytest.raises(UserError, match="1 of the trajectories"):
        imported()
    said = capsys.readouterr().out
    assert cause in said
    assert str(folder) in said
    assert [episode.metadata["name"] for episode in demos.open(out)] == [NAME]
    assert not (folder / "sprung").exists()


def test_a_source_that_cannot_be_read_leaves_nothing(source, imported, out, tmp_path):
    source.mkdir()
    with pytest.raises(UserError, match="holds no MineRL trajectory"):
        imported()
    write(source)
    for kind in ("gztar", "zip"):
        halve(packed := Path(shutil.make_archive(tmp_path / "packed", kind, source)))
        with pytest.raises(UserError, match=f"{packed.name}: it is not a whole tar or zip file"):
            imported(source=packed)
    (source / "VERSION").write_text("5\n")
    with pytest.raises(UserError, match="VERSION: data version 5 cannot be imported"):
        imported()
    assert not out.exists()


def test_a_kill_loses_no_finished_episode(source, imported, out):
    first = write(source, name="v3_a00_1-2", arrays=moves(steps=300))
    for number in range(1, 12):
        shutil.copytree(first, first.with_name(f"v3_a{number:02}_1-2"))
    arguments = [sys.executable, "-m", "orebench.cli", "demos", "import-minerl", source, "--out", out]
    with subprocess.Popen(arguments) as process:
        while not any(out.glob("*.ore")) and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    survivors = demos.open(out).checksums
    assert len(survivors) > 1
    dataset = imported()
    assert dataset.checksums[: len(survivors)] == survivors
    assert [episode.metadata["name"] for episode in dataset] == [f"v3_a{n:02}_1-2" for n in range(12)]


def world_of(out, variant=None, key=7):
    settings = TaskSettings(env="orebench/Treechop-v0", demos={"path": out.name})
    return World(settings, out.parent, variant, Obfuscation(key))


def test_a_round_encodes_plain_data_as_the_key_option_does(source, imported, out, tmp_path):
    write(source)
    imported()
    record(world_of(out), tmp_path / "copy", secret=PRACTICE, name="env", activity="", watcher=ignore)
    with pytest.raises(UserError, match=r"has no seed.*randomize = false"):
        check_matching(world_of(out, variant=3), out.name)
    shutil.rmtree(out)
    (direct,), (copied,) = imported("--key", 7), demos.open(tmp_path / "copy")
    assert len(open_matching(world_of(out), out.name)) == 1
    np.testing.assert_array_equal(direct.actions["vector"], copied.actions["vector"])
    np.testing.assert_array_equal(direct.observations["pov"], copied.observations["pov"])
    decoded = orebench.obfuscate(gymnasium.make("orebench/Treechop-v0"), key=7).decode_action(copied.actions)
    np.testing.assert_array_equal(decoded["jump"], moves()["action$jump"])


def test_a_round_says_why_it_refuses_vector_data_and_data_without_frames(source, imported, out):
    vectors = np.zeros((STEPS + 1, 64))
    arrays = {"reward": np.ones(STEPS), "observation$vector": vectors, "action$vector": vectors[1:]}
    write(source, "MineRLTreechopVectorObf-v0", arrays=arrays)
    with pytest.raises(UserError, match="--key cannot apply"):
        imported("--key", 7)
    imported()
    with pytest.raises(UserError, match="under MineRL's own key"):
        open_matching(world_of(out, key=orebench.PUBLIC_KEY), out.name)
    shutil.rmtree(out)
    imported("--no-video", source=write(source))
    with pytest.raises(UserError, match="imported with --no-video"):
        open_matching(world_of(out), out.name)


@pytest.fixture
def real():
    if not (folder := os.environ.get("OREBENCH_REAL_DATA")):
        pytest.skip("OREBENCH_REAL_DATA does not name a folder with MineRL's trajectories and clips")
    return Path(folder)


def test_real_trajectories_keep_their_steps_rewards_and_vectors(command, real, out):
    command("import-minerl", real / "minerl-v0", "--out", out, "--no-video")
    found = []
    for dataset in map(demos.open, out.iterdir()):
        for episode in dataset:
            given = np.load(real / "minerl-v0" / dataset.env / episode.metadata["name"] / "rendered.npz")
            assert episode.observations["vector"].tobytes() == given["observation$vector"].tobytes()
            assert episode.actions["vector"].tobytes() == given["action$vector"].tobytes()
            np.testing.assert_array_equal(episode.rewards, given["reward"])
            found.append((len(episode), episode.rewards.sum(), episode.terminated))
    assert sorted(found) == [(1746, 64, True), (1792, 100, True), (1840, 64, True)]


@pytest.mark.parametrize("clip", ["treechop1.mp4", "navigate1.mp4"])
def test_real_clips_decode_and_align(real, source, imported, clip):
    with av.open(real / "clips" / clip) as container:
        frames = list(container.decode(video=0))
    steps = len(frames) - 27
    folder = write(source, arrays=moves(steps=steps), video=False, true_video_frame_count=len(frames))
    shutil.copy(real / "clips" / clip, folder / "recording.mp4")
    dataset = imported()
    (pov,) = Layout(dataset.observation_space).flatten(dataset[0].observations)
    for step, frame in [(0, 26), (steps - 2, -3), (steps - 1, -2), (steps, -2)]:
        np.testing.assert_array_equal(pov[step], frames[frame].to_ndarray(format="rgb24"))
