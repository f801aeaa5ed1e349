"""Getting a released round's returns, scores and ranks again, from nothing but its public folder."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import orebench
from orebench.referee.blame import blaming, cause_of
from orebench.referee.competition import hash_file
from orebench.referee.entry import domain_folder
from orebench.referee.environments import package_hashes
from orebench.referee.errors import UserError, suggestion
from orebench.referee.progress import Update, Watcher, ignore
from orebench.referee.report import write_report
from orebench.referee.secret import Secret
from orebench.referee.store import entry_path
from orebench.referee.tape import ACTIONS
from orebench.referee.verifying.claims import check_ranks, check_scores, differences
from orebench.referee.verifying.published import Entry, Published, Round
from orebench.referee.verifying.replay import ReplayedWorld, replay


@dataclass
class Verification:
    confirmed: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Audit:
    """Of one round."""

    def __init__(self, published: Published, round_: Round, trusted: Path | None, watcher: Watcher) -> None:
        self._published, self._round, self._watcher = published, round_, watcher
        self._secret, self._worlds = Secret(bytes.fromhex(round_.secret)), []
        self.steps = self.episodes = 0
        for index, domain in enumerate(round_.domains):
            with blaming(f'Round "{round_.name}", domain {index + 1}', Path()):
                task = domain.task(trusted).model_copy(update={"seed_bits": domain.seed_bits})
                hidden = round_.retrain and round_.randomize
                variant = self._secret.number("variant", index) if hidden else round_.variant
                self._worlds.append(ReplayedWorld(task, Path(), variant, None))

    def notes(self) -> Iterator[str]:
        for world, domain in zip(self._worlds, self._round.domains, strict=True):
            with blaming(f'Round "{self._round.name}", env "{domain.env}"', Path()):
                if not package_hashes(world.named_spec).items() <= domain.sha256.items():
                    yield f"{domain.env} is installed here in another version than the organiser's."

    def problems(self, hashes: Sequence[str]) -> Iterator[str]:
        round_ = self._round
        if self._secret.commitment != round_.secret_sha256:
            yield "its secret does not have the published hash."
            return
        if hashes and round_.secret_sha256 not in hashes:
            yield "its secret has none of the hashes given with --hash."
        found = [f'"{entry.name}": {each}' for entry in round_.entries for each in self._check_entry(entry)]
        yield from found or check_ranks(round_)

    def _check_entry(self, entry: Entry) -> Iterator[str]:
        counts = [(len(domain.returns), len(domain.lengths)) for domain in entry.domains]
        if any(map(any, counts)):
            if counts != [(domain.episodes, domain.episodes) for domain in self._round.domains]:
                yield "it does not have a return and a length for each of the round's episodes."
                return
            for index in range(len(counts)):
                where = f"on domain {index + 1}, " * (len(counts) > 1)
                yield from (where + problem for problem in self._check_replay(entry, index))
        try:
            yield from check_scores(self._round, entry)
        except (ArithmeticError, ValueError) as error:
            yield f"its score cannot be worked out: {error}."

    def _check_replay(self, entry: Entry, index: int) -> Iterator[str]:
        played, round_ = entry.domains[index], self._round
        name = entry_path(round_.name, entry.name) / domain_folder(index) / ACTIONS
        activity = f"{round_.name}: {entry.name}: replay" + f" of domain {index + 1}" * (
            len(entry.domains) > 1
        )
        if not round_.domains[index].repeatable:
            yield "its returns cannot be checked, as the environment does not repeat under a seed."
        elif (actions := self._published.file(name)) is None:
            yield f"its actions are missing from {name}."
        elif hash_file(actions) != played.actions_sha256:
            yield f"its actions in {name} do not have the published SHA-256."
        else:
            secret = self._secret.derive("evaluation", index)
            try:
                replayed = replay(
                    self._worlds[index],
                    secret,
                    actions,
                    played.lengths,
                    lambda share: self._watcher(Update(activity, share)),
                )
            except Exception as error:
                yield f"its actions do not replay: {cause_of(error, Path())}"
                self._watcher(Update(activity, 1, "failed", finished=True))
            else:
                self.episodes += len(replayed.lengths)
                self.steps += sum(replayed.lengths)
                self._watcher(Update(activity, 1, f"{sum(replayed.lengths):,} steps", finished=True))
                yield from differences(replayed, played)


def _check_pages(published: Published) -> Iterator[str]:
    """That the page and the spreadsheet say what results.json does."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            write_report(published.document, Path(folder))
        except Exception as error:
            yield f"results.json is not as Orebench writes it: {cause_of(error, Path())}"
            return
        for name in ("index.html", "results.csv"):
            ours, theirs = Path(folder, name).read_bytes(), published.file(name)
            # Git and some hosts change the line endings.
            if theirs and (
                theirs.stat().st_size > 2 * len(ours) or theirs.read_bytes().splitlines() != ours.splitlines()
            ):
                yield f"{name} is not what results.json gives."


def verify(
    folder: Path,
    *,
    round_name: str | None = None,
    trusted: Path | None = None,
    hashes: Sequence[str] = (),
    watcher: Watcher = ignore,
) -> Verification:
    """`trusted` holds the organiser's environment files. Without it, only Orebench's own code is run.

    `hashes` are those of the rounds' secrets, as they were published before play.
    """
    published, outcome = Published(folder), Verification()
    names = [*(round_.name for round_ in published.released), *published.unreleased]
    if round_name is not None and round_name not in names:
        raise UserError(f'{folder} has no round "{round_name}". {suggestion(round_name, names)}')
    rounds = [round_ for round_ in published.released if round_name in (None, round_.name)]
    if not rounds:
        which = "No round is" if round_name is None else f'Round "{round_name}" is not'
        raise UserError(f"{which} released yet, so there is nothing to verify.")
    audits = [_Audit(published, round_, trusted, watcher) for round_ in rounds]
    for round_, audit in zip(rounds, audits, strict=True):
        outcome.notes += audit.notes()
        problems = list(audit.problems([each.lower() for each in hashes]))
        outcome.problems += [f'Round "{round_.name}": {problem}' for problem in problems]
        if not problems:
            outcome.confirmed.append(
                f'Round "{round_.name}": {audit.episodes:,} episodes ({audit.steps:,} steps) give the '
                f"published returns, scores and ranks. The hash of its secret is {round_.secret_sha256}."
            )
    outcome.notes += [
        f'Round "{name}" is not released, so it was not checked.' for name in published.unreleased
    ]
    if (version := published.document.get("orebench")) == orebench.__version__:
        outcome.problems += _check_pages(published)
    else:
        outcome.notes.append(
            f"The page and the spreadsheet were not checked: Orebench {version!s:.20} made them."
        )
    return outcome
