"""Takes the place of a template's run.py, which would hide a crash and know nothing of the referee."""

import importlib
import math
import multiprocessing.util
import os
import runpy
import shutil
import sys
import threading
from pathlib import Path

from orebench.kit.budget import BudgetExhausted
from orebench.kit.minerl import STAND_INS, data, events, log_once, path_with_stand_ins, shims, sources
from orebench.kit.minerl.templates import DATA_FOLDER, MODEL_FOLDER, template_of
from orebench.kit.task import Task
from orebench.kit.wire import Body

_INSTANCES = 5


class Launcher:
    """For one phase. `terms` is the briefing's part on MineRL."""

    def __init__(self, task: Task, code: Path, model_dir: Path, terms: Body, *, training: bool) -> None:
        template = template_of(code)
        assert template is not None
        self._task, self._code, self._model_dir, self._template = task, code, model_dir, template
        tasks = [task, *task.auxiliary] if training else [task]
        self._source = sources.RoundSource(tasks, terms["names"][: len(tasks)], terms["step_limits"])
        sources.announce(self._source, Path.home() / ".minerl-source")
        os.environ.update({name: str(value) for name, value in self._variables(terms, training).items()})
        sys.path.insert(0, str(STAND_INS))
        for folder in (MODEL_FOLDER, DATA_FOLDER, "shared", "performance"):
            (code / folder).mkdir(exist_ok=True)
        shims.install()

    def _variables(self, terms: Body, training: bool) -> dict[str, object]:
        task, samples = self._task, self._task.samples_left
        instances = min(_INSTANCES, terms["envs"])
        # Entries count only steps, and save when they have made that many. Here resets cost samples too.
        for_resets = instances + math.ceil(samples * max(0.01, 2 / terms["step_limits"][0]))
        return {
            "PYTHONPATH": path_with_stand_ins(),
            "MINERL_GYM_ENV": self._source.ids[0],
            "MINERL_DATA_ROOT": f"{DATA_FOLDER}/",
            "MINERL_TRAINING_MAX_STEPS": max(samples - for_resets, 0),
            "MINERL_TRAINING_MAX_INSTANCES": instances,
            "MINERL_TRAINING_TIMEOUT_MINUTES": max(int((task.seconds_left + 1) // 60), 1),
            "MINERL_MAX_EVALUATION_EPISODES": terms["episodes"],
            "EPISODES_EVALUATION_THREAD_COUNT": min(
                task.cores, task.eval_batch, terms["episodes"], instances
            ),
            "EVALUATION_STAGE": "training" if training else "testing",
            "EXITED_SIGNAL_PATH": "shared/exited",
        }

    def train(self) -> None:
        root, ids, had_samples = self._code / DATA_FOLDER, self._source.ids, self._task.samples_left > 0
        for env_id in ids:
            data.lay_out(root, env_id)
        for name in sources.USUAL_DATA:
            env_id = sources.id_of(name, obfuscated=self._source.obfuscated)
            if env_id not in ids:
                (root / env_id).symlink_to(ids[self._source.substitute(env_id)])
        try:
            self._run(self._template.training, "training")
        except Exception as error:
            # A worker that runs out of samples shows in its parent as a broken pipe, or the like.
            if isinstance(error, BudgetExhausted) or not had_samples or self._task.samples_left:
                raise
            raise BudgetExhausted(f"No sample is left, and then came {error!r}.") from error

    def keep_model(self) -> None:
        _move_contents(self._code / MODEL_FOLDER, self._model_dir)
        if not any(self._model_dir.iterdir()):
            log_once(f"Training left nothing in {MODEL_FOLDER}/, and only that is kept for evaluation.")

    def evaluate(self) -> None:
        _move_contents(self._model_dir, self._code / MODEL_FOLDER)

        def note_crash(crash: threading.ExceptHookArgs) -> None:
            threading.__excepthook__(crash)
            if isinstance(crash.exc_value, Exception):
                events.failures.append(crash.exc_value)

        # The templates play on threads, and `main` returns as usual when they die.
        threading.excepthook = note_crash
        self._run(self._template.evaluation, "inference")

    def _run(self, name: str, phase: str) -> None:
        host, script = os.getpid(), self._code / f"{name}.py"
        sys.argv = [script.name]
        try:
            if (self._code / "aicrowd_helper.py").is_file():
                # Without it, register_progress raises.
                getattr(importlib.import_module("aicrowd_helper"), f"{phase}_start")()
            if main := getattr(importlib.import_module(name), "main", None):
                main()
            elif b"__main__" in script.read_bytes():
                runpy.run_module(name, run_name="__main__", alter_sys=True)
        except SystemExit as ending:
            if ending.code or os.getpid() != host:
                raise
            if isinstance(ending.__context__, Exception):
                raise ending.__context__ from None
        # As at the end of a script, this waits for the workers that `main` started, and stops idle pools.
        threading._shutdown()  # type: ignore[attr-defined]
        multiprocessing.util._exit_function()  # type: ignore[attr-defined]
        if events.failures:
            raise events.failures[0]


def _move_contents(source: Path, target: Path) -> None:
    for path in list(source.iterdir()) if source.is_dir() else ():
        if path.is_dir() and not path.is_symlink() and (target / path.name).is_dir():
            _move_contents(path, target / path.name)
        else:
            shutil.move(path, target / path.name)
