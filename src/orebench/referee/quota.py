"""Which episodes a recording consists of, however its play was scheduled or interrupted."""

import math
from collections.abc import Iterator, Mapping

from orebench.referee.competition import Demos

EPISODES_OF_A_POLICY = 100


class Quota(Iterator[int]):
    """Episodes 0 to n - 1, for the least n that gives enough episodes or frames. It deals out their numbers.

    Whether an episode is among them can depend on earlier ones that are still in play. It is then played
    on a guess, and joins the dataset only once it is known to belong.
    """

    def __init__(self, wanted: Demos, step_limit: int, on_disk: Mapping[int, int]) -> None:
        self._frames = wanted.frames or math.inf
        self._episodes = math.inf if wanted.frames else wanted.episodes or EPISODES_OF_A_POLICY
        self._step_limit = step_limit
        self._lengths = dict(on_disk)  # Of finished episodes after the first that is not.
        self._unbroken = self._unbroken_frames = 0  # The finished episodes before that one.
        self._next = self._playing = self._finished_frames = 0  # The last two are of those before `_next`.
        self._unsure: set[int] = set()
        self._kept_frames = sum(length for number, length in on_disk.items() if number < self._episodes)
        self._kept = sum(number < self._episodes for number in on_disk)
        self._played = self._played_frames = 0
        self._advance()

    @property
    def is_met(self) -> bool:
        return self._unbroken >= self._episodes or self._unbroken_frames >= self._frames

    def rows(self, most: int) -> int:
        """As many as can be kept busy."""
        by_frames = max(self._frames - self._kept_frames, 1) / self._step_limit
        return math.ceil(min(most, self._episodes - self._kept, by_frames))

    def wants_another(self, frames_in_play: int = 0) -> bool:
        # Short episodes finish first, so their mean alone would start too many.
        finished = self._next - self._playing
        usual_length = (self._finished_frames + frames_in_play) / finished if finished else math.inf
        usual_length = min(usual_length, self._step_limit)
        expected = self._finished_frames + self._playing * usual_length
        return self._next < self._episodes and expected < self._frames

    def __next__(self) -> int:
        number, self._next, self._playing = self._next, self._next + 1, self._playing + 1
        self._advance()
        return number

    def finish(self, number: int, length: int) -> list[int]:
        """Returns the finished episodes that are now known to belong."""
        self._lengths[number] = length
        self._playing -= 1
        self._finished_frames += length
        self._played, self._played_frames = self._played + 1, self._played_frames + length
        self._unsure.add(number)
        sure, most_frames = [], self._unbroken_frames
        for each in range(self._unbroken, max(self._unsure) + 1):
            if most_frames >= self._frames:
                break
            if each in self._unsure:
                sure.append(each)
            most_frames += self._lengths.get(each, self._step_limit)
        self._unsure.difference_update(sure)
        self._advance()
        return sure

    def _advance(self) -> None:
        while self._next in self._lengths:
            self._finished_frames += self._lengths[self._next]
            self._next += 1
        while self._unbroken in self._lengths and not self.is_met:
            self._unbroken_frames += self._lengths.pop(self._unbroken)
            self._unbroken += 1

    def share_done(self, frames_in_play: int) -> float:
        """Of the work that was left at the start."""
        frames = self._played_frames + frames_in_play
        if self._episodes == math.inf:
            return min(frames / max(self._frames - self._kept_frames, 1), 1)
        usual_length = self._played_frames / self._played if self._played else self._step_limit
        in_part = min(frames_in_play / usual_length, self._playing * 0.9)
        return (self._played + in_part) / (self._episodes - self._kept)

    def frames_to_come(self, frames_in_play: int) -> float:
        """On the low side: episodes not yet begun count as long as the begun ones are so far."""
        frames = self._played_frames + frames_in_play
        if self._episodes == math.inf:
            return max(self._frames - self._kept_frames - frames, 0)
        begun = self._played + self._playing
        return (self._episodes - self._kept - begun) * frames / begun
