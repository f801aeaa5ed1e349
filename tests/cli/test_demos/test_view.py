"""The viewer's page, in headless Chromium."""

import signal
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import ExitStack

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete

from orebench.cli.viewing.server import Viewer

PIXELS = "canvas => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]"


@pytest.fixture
def watch(browser):
    with ExitStack() as stack:

        def watch(dataset):
            server = stack.enter_context(Viewer(dataset, 0))
            thread = threading.Thread(target=server.serve)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            page = stack.enter_context(browser.new_page())
            page.on("pageerror", errors.append)
            page.goto(server.url)
            reach(page, 0)
            return page

        errors = []
        yield watch
    assert not errors


def reach(page, step):
    page.locator(f"#step:text-is('{step:,}')").wait_for()


def picture(page, height, width):
    return np.reshape(page.eval_on_selector("#pictures canvas", PIXELS), (height, width, 4))[..., :3]


def test_an_episode_plays_beside_its_actions_inventory_and_rewards(watch, sampled):
    rewards = np.zeros(141)
    rewards[[3, 130]] = 1, 16
    dataset = sampled("orebench/ObtainDiamond-v0", rewards, by="<b>me</b>")
    page, (episode,) = watch(dataset), dataset
    assert "by <b>me</b>" in page.inner_text("#about")
    assert f"seed {2**64 - 1}" in page.inner_text("#notes")
    page.click("#later")
    page.keyboard.press("Shift+ArrowRight")
    reach(page, 130)
    assert (page.inner_text("#reward"), page.inner_text("#score")) == ("16", "1")
    np.testing.assert_array_equal(picture(page, 64, 64), episode.observations["pov"][130])
    assert f"log {episode.observations['inventory']['log'][130]}" in page.inner_text("#inventory")
    active = [
        f"{key} {space.names[value].replace('_', ' ')}" if hasattr(space, "names") else key
        for key, space in dataset.action_space.items()
        if key != "camera" and (value := episode.actions[key][130])
    ]
    assert page.locator("#action .on").all_inner_texts() == active
    page.keyboard.press("Space")
    reach(page, 141)
    assert [page.inner_text(each) for each in ("#action", "#score", "#toggle")] == [
        "terminated",
        "17",
        "Play",
    ]
    page.fill("#seek", "64")
    page.keyboard.press("ArrowLeft")
    reach(page, 63)
    np.testing.assert_array_equal(picture(page, 64, 64), episode.observations["pov"][63])


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (Box(0, 1, (3, 3, 3), np.uint8), lambda planes: np.moveaxis(planes, 0, 2) * 255),
        (Box(0, 255, (4, 21, 16), np.uint8), lambda stack: np.dstack([stack[-1]] * 3)),
    ],
    ids=["planes", "stack"],
)
def test_other_domains_have_pictures_and_vectors_have_bars(watch, sampled, space, expected):
    dataset = sampled((space, Dict(vector=Box(-1, 1, (64,)))), [1])
    page = watch(dataset)
    np.testing.assert_array_equal(picture(page, *space.shape[1:]), expected(dataset[0].observations[0]))
    bars = np.reshape(page.eval_on_selector("#action canvas", PIXELS), (128, 64, 8, 4))[:, :, 0, 3] / 255
    heights = (bars[:64].sum(0) - bars[64:].sum(0)) / 64
    np.testing.assert_allclose(heights, dataset[0].actions["vector"][0], atol=0.02)


def test_many_episodes_are_paged_and_sorted_and_a_damaged_one_is_named(watch, sampled):
    dataset = sampled((Box(0, 1, (2,)), Discrete(2)), *[[number % 104] for number in range(105)])
    page, rows = watch(dataset), "#episodes button"
    page.locator(rows).nth(99).wait_for()
    page.select_option("#order", "best")
    page.click(f"{rows}:first-child[data-position='103']")
    page.locator("#episode:text-is('Episode 103')").wait_for()
    page.fill("#page", "2")
    page.keyboard.press("Enter")
    page.locator(f"{rows}:last-child[data-position='104']").wait_for()
    assert page.locator(rows).count() == 5
    (file := sorted(dataset.path.glob("*.ore"))[104]).write_bytes(bytes(file.stat().st_size))
    page.click(f"{rows}:last-child")
    page.locator(f"#fault:has-text('{file.name}')").wait_for()


def test_the_command_serves_only_its_own_address_until_it_is_stopped(sampled):
    dataset = sampled("CartPole-v1", [1])
    arguments = [sys.executable, "-m", "orebench.cli", "demos", "view", dataset.path, "--no-browser"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert b"CartPole-v1" in opener.open(f"{url}dataset").read()
            for address, status in [(f"{url.rsplit('/', 2)[0]}/dataset", 403), (f"{url}episode/1", 404)]:
                with pytest.raises(urllib.error.HTTPError, match=str(status)):
                    opener.open(address)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
