"""Whether published numbers follow from a replay, and from each other. Each yields what does not."""

import math
from collections.abc import Iterator

from orebench.referee.results import DomainResult
from orebench.referee.scoring import normalised, score
from orebench.referee.standings import standings
from orebench.referee.verifying.published import Entry, Round


def _agree(ours: float, theirs: float | None) -> bool:
    """Another NumPy may add in another order."""
    return theirs is not None and math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)


def differences(replayed: DomainResult, published: DomainResult) -> Iterator[str]:
    outcomes = zip(replayed.returns, replayed.lengths, published.returns, published.lengths, strict=True)
    wrong = [
        f"episode {number} returns {earned:.10g} in {steps:,} steps, not {claimed:.10g} in {claimed_steps:,}"
        for number, (earned, steps, claimed, claimed_steps) in enumerate(outcomes)
        if not (_agree(earned, claimed) and steps == claimed_steps)
    ]
    if wrong:
        yield f"in the replay, {wrong[0]}." + f" {len(wrong) - 1:,} more differ." * (len(wrong) > 1)
    elif replayed.milestones != published.milestones:
        yield "the replay reaches other milestones."


def check_scores(round_: Round, entry: Entry) -> Iterator[str]:
    """That they follow from the published returns."""
    forfeited = sum(domain.forfeited for domain in entry.domains)
    scored = forfeited < sum(len(domain.returns) for domain in entry.domains)
    if forfeited != entry.forfeited:
        yield f"it forfeited {forfeited} episodes, not {entry.forfeited}."
    if scored != (entry.status == "scored") or scored != (entry.score is not None):
        yield f'its status "{entry.status}" and its score do not fit the episodes that it played.'
    elif scored:
        pairs = zip(entry.domains, round_.domains, strict=True)
        returns = [normalised(played.returns, domain.scale) for played, domain in pairs]
        claims: list[tuple[str, Entry | DomainResult, list[list[float]]]] = [("", entry, returns)]
        claims += [(f" on domain {n + 1}", played, [returns[n]]) for n, played in enumerate(entry.domains)]
        for where, claim, basis in claims:
            mean, (low, high) = score(*basis)
            if not _agree(mean, claim.score):
                yield f"its returns give a score{where} of {mean:.10g}, not {claim.score}."
            elif not (claim.interval and all(map(_agree, (low, high), claim.interval, strict=True))):
                yield f"its returns give an interval{where} of ({low:.6g}, {high:.6g}), not {claim.interval}."


def check_ranks(round_: Round) -> Iterator[str]:
    published = {entry.name: (entry.rank, entry.track_rank) for entry in round_.entries}
    if len(published) < len(round_.entries):
        yield "two entries have one name."
    disqualified = {entry.name for entry in round_.entries if entry.review == "disqualified"}
    for result, *ranks in standings(round_.entries, disqualified):
        if tuple(ranks) != published[result.name]:
            yield f'"{result.name}" has the rank and track rank {tuple(ranks)}, not {published[result.name]}.'
