"""Which of a command's entries play which round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from orebench.referee.competition import Competition, Round
from orebench.referee.entry import Entry
from orebench.referee.standings import qualifiers, standings
from orebench.referee.store import Store


@dataclass(frozen=True)
class Draw:
    """Works from what the store holds, so a resumed run draws as an unbroken one does."""

    competition: Competition
    store: Store

    def before(self, round_: Round) -> Round:
        return self.competition.rounds[self.competition.rounds.index(round_) - 1]

    def held_to_track(self, round_: Round, entry: Entry) -> Entry:
        """A place is won within a track."""
        earlier = self.store.result(self.before(round_).name, entry.name) if round_.admit else None
        if entry.problem or not entry.manifest or not earlier or earlier.status == "rejected":
            return entry
        if earlier.track == entry.manifest.track:
            return entry
        return replace(entry, problem=f'It played the round before on the track "{earlier.track}".')

    def owes_verdict(self, round_: Round, entry: Entry) -> bool:
        """A rejected entry is looked at again, as it may have been mended."""
        verdict = self.store.result(round_.name, entry.name)
        return verdict is None or verdict.status == "rejected"

    def seated(self, round_: Round, entries: Sequence[Entry]) -> list[Entry]:
        """Those that need not qualify. An entry that has begun a round keeps its place there."""
        return [
            entry for entry in entries if round_.admit is None or self.store.has_run(round_.name, entry.name)
        ]

    def obstacle(self, round_: Round) -> str:
        """Why the round cannot yet tell who plays it. No place is lost to a fault of ours."""
        if round_.admit is None:
            return ""
        before = self.store.record().round(self.before(round_).name)
        if unjudged := self.store.unjudged(before):
            return f'Round "{round_.name}" waits, as "{unjudged[0]}" has no verdict in round "{before.name}".'
        return (
            "" if before.entrants else f'Round "{round_.name}" waits, as "{before.name}" has not been played.'
        )

    def qualified(self, round_: Round) -> set[str]:
        """By the verdicts and rulings so far. A released round takes nobody new."""
        if round_.admit is None or not self.store.record_file.exists():
            return set()
        record = self.store.record()
        kept = {each.name: each for each in record.rounds}
        before = kept.get(self.before(round_).name)
        if before is None or (round_.name in kept and kept[round_.name].released):
            return set()
        table = standings(self.store.results(before), record.disqualified(before.name))
        return qualifiers(table, round_.admit) - record.disqualified(round_.name)

    def field(self, round_: Round, entries: Sequence[Entry]) -> list[Entry]:
        names = self.qualified(round_) | {entry.name for entry in self.seated(round_, entries)}
        return [entry for entry in entries if entry.name in names]

    def hopefuls(self, round_: Round, entries: Sequence[Entry]) -> list[Entry]:
        """Those that may yet have to be judged in the round."""
        names = {entry.name for entry in self.field(round_, entries)}
        if round_.admit is not None:
            names |= {entry.name for entry in self.hopefuls(self.before(round_), entries)}
        return [entry for entry in entries if entry.name in names and self.owes_verdict(round_, entry)]
