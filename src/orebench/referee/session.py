"""One life of an entry's process, from the briefing to its end, whoever brings that about."""

import json
import math
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from orebench.demos.spaces import describe
from orebench.kit.meter import Meter
from orebench.kit.shared import create_memory, map_memory
from orebench.kit.wire import Body, Channel, Kind, WireError
from orebench.referee.competition import Round
from orebench.referee.entry import Entry
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.machine import Share
from orebench.referee.minerl_layout import minerl_terms
from orebench.referee.progress import Watcher
from orebench.referee.sandbox.base import Launch, Sandbox
from orebench.referee.sandbox.selfcheck import starts_python
from orebench.referee.server import Handler, Server
from orebench.referee.stage import Domain
from orebench.referee.workspace import Workspace

_SECONDS_TO_START = 120
_TICK_SECONDS = 0.05
_SPARE_CONNECTIONS = 64
_METRICS_BYTES = 16 * 1024 * 1024
_FULL_DISK_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Job:
    """One entry on one domain. Its logs, metrics, model and recorded actions go into `folder`."""

    entry: Entry
    round: Round
    domain: Domain
    folder: Path
    share: Share
    watcher: Watcher
    sandbox: Sandbox
    debug: bool = False
    """In the foreground, and with no limit on time."""

    @property
    def largest_file(self) -> float:
        """Of the entry's code. In a retrained round, a larger one could only be a model trained elsewhere."""
        return self.domain.budget.file_size if self.round.retrain else math.inf

    def activity(self, doing: str) -> str:
        place = [self.domain.label] if len(self.round.domains) > 1 else []
        return ": ".join([self.round.name, self.entry.name, *place, doing])


class Session:
    """`seconds` is the time that the entry is told it has. It runs from when the process says hello."""

    def __init__(
        self, job: Job, phase: Literal["train", "eval"], workspace: Workspace, *, samples: int, seconds: float
    ) -> None:
        self._job, self._phase, self._workspace, self._seconds = job, phase, workspace, seconds
        self._display = create_memory(8)
        count = memoryview(map_memory(self._display)).cast("q")
        self.meter = Meter(samples, lambda left: count.__setitem__(0, left))
        self.ended = threading.Event()
        self.killed = threading.Event()
        self.error: Exception | None = None
        self.latest_metrics: Body = {}
        self.started_at = math.inf
        self._greeted = threading.Event()
        self._lock = threading.Lock()
        self._deadline: tuple[float, Exception | None] = (math.inf, None)

    def start(self, handlers: Mapping[Kind, Handler]) -> Self:
        ours = {
            Kind.HELLO: self._hello,
            Kind.STATUS: self._status,
            Kind.REPORT: self._report,
            Kind.FINISH: self._finish,
        }
        capacity = self._job.domain.budget.envs + _SPARE_CONNECTIONS
        self._server = Server(self._workspace.address, {**ours, **handlers}, capacity, self.end)
        self._workspace.briefing.write_text(json.dumps(self._briefing()))
        self.expect_by(time.monotonic() + _SECONDS_TO_START, self._no_start("It took too long."))
        log = None if self._job.debug else self._job.folder / f"{self._phase}.log"
        job, sandbox = self._job, self._job.sandbox
        arguments = ["-P", "-m", "orebench.kit.host", str(sandbox.inside(self._workspace).briefing)]
        try:
            self._process = sandbox.start(
                Launch(self._workspace, arguments, job.share, job.domain.budget, log)
            )
        except BaseException:
            self._server.close()
            raise
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()
        return self

    def _no_start(self, how: str) -> Exception:
        if self._job.sandbox.runs_entrys_code_first:
            return EntryError("It did not start with the packages that it asked for.", how)
        return RefereeError(f"The program that hosts entries did not start. {how}")

    def _early_end(self, how: str) -> Exception:
        job = self._job
        if job.sandbox.runs_entrys_code_first and not starts_python(
            job.sandbox, job.share, job.domain.budget
        ):
            return RefereeError(f"The sandbox did not start. {how}")
        return self._no_start(how)

    def _crash(self, reason: str, detail: str) -> Exception:
        """An entry that is within its own disk limit is not to blame for a full disk."""
        if shutil.disk_usage(tempfile.gettempdir()).free < _FULL_DISK_BYTES:
            return RefereeError(f"The disk of {tempfile.gettempdir()} is full. TMPDIR chooses another.")
        return EntryError(reason, detail)

    def _briefing(self) -> Body:
        job, workspace = self._job, self._job.sandbox.inside(self._workspace)
        return {
            "phase": self._phase,
            "timed": not job.debug,
            "address": workspace.address,
            "code": str(workspace.code),
            "model_dir": str(workspace.model),
            "minerl": minerl_terms(job.domain) if job.entry.is_minerl else None,
            "resources": {
                "seed": job.domain.training_secret.number("entry's seed", bits=32),
                "device": "cuda" if job.share.gpus else "cpu",
                "cores": len(job.share.cores),
                "memory": job.domain.budget.memory,
                "eval_batch": job.round.eval_batch,
            },
            "tasks": [
                {
                    "observation_space": describe(world.traits.codec.observation_space),
                    "action_space": describe(world.traits.codec.action_space),
                    "demos": str(workspace.demos(index)),
                }
                for index, world in enumerate(job.domain.worlds)
            ],
        }

    def wait_until_started(self) -> None:
        self._greeted.wait()

    def expect_by(self, moment: float, otherwise: Exception | None) -> None:
        """End the session with an error at `moment`, unless this is called again before then."""
        self._deadline = moment, otherwise

    def end(self, error: Exception | None) -> None:
        """The first cause counts."""
        with self._lock:
            if not self.ended.is_set():
                self.error = error
                self.ended.set()
        self._greeted.set()

    def _supervise(self) -> None:
        while not self.ended.wait(_TICK_SECONDS):
            try:
                now, (deadline, overdue) = time.monotonic(), self._deadline
                if now > deadline:
                    self.end(overdue)
                ending = self._process.ending()
                self._process.check_limits(now=bool(ending))
                if ending:
                    started = self.started_at < math.inf
                    self.end(self._crash("It crashed.", ending) if started else self._early_end(ending))
            except Exception as error:
                self.end(error)
        self._process.kill()
        self.killed.set()
        self._server.stop()

    def _hello(self, channel: Channel, _: Body) -> None:
        if self.started_at < math.inf:
            raise WireError("The clock is already running.")
        self.started_at = time.monotonic()
        self.expect_by(math.inf, None)
        self._greeted.set()
        channel.send(Kind.OK, {"seconds": self._seconds})

    def _status(self, channel: Channel, _: Body) -> None:
        channel.send(Kind.OK)
        channel.send_descriptor(self._display)

    def _report(self, channel: Channel, metrics: Body) -> None:
        if not all(
            value is None or (type(value) is float and math.isfinite(value)) for value in metrics.values()
        ):
            raise WireError("Metrics must be numbers.")
        self.latest_metrics = metrics
        seconds = round(time.monotonic() - self.started_at, 3)
        line = {"phase": self._phase, "seconds": seconds, "samples": self.meter.used, "metrics": metrics}
        with self._lock, (self._job.folder / "metrics.jsonl").open("a") as file:
            if file.tell() < _METRICS_BYTES:
                file.write(json.dumps(line) + "\n")
        channel.send(Kind.OK)

    def _finish(self, channel: Channel, outcome: Body) -> None:
        # An entry that hits a hard limit crashes, and the limit is the better reason.
        self._process.check_limits(now=True)
        detail = "".join(
            letter if letter.isprintable() else " " for letter in str(outcome.get("error"))[:1000]
        )
        reason = "It gave an action that cannot be played." if outcome.get("bad_action") else "It crashed."
        self.end(self._crash(reason, detail) if "error" in outcome else None)
        channel.send(Kind.OK)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end(None)
        self._supervisor.join()
        self._server.close()
        os.close(self._display)
