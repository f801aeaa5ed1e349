"""A round made ready to play: its domains, with their variants, keys and seeds derived from a secret."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import orebench
from orebench.referee.blame import blaming
from orebench.referee.competition import Budget, Competition, DomainSettings, Round, hash_file
from orebench.referee.entry import alias_of, domain_folder
from orebench.referee.errors import RefereeError
from orebench.referee.progress import Update, Watcher
from orebench.referee.recording import record
from orebench.referee.results import RoundRecord, Scale
from orebench.referee.scales import measure_scale
from orebench.referee.secret import PRACTICE, Secret
from orebench.referee.units import format_score
from orebench.referee.world import Obfuscation, World


@dataclass(frozen=True)
class Domain:
    index: int
    settings: DomainSettings
    worlds: list[World]
    """The task itself, then its auxiliary tasks."""
    budget: Budget
    episodes: int
    folder: Path
    """For what all entries share: the demonstrations, the scale and the autoencoders."""
    training_secret: Secret
    evaluation_secret: Secret

    @property
    def demos(self) -> list[Path]:
        return [self.folder / f"task-{number + 1}" for number in range(len(self.worlds))]

    @property
    def label(self) -> str:
        """For the organiser's eyes."""
        return f"{self.index + 1} {self.settings.env.removeprefix('orebench/')}"

    @property
    def public_name(self) -> str:
        return alias_of(self.index) if self.settings.secret else self.settings.env


@dataclass(frozen=True)
class Stage:
    round: Round
    domains: list[Domain]
    place: str
    """Where the round is described, for messages."""
    hashes: dict[Path, str]
    """Of the organiser's own files."""

    @property
    def training_seconds(self) -> float:
        """The most that one entry can take, as is `evaluation_seconds`."""
        return sum(domain.budget.train_time + domain.budget.save_time for domain in self.domains)

    @property
    def evaluation_seconds(self) -> float:
        return sum(domain.budget.eval_time for domain in self.domains)

    def blaming(self, world: World) -> AbstractContextManager[None]:
        return blaming(f'{self.place}, env "{world.settings.env}"', world.folder)

    def record_demonstrations(self, watcher: Watcher) -> None:
        """Make those that are not there yet."""
        for domain in self.domains:
            for index, (world, folder) in enumerate(zip(domain.worlds, domain.demos, strict=True)):
                with _locked(folder), self.blaming(world):
                    if folder.exists():
                        continue
                    record(
                        world,
                        folder,
                        secret=domain.training_secret.derive("demonstrations", index),
                        name="undisclosed" if domain.settings.secret else world.settings.env,
                        activity=self._activity(domain, f"demonstrations of {world.settings.env}"),
                        watcher=watcher,
                    )

    def scale_of(self, domain: Domain, watcher: Watcher) -> Scale | None:
        """None if the domain is the round's only one. It is measured once, and kept."""
        if len(self.round.domains) == 1:
            return None
        if given := domain.settings.scale:
            return Scale(random=given[0], demonstrator=given[1])
        world, kept = domain.worlds[0], domain.folder / f"scale-of-{domain.episodes}.json"
        activity = self._activity(domain, f"scale of {world.settings.env}")
        with _locked(kept), self.blaming(world):
            if not kept.exists():
                scale = measure_scale(
                    world,
                    domain.evaluation_secret,
                    domain.episodes,
                    lambda share: watcher(Update(activity, share)),
                )
                scale.write(kept)
                note = f"random {format_score(scale.random)}, demonstrator {format_score(scale.demonstrator)}"
                watcher(Update(activity, 1, note, finished=True))
        return Scale.read(kept)

    def check_unchanged(self) -> None:
        """A run can last days, and every entry must play the files that the results name."""
        for file, digest in self.hashes.items():
            if not file.is_file() or hash_file(file) != digest:
                raise RefereeError(f"{file} was changed or moved during the run. Put it back as it was.")

    def _activity(self, domain: Domain, doing: str) -> str:
        return f"{self.round.name}: {doing}" + f" (domain {domain.index + 1})" * (len(self.round.domains) > 1)


def variant_of(round_: Round | RoundRecord, master: Secret, domain: int) -> int | None:
    if round_.retrain and round_.randomize:
        return master.for_round(round_.name).number("variant", domain)
    return round_.variant


def set_stage(competition: Competition, round_: Round, master: Secret, folder: Path) -> Stage:
    secret, beside = master.for_round(round_.name), competition.path.parent
    # In an open round only the evaluation seeds are secret, so all who train get the same demonstrations.
    training = secret if round_.retrain else PRACTICE.for_round(round_.name)
    public_key = orebench.PUBLIC_KEY if round_.key is None else round_.key
    domains = []
    for index, settings in enumerate(round_.domains):
        key = secret.number("key", index) if round_.retrain else public_key
        size, shared = settings.size or Obfuscation.size, folder / domain_folder(index)
        obfuscation = Obfuscation(key, size, round_.pixels, round_.method) if round_.obfuscate else None
        variant = variant_of(round_, master, index)
        domains.append(
            Domain(
                index,
                settings,
                [World(task, beside, variant, obfuscation, shared) for task in settings.tasks],
                round_.budget_of(settings),
                round_.episodes_of(settings),
                shared,
                training.derive("training", index),
                secret.derive("evaluation", index),
            )
        )
    named = (beside / file for domain in round_.domains for task in domain.tasks for file in task.files())
    hashes = {file: hash_file(file) for file in named if file.is_file()}
    return Stage(round_, domains, f'{competition.path.name}: round "{round_.name}"', hashes)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Rehearsals share their demonstrations, so one waits while another records them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
