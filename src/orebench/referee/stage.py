"""A round made ready to play: its domains, with their variants, keys and seeds derived from a secret."""

import fcntl
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import orebench
from orebench.referee.competition import Competition, Round
from orebench.referee.entry import domain_folder
from orebench.referee.errors import UserError
from orebench.referee.machine import available_gpus
from orebench.referee.progress import Update, Watcher
from orebench.referee.recording import check_source, record
from orebench.referee.results import RoundRecord
from orebench.referee.secret import PRACTICE, Secret
from orebench.referee.world import World


@dataclass(frozen=True)
class Domain:
    worlds: list[World]
    """The task itself, then its auxiliary tasks."""
    demos: list[Path]
    training_secret: Secret
    evaluation_secret: Secret
    undisclosed: bool


@dataclass(frozen=True)
class Stage:
    round: Round
    domains: list[Domain]
    place: str
    """Where the round is described, for messages."""

    def record_demonstrations(self, watcher: Watcher) -> None:
        """Make those that are not there yet."""
        for domain in self.domains:
            for index, (world, folder) in enumerate(zip(domain.worlds, domain.demos, strict=True)):
                with _locked(folder), _blaming(self, world):
                    if folder.exists():
                        continue
                    record(
                        world,
                        folder,
                        secret=domain.training_secret.derive("demonstrations", index),
                        name="undisclosed" if domain.undisclosed else world.settings.env,
                        activity=f"{self.round.name}: demonstrations of {world.settings.env}",
                        watcher=watcher,
                    )


def variant_of(round_: Round | RoundRecord, master: Secret, domain: int) -> int | None:
    if round_.retrain and round_.randomize:
        return master.for_round(round_.name).number("variant", domain)
    return round_.variant


def set_stage(competition: Competition, round_: Round, master: Secret, demos_folder: Path) -> Stage:
    secret = master.for_round(round_.name)
    # In an open round only the evaluation seeds are secret, so all who train get the same demonstrations.
    training = secret if round_.retrain else PRACTICE.for_round(round_.name)
    domains = []
    for index, settings in enumerate(round_.domains):
        variant = variant_of(round_, master, index)
        if round_.retrain:
            key = secret.number("key", index)
        else:
            key = orebench.PUBLIC_KEY if round_.key is None else round_.key
        tasks = [settings, *settings.auxiliary]
        domains.append(
            Domain(
                [
                    World(task, competition.path.parent, variant, key if round_.obfuscate else None)
                    for task in tasks
                ],
                [demos_folder / domain_folder(index) / f"task-{number + 1}" for number in range(len(tasks))],
                training.derive("training", index),
                secret.derive("evaluation", index),
                settings.secret,
            )
        )
    return Stage(round_, domains, f'{competition.path.name}: round "{round_.name}"')


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Rehearsals share their demonstrations, so one waits while another records them."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _cause(error: Exception, folder: Path) -> str:
    """The error, with the line that raised it: the last in the organiser's own files, if there is one."""
    if isinstance(error, UserError):
        return str(error)
    lines = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    foreign = [(file, line) for file, line in lines if file.parent != Path(__file__).parent]
    own = [(file, line) for file, line in foreign if file.parent == folder]
    place = "".join(f" ({file.name}, line {line})" for file, line in (own or foreign)[-1:])
    return f"{type(error).__name__}: {error}{place}"


@contextmanager
def _blaming(stage: Stage, world: World) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(
            f'{stage.place}, env "{world.settings.env}": {_cause(error, world.folder)}'
        ) from error


def check_stages(stages: Sequence[Stage], watcher: Watcher) -> None:
    """Find every mistake that can be found before the long work, the quickest first."""
    worlds = [(stage, world) for stage in stages for domain in stage.domains for world in domain.worlds]
    for stage, world in worlds:
        if (wanted := stage.round.budget.gpus) > (found := len(available_gpus())):
            raise UserError(
                f"{stage.place} has gpus = {wanted}, but this machine has {found}. "
                "Lower it, or use another machine."
            )
        with _blaming(stage, world):
            _ = world.spec
    activity = "Checking the environments"
    for done, (stage, world) in enumerate(worlds):
        watcher(Update(activity, done / len(worlds), "the first use compiles the simulator"))
        with _blaming(stage, world):
            _ = world.traits
            check_source(world)
    watcher(Update(activity, 1, finished=True))
