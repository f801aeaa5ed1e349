"""Examines each environment of a competition, so that an organiser hears of trouble before a round does."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from orebench.demos.spaces import Layout
from orebench.disguise.selection import select
from orebench.referee.blame import cause_of
from orebench.referee.checks import check_demonstrations
from orebench.referee.forecast import SPEED_ROWS, measure_pace, project_recording
from orebench.referee.probes import check_repeatable, seed_bits_that_count, steps_of
from orebench.referee.secret import PRACTICE
from orebench.referee.stage import Domain, Stage
from orebench.referee.units import format_duration, format_size
from orebench.referee.world import World

type Verdict = Literal["ok", "warning", "problem"]
type _Notes = Iterator[tuple[Verdict, str]]

_ROWS = 8
_FIELDS_LISTED = 6
_FAITHFUL = 1e-4  # of a number's size, or of 1 if it is smaller


class Finding(NamedTuple):
    topic: str
    verdict: Verdict
    """A round cannot run with a problem. It can with a warning, but less well."""
    text: str


class Examination:
    """One environment of a round."""

    def __init__(self, stage: Stage, domain: Domain, world: World) -> None:
        self._stage, self._domain, self._world = stage, domain, world
        self.recording_seconds = 0.0

    def findings(self) -> Iterator[Finding]:
        topics: dict[str, Callable[[], _Notes]] = {
            "spaces": self._spaces,
            "variant": self._variant,
            "determinism": self._determinism,
            "seeds": self._seeds,
            "round trips": self._round_trips,
            "cost": self._cost,
        }
        for topic, examine in topics.items():
            try:
                for verdict, text in examine():
                    yield Finding(topic, verdict, text)
            except Exception as error:
                yield Finding(topic, "problem", cause_of(error, self._world.folder))
                if topic == "spaces":  # The rest would only fail in the same way.
                    return

    def _spaces(self) -> _Notes:
        traits = self._world.traits
        if traits.obfuscator is None:
            yield "ok", f"observations {traits.plain.observation_space}, actions {traits.plain.action_space}"
        else:
            placements = traits.obfuscator.describe()
            for placement in (each for each in placements if each.where == "pov"):
                yield "ok" if placement.exact or self._world.is_ours else "warning", str(placement)
            for purpose in ("observation", "action"):
                inside = [each for each in placements if (each.purpose, each.where) == (purpose, "vector")]
                names = ", ".join(repr(each.field) for each in inside[:_FIELDS_LISTED])
                more = f" and {len(inside) - _FIELDS_LISTED} more" * (len(inside) > _FIELDS_LISTED)
                yield "ok", f"the {purpose} vector holds {names or 'nothing'}{more}"
        yield "ok", f"an episode has at most {traits.step_limit:,} steps"
        space, observed = self._observed()
        layout = Layout(space)
        for index, leaf in enumerate(layout.leaves):
            values = (value for batch in observed for value in layout.flatten(batch)[index])
            if not all(leaf.space.contains(np.asarray(value)) for value in values):
                yield "warning", f"field {leaf.name!r} leaves its space, {leaf.space}. Declare wider bounds"

    def _observed(self) -> tuple[Any, list[Any]]:
        """The space of the fields that the round keeps, and some batches of plain observations."""
        world, space = self._world, self._world.traits.plain.observation_space
        if world.settings.fields:
            space, _ = select(world.settings.fields, space, space)
        seeds = [world.seed(PRACTICE, "probe", row) for row in range(_ROWS)]
        with closing(world.make_plain(_ROWS, AutoresetMode.DISABLED, 1)) as envs:
            return space, [observations for observations, _, _ in steps_of(world, envs, seeds)]

    def _variant(self) -> _Notes:
        if variator := self._world.traits.variator:
            yield "ok", f"generic, which changes its {' and '.join(variator.changed) or 'nothing'}"
        else:
            yield "ok", "none" if self._world.variant is None else "its own"

    def _determinism(self) -> _Notes:
        if self._world.settings.repeatable:
            check_repeatable(self._world)
            yield "ok", "a seed and actions decide an episode"
        else:
            yield "warning", "with repeatable = false, entries play different episodes, and get no videos"

    def _seeds(self) -> _Notes:
        if not self._world.settings.repeatable:
            return
        given, counting = self._world.traits.seed_bits, seed_bits_that_count(self._world)
        if not counting:
            yield "warning", "no seed tried changed the start of an episode, so one script may fit them all"
        elif counting < given:
            yield "warning", f"it takes {given} bits, but only about the lowest {counting} make a difference"
        else:
            yield "ok", f"{given} bits"

    def _round_trips(self) -> _Notes:
        traits = self._world.traits
        if (obfuscator := traits.obfuscator) is None:
            return
        actions = batch_space(traits.plain.action_space, 256)
        actions.seed(0)
        space, observed = self._observed()
        trips = {
            "action": (traits.plain.action_space, [actions.sample()]),
            "observation": (space, observed),
        }
        lossy = {(each.purpose, each.field) for each in obfuscator.losses()}
        for purpose, (space, batches) in trips.items():
            encode, decode = (getattr(obfuscator, f"{verb}_{purpose}") for verb in ("encode", "decode"))
            errors = _errors(Layout(space), batches, [decode(encode(batch)) for batch in batches])
            if errors := {name: error for name, error in errors.items() if (purpose, name) not in lossy}:
                worst = max(errors, key=errors.__getitem__)
                if errors[worst] > _FAITHFUL:
                    yield "warning", f"{purpose} field {worst!r} comes back off by up to {errors[worst]:.2g}"
                else:
                    within = f"to within {errors[worst]:.1g}" if errors[worst] else "exactly"
                    yield "ok", f"{purpose}s come back {within}"

    def _cost(self) -> _Notes:
        world, budget = self._world, self._domain.budget
        rate, length = measure_pace(world, budget.cores)
        yield "ok", f"{rate:,.0f} steps a second, in a batch of {SPEED_ROWS}"
        if world is self._domain.worlds[0]:
            samples, episodes = budget.samples, self._domain.episodes
            work = {
                f"{samples:,} samples": (samples, "train_time", budget.train_time),
                f"{episodes:,} episodes of {length:,} steps": (
                    episodes * length,
                    "eval_time",
                    budget.eval_time,
                ),
            }
            for what, (steps, limit, allowed) in work.items():
                verdict: Verdict = "ok" if steps / rate < allowed else "warning"
                took = f"simulating {what} takes {format_duration(steps / rate)}"
                yield verdict, f"{took}, and {limit} is {format_duration(allowed)}"
        check_demonstrations(self._stage, self._domain, world)
        if (wanted := world.settings.demos) and wanted.path is None:
            frames, self.recording_seconds, size, at_most = project_recording(world, wanted, rate)
            cost = f"{format_duration(self.recording_seconds)} and {format_size(size)}"
            yield "ok", f"demonstrations: {'at most' if at_most else 'about'} {frames:,} frames, {cost}"


def _errors(layout: Layout, given: list[Any], returned: list[Any]) -> dict[str, float]:
    """For each field, the largest change that a round trip made, as a share of a large number."""
    errors = dict.fromkeys((leaf.name for leaf in layout.leaves), 0.0)
    for before, after in zip(given, returned, strict=True):
        for leaf, was, now in zip(layout.leaves, layout.flatten(before), layout.flatten(after), strict=True):
            was, now = np.asarray(was, np.float64), np.asarray(now, np.float64)
            error = np.max(np.abs(now - was) / np.maximum(np.abs(was), 1), initial=0)
            errors[leaf.name] = max(errors[leaf.name], float(error))
    return errors
