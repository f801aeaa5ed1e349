"""Playing recorded actions again, many episodes at once."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from orebench.referee.episodes import Episodes
from orebench.referee.machine import available_cores
from orebench.referee.results import DomainResult
from orebench.referee.scoring import summarise_milestones
from orebench.referee.secret import Secret
from orebench.referee.tape import Playback
from orebench.referee.world import World

_LEAST_ROWS = 32
_ROWS_PER_CORE = 8
_UPDATE_SECONDS = 0.25


class ReplayedWorld(World):
    """Actions are recorded as the environment got them, so it needs no key and no codec."""

    def seed(self, secret: Secret, *purpose: str | int) -> int:
        assert self.settings.seed_bits is not None
        return secret.number(*purpose, bits=self.settings.seed_bits)


def replay(
    world: World, secret: Secret, actions: Path, claimed: Sequence[int], tell: Callable[[float], None]
) -> DomainResult:
    """Returns, lengths and milestones. The `claimed` lengths only set the order of play and the progress."""
    count, cores = len(claimed), len(available_cores())
    rows = min(count, max(_LEAST_ROWS, _ROWS_PER_CORE * cores))
    # With the longest first, few rows are idle at the end.
    order = iter(sorted(range(count), key=lambda number: -claimed[number]))
    with (
        Episodes(world, secret, rows, cores, order) as episodes,
        closing(Playback(actions, episodes.envs.single_action_space, rows)) as playback,
    ):
        names = tuple(episodes.envs.metadata.get("milestones", ()))
        returns, lengths = np.zeros(count), np.zeros(count, np.int64)
        reached = np.zeros((count, len(names)), np.bool)
        row_returns, row_reached, next_update = np.zeros(rows), np.zeros((rows, len(names)), np.bool), 0.0
        while (begun := episodes.refill(lambda: episodes.started < count)) or episodes.playing.any():
            for row in begun:
                playback.begin(row, episodes.numbers[row])
                row_returns[row], row_reached[row] = 0, False
            rewards, _, ended, info = episodes.step(playback.actions(episodes.lengths, episodes.playing))
            row_returns += rewards
            if names and "milestones" in info:
                row_reached |= info["milestones"].astype(np.bool)
            for row in ended:
                number = episodes.numbers[row]
                returns[number], lengths[number] = row_returns[row], episodes.lengths[row]
                reached[number] = row_reached[row]
            if (now := time.monotonic()) > next_update:
                next_update = now + _UPDATE_SECONDS
                tell(
                    min(
                        int(lengths.sum() + episodes.lengths[episodes.playing].sum()) / max(sum(claimed), 1),
                        1,
                    )
                )
    return DomainResult(
        env=world.settings.env,
        returns=returns.tolist(),
        lengths=lengths.tolist(),
        milestones=summarise_milestones(names, reached),
    )
