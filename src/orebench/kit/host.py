"""The program that hosts an entry for one phase: `python -m orebench.kit.host BRIEFING`."""

import importlib
import inspect
import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from orebench.demos import spaces
from orebench.kit.actions import ActionError, ActionPort
from orebench.kit.budget import BudgetExhausted, time_limit
from orebench.kit.client import RemoteReferee, receive_memory, request, tell
from orebench.kit.shared import Buffers
from orebench.kit.task import Policy, Task
from orebench.kit.wire import Body, Channel, Kind


def _task(briefing: Body, deadline: float) -> Task:
    main, *auxiliary = (
        Task(
            observation_space=spaces.restore(task["observation_space"]),
            action_space=spaces.restore(task["action_space"]),
            **briefing["resources"],
            _referee=RemoteReferee(briefing["address"]),
            _index=index,
            _deadline=deadline,
            _demos_path=Path(task["demos"]) if briefing["phase"] == "train" else None,
        )
        for index, task in enumerate(briefing["tasks"])
    )
    main.auxiliary = auxiliary
    return main


def _entry_point(name: str) -> Callable[[Task, Path], Any]:
    # By name, not by path, so that spawned children can import it too.
    function: Callable[[Task, Path], Any] | None = getattr(importlib.import_module("entry"), name, None)
    if function is None:
        raise AttributeError(f"entry.py has no function {name}(task, model_dir).")
    try:
        inspect.signature(function).bind("task", "model_dir")
    except TypeError as error:
        raise TypeError(f"{name} in entry.py must take (task, model_dir): {error}.") from None
    return function


@contextmanager
def _until_the_budget_ends(task: Task, *, timed: bool) -> Iterator[None]:
    try:
        with time_limit(task.seconds_left) if timed else nullcontext():
            yield
    except* BudgetExhausted as ending:
        print(f"Training stopped at its budget: {ending.exceptions[0]}", file=sys.stderr)


def _host_minerl(task: Task, model_dir: Path, briefing: Body) -> None:
    from orebench.kit.minerl.launcher import Launcher  # Other entries start sooner without it.

    training = briefing["phase"] == "train"
    launcher = Launcher(task, Path(briefing["code"]), model_dir, briefing["minerl"], training=training)
    if training:
        with _until_the_budget_ends(task, timed=briefing["timed"]):
            launcher.train()
        launcher.keep_model()
    else:
        launcher.evaluate()


def _play(task: Task, policy: Policy, channel: Channel) -> None:
    if not callable(policy):
        raise TypeError(f"load must return a policy(obs, reward, first), not {type(policy).__name__}.")
    rows = request(channel, Kind.PLAY)[1]["rows"]
    buffers = Buffers(task.observation_space, task.action_space, rows, lambda _: receive_memory(channel))
    port = ActionPort(buffers)
    # The referee ends this process when no episode is left.
    while channel.receive():
        actions = policy(buffers.read_observations(), buffers.rewards.copy(), buffers.first.astype(np.bool))
        port.write(actions, playing=buffers.chosen)
        channel.send(Kind.STEP)


def main(briefing_file: str) -> None:
    briefing = json.loads(Path(briefing_file).read_bytes())
    address, model_dir = briefing["address"], Path(briefing["model_dir"])
    # No code of the entry runs until the referee has answered, which starts the clock.
    seconds = tell(address, Kind.HELLO)["seconds"]
    task = _task(briefing, time.monotonic() + seconds)
    sys.path.insert(0, briefing["code"])
    host, outcome = os.getpid(), {}
    try:
        if briefing["minerl"]:
            _host_minerl(task, model_dir, briefing)
        elif briefing["phase"] == "train":
            with _until_the_budget_ends(task, timed=briefing["timed"]):
                train = _entry_point("train")
                _entry_point("load")  # Without it, all the training would be for nothing.
                train(task, model_dir)
        else:
            policy = _entry_point("load")(task, model_dir)
            # Never closed, so that the referee hears why a policy failed before it hears it hang up.
            channel = Channel.connect(address)
            _play(task, policy, channel)
    except BaseException as error:
        if os.getpid() != host:
            raise
        traceback.print_exc()
        outcome = {
            "error": f"{type(error).__name__}: {error}"[:1000],
            "bad_action": isinstance(error, ActionError),
        }
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    if os.getpid() == host:
        tell(address, Kind.FINISH, outcome)
    # Threads and children that the entry left running do not get to hold things up.
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
