"""Judging several entries at once, each in a process of its own, so that their simulators share no GIL."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NamedTuple

from orebench.referee.entry import Entry
from orebench.referee.errors import RefereeError, logging_faults
from orebench.referee.judge import judge
from orebench.referee.progress import Update, Watcher
from orebench.referee.results import Result
from orebench.referee.sandbox.base import Sandbox
from orebench.referee.stage import Stage

type Outcome = Result | RefereeError


class Case(NamedTuple):
    entry: Entry
    folder: Path
    sandbox: Sandbox


def _attempt(stage: Stage, case: Case, slot: int, watcher: Watcher) -> Outcome:
    try:
        with logging_faults(case.folder):
            return judge(stage, *case, slot=slot, watcher=watcher)
    except RefereeError as error:
        return error


def _work(stage: Stage, case: Case, slot: int, parent: Connection) -> None:
    def stop_with_parent() -> None:
        with suppress(EOFError, OSError):
            parent.recv()
        os.kill(os.getpid(), signal.SIGTERM)

    # Leaving by an exception removes the workspace. Ctrl-C is the parent's to act on.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=stop_with_parent, daemon=True).start()
    parent.send(_attempt(stage, case, slot, parent.send))


def judge_all(
    stage: Stage, cases: Sequence[Case], jobs: int, watcher: Watcher
) -> Generator[tuple[Entry, Outcome]]:
    """Each entry's outcome, as it comes."""
    if jobs == 1:
        for case in cases:
            yield case.entry, _attempt(stage, case, 0, watcher)
        return
    context, waiting = multiprocessing.get_context("spawn"), list(cases)
    running: dict[Connection, tuple[Entry, int, BaseProcess]] = {}
    try:
        while waiting or running:
            for slot in sorted(set(range(jobs)) - {slot for _, slot, _ in running.values()})[: len(waiting)]:
                case, (ours, theirs) = waiting.pop(0), context.Pipe()
                process = context.Process(target=_work, args=(stage, case, slot, theirs))
                process.start()
                theirs.close()
                running[ours] = case.entry, slot, process
            for connection in wait(list(running)):
                assert isinstance(connection, Connection)
                try:
                    message = connection.recv()
                except EOFError, ConnectionError:
                    message = RefereeError("The process that judged it died.")
                if isinstance(message, Update):
                    watcher(message)
                    continue
                entry, _, worker = running.pop(connection)
                worker.join()
                connection.close()
                yield entry, message
    finally:
        for _, _, worker in running.values():
            worker.terminate()
        for _, _, worker in running.values():
            worker.join()
