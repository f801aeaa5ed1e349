"""`orebench variant`, and the page that it writes."""

import base64
import io
import re
import stat
from pathlib import Path

import av
import gymnasium
import numpy as np
import pytest
from typer.testing import CliRunner

from orebench.cli import app
from orebench.referee.competition import Competition
from orebench.referee.errors import UserError
from orebench.referee.secret import Secret
from orebench.referee.stage import set_stage

SECRET = Secret(bytes(range(32)))
CUP = """
name = "Cup"

[[round]]
name = "warm-up"
retrain = false
episodes = 1
domain = [{ env = "orebench/Treechop-v0", options = { max_episode_steps = 2 } }]

[[round]]
name = "the final"
episodes = 1
domain = [{ env = "orebench/Navigate-v0", options = { max_episode_steps = 2, strengths = { dynamics = 0 } } }]
"""


def orebench(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def pictures(page):
    for data in re.findall(r'src="data:image/png;base64,([^"]+)"', page):
        with av.open(io.BytesIO(base64.b64decode(data))) as picture:
            yield next(picture.decode(video=0)).to_ndarray(format="rgb24")


def write_cup(folder):
    (folder / "cup.toml").write_text(CUP)
    (folder / "secret.txt").write_text(SECRET.value.hex())


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    write_cup(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_cup(folder)
    orebench(
        "run",
        folder / "cup.toml",
        "builtin:random",
        "--out",
        folder / "results",
        "--secret",
        folder / "secret.txt",
    )
    return folder / "results"


@pytest.fixture
def results(finished):
    return finished.copy(Path("results"))


@pytest.fixture
def secret_variant():
    competition = Competition.read(Path("cup.toml"))
    return set_stage(competition, competition.rounds[1], SECRET, Path()).domains[0].worlds[0].variant


def test_the_page_shows_a_tasks_variant_and_loads_nothing():
    said = orebench("variant", "obtaindiamond", "--variant", 7, "--strength", "actions=0.25")
    page = Path("variant.html").read_text(encoding="utf-8")
    envs = [
        gymnasium.make("orebench/ObtainDiamond-v0", render_mode="rgb_array", **options)
        for options in ({}, {"variant": 7, "strengths": {"actions": 0.25}})
    ]
    changes, shown = envs[1].unwrapped.changes(), list(pictures(page))
    for env, view in zip(envs, shown[:2], strict=True):
        env.reset(seed=0)
        np.testing.assert_array_equal(view, env.render())
    np.testing.assert_array_equal(shown[8:], [each for pair in changes.textures.values() for each in pair])
    assert all(f"<td>{after}</td>" in page for _, after in changes.actions.values())
    assert f"<td>{changes.dynamics['gravity'][1]:.3g}</td>" in page
    assert f"{len(changes.textures)} textures, {len(changes.actions)} controls" in said
    assert set(re.findall(r'(?:src|href)="(data:|#|[^"]*)', page)) == {"data:", "#"}
    assert "secret" not in page


def test_a_file_is_replaced_only_when_asked():
    Path("variant.html").write_text("mine")
    with pytest.raises(UserError, match=r"variant\.html already exists.*--force"):
        orebench("variant", "Treechop", "--variant", 0)
    assert Path("variant.html").read_text() == "mine"
    orebench("variant", "Treechop", "--variant", 0, "--option", "actions=discrete", "--force")
    assert "<code>turn_up</code>" in Path("variant.html").read_text(encoding="utf-8")


def test_a_hidden_rounds_variant_is_found_from_its_folder_or_its_file(results, secret_variant):
    said = orebench("variant", results, "--out", "a.html")
    said += orebench(
        "variant", "cup.toml", "--secret", "secret.txt", "--round", "the final", "--out", "b.html"
    )
    page = Path("a.html").read_text(encoding="utf-8")
    assert page == Path("b.html").read_text(encoding="utf-8")
    assert f"<code>{secret_variant}</code>" in page
    assert "Do not publish" in page
    assert "0 numbers of the dynamics" in said
    assert str(secret_variant) not in said
    assert stat.S_IMODE(Path("a.html").stat().st_mode) == 0o600


def test_only_the_organisers_report_links_to_the_page(results, secret_variant):
    link = 'href="rounds/the%20final/variant.html"'
    assert link in (results / "private/index.html").read_text(encoding="utf-8")
    assert [page.parent.name for page in results.rglob("variant.html")] == ["the final"]
    assert str(secret_variant) in (results / "private/rounds/the final/variant.html").read_text("utf-8")
    for file in filter(Path.is_file, (results / "public").rglob("*")):
        assert not re.search(rb"variant[._](html|page)|%d" % secret_variant, file.read_bytes())


def test_a_hidden_variant_stays_out_of_the_public_folder_until_the_release(results):
    Path("site").symlink_to(results / "public")
    for source in ([results], ["cup.toml", "--secret", "secret.txt"]):
        for out in ("results/public/v.html", "results/private/../public/new/v.html", "site/v.html"):
            with pytest.raises(UserError, match='gets published, and round "the final" is hidden'):
                orebench("variant", *source, "--out", out, "--force")
    assert not list(results.rglob("v.html"))
    orebench("release", results)
    orebench("variant", results, "--out", "site/v.html")
    assert "Do not publish" not in (results / "public/v.html").read_text(encoding="utf-8")


def test_an_open_round_needs_no_secret():
    Path("cup.toml").write_text(CUP.replace("retrain = false", "retrain = false\nvariant = 12"))
    assert "private" not in orebench("variant", "cup.toml")
    assert "<code>12</code>" in Path("variant.html").read_text(encoding="utf-8")


def test_only_voxel_tasks_have_a_page():
    Path("cup.toml").write_text(CUP.replace("orebench/Navigate-v0", "CartPole-v1"))
    with pytest.raises(UserError, match='"the final" plays "CartPole-v1", and only the voxel tasks'):
        orebench("variant", "cup.toml", "--secret", "secret.txt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Treechop", "Say which variant"),
        ("Treechopp --variant 1", 'no voxel task "Treechopp".*Treechop'),
        ("TreechopVectorObf --variant 1", "has the variants of Treechop"),
        ("Treechop --variant 1 --strength 0.5", "--strength takes NAME=VALUE"),
        ("Treechop --variant 1 --strength textures=2", "strength of textures must be a number from 0 to 1"),
        ("Treechop --variant 1 --strength colours=1", "no 'colours'"),
        ("Treechop --variant 1 --option variant=2", "Use --variant"),
        ("Treechop --variant 1 --option speed=2", "'speed'"),
        ("Treechop --variant 1 --round final", "--round goes with a round"),
        ("Treechop --variant 1 --out . --force", "is a folder"),
        ("cup.toml", "Give --secret FILE"),
        ("cup.toml --variant 1", "--variant goes with a task"),
        ("cup.toml --strength textures=0", "--strength goes with a task"),
        ("cup.toml --round warm-up", "plays the unchanged world"),
        ("cup.toml --round final", 'no round "final".*the final'),
        ("missing.toml", "missing.toml"),
        (". --secret secret.txt", "--secret goes with a competition file"),
        (".", "holds no results"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, message):
    with pytest.raises(UserError, match=message):
        orebench("variant", *arguments.split())
    assert not list(Path().rglob("*.html"))
