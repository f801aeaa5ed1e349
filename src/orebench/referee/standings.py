"""Where entries stand in a round, and which of them go on to the next."""

from collections.abc import Sequence
from typing import NamedTuple

from orebench.referee.competition import Admission
from orebench.referee.results import Result
from orebench.referee.scoring import ranked


class Standing(NamedTuple):
    result: Result
    rank: int | None
    track_rank: int | None


def standings(results: Sequence[Result], disqualified: set[str]) -> list[Standing]:
    """Best first. The disqualified come last, and the rest are ranked as if they had not entered."""
    eligible = [result for result in results if result.name not in disqualified]
    in_track = {
        result.name: rank
        for track in {result.track for result in eligible}
        for rank, result in ranked([result for result in eligible if result.track == track])
    }
    out = ranked([result for result in results if result.name in disqualified])
    return [
        *(Standing(result, rank, in_track[result.name]) for rank, result in ranked(eligible)),
        *(Standing(result, None, None) for _, result in out),
    ]


def qualifiers(table: Sequence[Standing], admission: Admission) -> set[str]:
    """All who tie for a track's last place go on."""
    return {
        result.name
        for result, _, track_rank in table
        if track_rank is not None
        and result.score is not None
        and track_rank <= admission.places(result.track)
        and (admission.score_above is None or result.score > admission.score_above)
    }
