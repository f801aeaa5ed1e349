"""The page in headless Chromium, played with real key and mouse events under a clock that the test moves."""

import time

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict

from orebench import demos

HELD = {
    "attack": "KeyF",
    "forward": "KeyW",
    "left": "KeyA",
    "back": "KeyS",
    "right": "KeyD",
    "jump": "Space",
    "sneak": "ShiftLeft",
    "sprint": "KeyR",
}
COMMANDS = {"craft": "c", "nearbyCraft": "v", "nearbySmelt": "b", "equip": "e", "place": "q"}
PIXELS = "canvas => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]"


class Tab:
    def __init__(self, page):
        self.page, self.keyboard, self.mouse = page, page.keyboard, page.mouse
        self.wait_until("paused")

    def wait_until(self, mode):
        self.page.locator(f"body[data-mode={mode}]").wait_for()

    def text(self, name):
        return self.page.inner_text(f"#{name}")

    def step_by(self, cause):
        """Do something, and wait until the page shows exactly one more step."""
        left = int(self.text("left").replace(",", ""))
        cause()
        self.page.locator(f"#left:text-is('{left - 1:,}')").wait_for()

    def play(self):
        """The first step follows at once, with nothing pressed."""
        self.step_by(lambda: self.page.click("#resume"))

    def tick(self, count=1):
        for _ in range(count):
            self.step_by(lambda: self.page.clock.run_for(50))

    def click_after_end(self, name):
        self.wait_until("ended")
        self.page.clock.run_for(500)
        self.page.click(f"#{name}")

    def picture(self, name):
        values = np.array(self.page.eval_on_selector(f"#{name}", PIXELS), np.uint8).reshape(-1, 4)
        side = round(len(values) ** 0.5)
        return values[:, :3].reshape(side, side, 3)


@pytest.fixture
def open_tab(browser):
    context, errors, addresses, requested = browser.new_context(), [], [], []
    context.set_default_timeout(120_000)
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("request", lambda request: requested.append(request.url))
    context.clock.install(time=0)
    context.clock.pause_at(3600)

    def open_tab(url):
        addresses.append(url)
        page = context.new_page()
        page.goto(url)
        return Tab(page)

    yield open_tab
    context.close()
    assert not errors
    assert all(url.startswith(tuple(addresses)) for url in requested)


def steps_with(episode, name):
    return np.flatnonzero(episode.actions[name]).tolist()


def test_keys_and_mouse_are_recorded_tick_for_tick_and_replay(host, open_tab, replayed):
    hosted = host("ObtainDiamond", variant=3)
    tab = open_tab(hosted.url)
    assert tab.text("world") == f"Seed {2**64 - 1}, variant 3"
    assert tab.page.is_visible("#shuffled")
    tab.play()
    for code in HELD.values():  # Each tap is over before its tick.
        tab.keyboard.press(code)
        tab.tick()
    tab.keyboard.down("KeyW")
    tab.mouse.down()
    tab.tick(3)
    tab.keyboard.up("KeyW")
    tab.mouse.up()
    tab.keyboard.press("Space")
    tab.keyboard.press("Space")
    tab.tick(4)
    tab.keyboard.press("ArrowLeft")
    tab.tick()
    shown = tab.picture("pov"), tab.picture("view")
    hosted.stop()

    [episode] = replayed()
    expected = {name: [step] for step, name in enumerate(HELD, 1)}
    expected["forward"] += [9, 10, 11]
    expected["attack"] += [9, 10, 11]
    expected["jump"] += [12, 14]
    assert {name: steps_with(episode, name) for name in HELD} == expected
    assert episode.actions["camera"][16].tolist() == [0, -5]
    assert episode.truncated
    np.testing.assert_array_equal(shown[0], episode.observations["pov"][-1])
    assert shown[1].shape == (96, 96, 3)
    tab.wait_until("closed")


def test_the_mouse_turns_the_camera_at_the_chosen_speed(host, open_tab, replayed):
    hosted = host("Treechop")
    tab = open_tab(hosted.url)
    tab.page.fill("#speed", "0.5")
    tab.play()
    tab.mouse.move(300, 300)
    tab.tick(2)
    tab.mouse.move(340, 280, steps=4)
    tab.tick()
    tab.mouse.move(740, 280)  # More than one action can hold.
    tab.tick(3)
    hosted.stop()
    assert replayed()[0].actions["camera"][3:].tolist() == [[-10, 20], [0, 180], [0, 20], [0, 0]]


def test_every_choice_has_keys_and_a_button(host, open_tab, replayed):
    hosted = host("ObtainDiamond")
    tab = open_tab(hosted.url)
    space = gymnasium.make("orebench/ObtainDiamond-v0").action_space
    choices = [(command, number) for command in COMMANDS for number in range(1, space[command].n)]
    for command, number in choices:
        button = f"[data-command={command}] [data-choice={space[command].names[number]}]"
        tab.step_by(lambda button=button: tab.page.click(button))
    assert "had no effect" in tab.text("news")
    tab.play()
    for command, number in choices:  # All within one tick, so they queue.
        tab.keyboard.press(COMMANDS[command])
        tab.keyboard.press(str(number))
    tab.mouse.down(button="right")
    tab.tick(len(choices) + 1)
    hosted.stop()

    [episode] = replayed()
    made = [
        (c, episode.actions[c][t]) for t in range(len(episode)) for c in COMMANDS if episode.actions[c][t]
    ]
    assert made == [*choices, *choices, choices[-1]]


def test_keys_go_by_position_and_their_labels_follow_the_layout(host, open_tab, replayed):
    hosted = host("ObtainDiamond")
    tab = open_tab(hosted.url)
    tab.play()
    keyboard = tab.page.context.new_cdp_session(tab.page)
    for code, letter in [("KeyW", "z"), ("KeyQ", "a"), ("Digit2", "é")]:  # AZERTY
        for kind in ("keyDown", "keyUp"):
            keyboard.send("Input.dispatchKeyEvent", {"type": kind, "code": code, "key": letter})
    tab.tick()
    assert tab.page.text_content("#keys [data-code=KeyW]") == "Z"
    hosted.stop()
    actions = replayed()[0].actions
    assert (actions["forward"][1], actions["left"][1], actions["place"][1]) == (1, 0, 2)


@pytest.mark.parametrize("cause", ["key", "pointer", "hidden"])
def test_a_pause_stops_the_world_and_releases_the_keys(host, open_tab, replayed, cause):
    hosted = host("Treechop")
    tab = open_tab(hosted.url)
    tab.play()
    tab.keyboard.down("KeyW")
    tab.tick()
    if cause == "key":
        tab.keyboard.press("KeyP")
    elif cause == "pointer":
        tab.page.evaluate("document.exitPointerLock()")
    else:  # A headless tab is never really hidden.
        tab.page.evaluate("""
            Object.defineProperty(document, "hidden", { value: true });
            document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
        """)
    tab.wait_until("paused")
    tab.keyboard.up("KeyW")
    tab.page.clock.run_for(5000)
    tab.play()
    tab.tick()
    hosted.stop()
    assert replayed()[0].actions["forward"].tolist() == [0, 1, 0, 0]


def test_episodes_follow_each_other_until_quit(host, open_tab, replayed):
    hosted = host("Treechop", "max_episode_steps=3")
    tab = open_tab(hosted.url)
    assert not any(map(tab.page.is_visible, ["#commands", "#hotbar", "#compass", "#inventory"]))
    tab.play()
    tab.tick(2)
    tab.wait_until("ended")
    assert tab.text("headline") == "Out of time"
    assert "Saved as episode 0" in tab.text("detail")
    tab.click_after_end("next")
    tab.wait_until("paused")
    tab.page.click("#stop")  # This world was only looked at.
    tab.click_after_end("next")
    tab.wait_until("paused")
    tab.play()
    tab.keyboard.press("Escape")
    tab.page.click("#quit")
    hosted.wait()
    tab.wait_until("closed")
    assert (tab.text("headline"), hosted.failure) == ("Goodbye", None)
    episodes = [(e.index, e.metadata["seed"], len(e), e.truncated) for e in replayed()]
    assert episodes == [(0, 2**64 - 1, 3, True), (1, 1, 1, True)]


def test_a_new_tab_takes_over_and_closing_it_saves_the_episode(host, open_tab, replayed, folder):
    hosted = host("Treechop", seed=5)
    first = open_tab(hosted.url)
    first.play()
    second = open_tab(hosted.url)
    first.wait_until("closed")
    second.play()
    second.tick()
    second.page.close()
    while not demos.open(folder):
        time.sleep(0.02)
    assert [(len(episode), episode.truncated) for episode in replayed()] == [(3, True)]
    assert open_tab(hosted.url).text("world") == "Seed 6"


class Eventful(gymnasium.Wrapper):
    """Reports all that a task can, and ends in death at its second step, whatever the terrain."""

    def __init__(self, env):
        super().__init__(env)
        compass = Dict(angle=Box(-180, 180, (), np.float32))
        self.observation_space = Dict({**env.observation_space.spaces, "compass": compass})
        self.action_space = Dict(
            {k: v for k, v in env.action_space.items() if k == "place" or k not in COMMANDS}
        )

    def reset(self, **options):
        self.steps = 0
        return self.embellish(*self.env.reset(**options))

    def step(self, action):
        self.steps += 1
        observation, _, _, _, info = self.env.step(action)
        observation, info = self.embellish(observation, info)
        return observation, 1.5, self.steps == 2, False, info

    def embellish(self, observation, info):
        observation["compass"] = {"angle": np.float32(-40 * self.steps)}
        observation["inventory"]["iron_ore"] = np.int32(3 * self.steps)
        observation["equipped_items"]["mainhand"] = {"type": 7, "damage": 10, "maxDamage": 59}
        milestones = np.arange(len(info["milestones"])) < 2 * self.steps
        return observation, {
            "milestones": milestones,
            "health": 20 - 10.0 * self.steps,
            "food": 17,
            "air": 90,
        }


def test_the_page_shows_what_the_task_reports(host, open_tab, folder):
    tab = open_tab(host("ObtainDiamond", wrapper=Eventful).url)
    assert tab.page.locator("#commands section").count() == 1
    tab.play()
    assert [tab.text(name) for name in ("score", "bearing", "inventory", "hand")] == [
        "1.5",
        "40° left",
        "iron ore 3",
        "wooden axe, 50 uses left",
    ]
    assert tab.text("vitals").split() == ["Health", "10", "Food", "17", "Air", "90"]
    assert tab.page.locator("#milestones .reached").all_inner_texts() == ["log", "planks"]
    tab.tick()
    assert tab.text("headline") == "You died"
    [episode] = demos.open(folder)
    assert (episode.terminated, episode.rewards.tolist()) == (True, [1.5, 1.5])
