"""Recording what the organisers have decided about an entry."""

import datetime

from orebench.referee.errors import UserError, suggestion
from orebench.referee.report import publish
from orebench.referee.report.document import Document
from orebench.referee.results import Decision, Ruling
from orebench.referee.store import Store

_LONGEST_REASON = 2000


def record_ruling(
    store: Store, entry: str, decision: Decision, reason: str, round_name: str | None = None
) -> Document:
    """For one round, or for all. Earlier rulings stay on record, and the latest holds."""
    reason = " ".join("".join(letter if letter.isprintable() else " " for letter in reason).split())
    if not 0 < len(reason) <= _LONGEST_REASON:
        raise UserError(f"Give a reason of 1 to {_LONGEST_REASON:,} characters. It is published.")
    store.record()
    with store.locked():
        record = store.record()
        rounds = record.rounds if round_name is None else [record.round(round_name)]
        if entry not in (names := {name for round_ in rounds for name in round_.entrants}):
            place = store.root if round_name is None else f'Round "{round_name}"'
            raise UserError(f'{place} has no entry "{entry}". {suggestion(entry, names)}')
        seen = [
            each for round_ in rounds if entry in round_.entrants for each in round_.entrants[entry].findings
        ]
        ruling = Ruling(
            entry=entry,
            round=round_name,
            decision=decision,
            reason=reason,
            date=datetime.datetime.now(datetime.UTC).date(),
            covers=seen,
        )
        if [ruling] != [earlier for earlier in record.rulings if earlier.entry == entry][-1:]:
            record.rulings.append(ruling)
        record.write(store.record_file)
        return publish(store)
