"""Entries that keep the contracts of MineRL's two submission templates."""

import json
import textwrap

HELPER = """
import crowdai_api

events, phase = crowdai_api.events.CrowdAIEvents(), None

def tell(message, **payload):
    events.register_event(event_type=events.CROWDAI_EVENT_INFO, message=message, payload=payload)

def training_start():
    global phase
    phase = "training"

def inference_start():
    global phase
    phase = "inference"

def training_error():
    tell("training_error")

def register_progress(share):
    assert phase
    tell("register_progress", training_progress=share)
"""

PRELUDE = """
import json, multiprocessing, os, sys, threading, time
import aicrowd_helper, gym, minerl
import numpy as np

ENV = os.environ["MINERL_GYM_ENV"]
EPISODES = int(os.environ["MINERL_MAX_EVALUATION_EPISODES"])

def note(**facts):
    with open({notes!r}, "a") as file:
        file.write(json.dumps(facts, default=lambda value: value.tolist()) + "\\n")

def act(obs):
    return {{"key": obs["cue"]}}

def play(env):
    obs, done = env.reset(), False
    while not done:
        obs, _, done, _ = env.step(act(obs))
"""

AGENT = """
class EpisodeDone(Exception):
    pass

class Episode(gym.Env):
    def __init__(self, env):
        self.env, self.action_space = env, env.action_space

    def reset(self):
        return self.env.reset()

    def step(self, action):
        outcome = self.env.step(action)
        if outcome[2]:
            raise EpisodeDone
        return outcome

class Agent:
    def load_agent(self):
        pass

    def run_agent_on_episode(self, episode):
        play(episode)
"""

FRAMEWORK = """
def main():
    agent = Agent()
    agent.load_agent()

    def evaluate(env, count):
        for _ in range(count):
            try:
                agent.run_agent_on_episode(Episode(env))
            except EpisodeDone:
                print("episode done")

    counts = EPISODES // 2, EPISODES - EPISODES // 2
    threads = [threading.Thread(target=evaluate, args=(gym.make(ENV), count)) for count in counts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
"""


def write(folder, *, train="", test="", year=2020, tags="RL", files=None):
    """`train` and `test` replace the parts that they define of a perfect player of the plain toy world."""
    prelude = PRELUDE.format(notes=str(folder.with_suffix(".notes")))
    training, test = prelude + "def main(): pass\n" + textwrap.dedent(train), textwrap.dedent(test)
    scripts = {"train.py": training, "test.py": prelude + AGENT + FRAMEWORK + test}
    if year == 2021:
        scripts = {
            "train_submission_code.py": training,
            "test_submission_code.py": prelude + AGENT + test,
            "test_framework.py": "from test_submission_code import *\n" + FRAMEWORK,
        }
    manifest = json.dumps({"authors": ["A. Miner"], "tags": tags, "gpu": True, "license": "MIT"})
    for name, text in (
        scripts | {"aicrowd.json": manifest, "aicrowd_helper.py": HELPER} | (files or {})
    ).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder
