"""The two returns between which a domain's score is normalised, in a round that has several domains."""

import statistics
from collections.abc import Callable

from orebench.referee.errors import UserError
from orebench.referee.matching import open_matching
from orebench.referee.players import Player, demonstrator, named_policy, play, random_player
from orebench.referee.results import Scale
from orebench.referee.secret import Secret
from orebench.referee.units import format_score
from orebench.referee.world import World

_ADVICE = "Give it better demonstrations, or say which returns count as 0 and 1, as in scale = [0, 100]."


def can_demonstrate(world: World) -> bool:
    """Whether there is a demonstrator to play new episodes."""
    return bool(named_policy(world)) or world.traits.has_demonstrator


def dataset_of(world: World) -> str | None:
    return world.settings.demos.path if world.settings.demos else None


def check_measurable(world: World) -> None:
    if not (can_demonstrate(world) or dataset_of(world)):
        raise UserError(
            "it has no demonstrator, so its score cannot be put on one scale with the other domains'. "
            'Give demos a policy = "file.py:name" or a path, or say which returns count as 0 and 1, '
            "as in scale = [0, 100]."
        )


def measure_scale(world: World, secret: Secret, episodes: int, tell: Callable[[float], None]) -> Scale:
    """Both play the evaluation's own episodes, so that easy or hard worlds favour nobody."""

    def mean_return(player: Player, done_before: float) -> float:
        played = play(world, player, secret, episodes, lambda share: tell(done_before + share / 2))
        return statistics.fmean(played.returns)

    low = mean_return(random_player(secret.number("random play", bits=64)), 0.0)
    if (path := dataset_of(world)) and not can_demonstrate(world):
        high = statistics.fmean(float(episode.rewards.sum()) for episode in open_matching(world, path))
    else:
        high = mean_return(demonstrator, 0.5)
    if high <= low:
        raise UserError(
            f"its demonstrator averages {format_score(high)} and random play {format_score(low)}, "
            f"so scores cannot be normalised between them. {_ADVICE}"
        )
    return Scale(random=low, demonstrator=high)
