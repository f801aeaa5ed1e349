"""One round of a run: the rules check, who is taken on, and their judging."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from orebench.referee.competition import Round
from orebench.referee.draw import Draw
from orebench.referee.entry import Entry
from orebench.referee.errors import RefereeError
from orebench.referee.jobs import Case, judge_all
from orebench.referee.judge import needs_demonstrations
from orebench.referee.progress import Watcher
from orebench.referee.recording import summarise
from orebench.referee.report import publish
from orebench.referee.results import CompetitionRecord, Entrant
from orebench.referee.rules import Rulebook
from orebench.referee.sandbox.base import Sandbox
from orebench.referee.stage import Stage


class Heat:
    def __init__(self, stage: Stage, entries: Sequence[Entry], draw: Draw) -> None:
        self.stage, self.name = stage, stage.round.name
        self._draw, self._store, self._rules = draw, draw.store, Rulebook(stage)
        self._entries = [draw.held_to_track(stage.round, self._rules.screen(entry)) for entry in entries]

    def entrants(self, choose: Callable[[Round, Sequence[Entry]], list[Entry]]) -> dict[str, Entrant]:
        return {
            entry.name: Entrant(
                folder=str(entry.folder),
                fingerprint=entry.fingerprint(entry.submits_to(self.stage.round)),
                findings=self._rules.flags(entry),
            )
            for entry in choose(self.stage.round, self._entries)
        }

    def prepare(self, record: CompetitionRecord, watcher: Watcher) -> None:
        """Make what all entries share, and describe it in the record."""
        stage, kept = self.stage, record.round(self.name)
        for domain, described in zip(stage.domains, kept.domains, strict=True):
            for world in domain.worlds:
                world.keep_weights()
            described.scale = stage.scale_of(domain, watcher)
            described.seed_bits = domain.worlds[0].traits.seed_bits
        if any(needs_demonstrations(stage, each) for each in self._draw.hopefuls(stage.round, self._entries)):
            stage.record_demonstrations(watcher)
            for domain, described in zip(stage.domains, kept.domains, strict=True):
                for task, folder in zip((described, *described.auxiliary), domain.demos, strict=True):
                    task.demonstrations = summarise(folder)
        record.write(self._store.record_file)

    def play(
        self,
        record: CompetitionRecord,
        sandboxes: Mapping[Path, Sandbox],
        jobs: int,
        watcher: Watcher,
        say: Callable[[str], None],
    ) -> list[str]:
        """Judge those who are owed a verdict. Returns the faults of ours that left any without one."""
        round_, store, kept = self.stage.round, self._store, record.round(self.name)
        field = self._draw.field(round_, self._entries)
        if round_.admit:
            qualified = self._draw.qualified(round_)
            store.seat(record, self.name, self.entrants(self._draw.field), qualified)
            publish(store)
            say(f'Round "{self.name}" admits {len(field)} of {len(self._entries)} entries.')
            for name in sorted(qualified - kept.entrants.keys()):
                say(f'"{name}" has qualified for round "{self.name}", but this command does not name it.')
        for name in sorted(set(store.unjudged(kept)) - {entry.name for entry in field}):
            say(f'"{name}" is owed a verdict in round "{self.name}", but this command does not name it.')
        pending = [entry for entry in field if self._draw.owes_verdict(round_, entry)]
        if finished := len(field) - len(pending):
            say(f'Round "{self.name}": {finished} of {len(field)} entries already have a verdict.')
        cases = []
        for entry in pending:
            entrant = kept.entrants[entry.name]
            if entry.problem:
                say(f'"{entry.name}" is rejected in round "{self.name}". {entry.problem}')
            elif broken := dict.fromkeys(finding.rule for finding in entrant.findings):
                say(f'"{entry.name}" is flagged for review in round "{self.name}": {", ".join(broken)}.')
            folder = store.entry_folder(self.name, entry.name)
            cases.append(
                Case(entry.admitted_to(round_, entrant.fingerprint), folder, sandboxes[entry.folder])
            )
        faults = []
        with closing(judge_all(self.stage, cases, jobs, watcher)) as outcomes:
            for entry, outcome in outcomes:
                if isinstance(outcome, RefereeError):
                    faults.append(f'"{entry.name}" has no verdict in round "{self.name}". {outcome}')
                publish(store)
        return faults
