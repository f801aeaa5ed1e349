"""What the single and the batched environments share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from orebench.worlds.checks import check_rendering
from orebench.worlds.mazes.batch import Batch, Views
from orebench.worlds.mazes.demonstrator import Demonstrator
from orebench.worlds.mazes.grid import DIRECTIONS
from orebench.worlds.mazes.picture import Painter
from orebench.worlds.mazes.variants import changes_of


class Mazes:
    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 8, "variants": True}  # noqa: RUF012

    def __init__(self, batch: Batch, rows: int | slice, render_mode: str | None, render_size: int) -> None:
        check_rendering(render_mode, render_size)
        self.batch, self.render_mode, self._painter = batch, render_mode, Painter(batch, int(render_size))
        self.metadata, self._rows = dict(self.metadata), rows

    def changes(self) -> dict[str, tuple[Any, Any]]:
        """What the variant changed: each name with what it was and what it has become."""
        return changes_of(self.batch.layout, self.batch.variation)

    def demonstrator(self) -> Callable[[], Any]:
        """A scripted player. Each call of it gives its actions for the mazes as they then stand."""
        return Demonstrator(self.batch, self._rows)

    def _spaces(self) -> tuple[Space[Any], Space[Any]]:
        """One maze's observations and actions."""
        layout = self.batch.layout
        views: dict[str, Space[Any]] = {
            name: spaces.Box(0, 1, shape, np.uint8) for name, shape in layout.views.items()
        }
        return spaces.Dict(views) if layout.has_map else views["room"], spaces.Discrete(len(DIRECTIONS))

    def _select(self, views: Views, rows: int | slice) -> Any:
        room, chart = views
        return {"map": chart[rows], "room": room[rows]} if len(chart) else room[rows]


def refusal(action: object) -> ValueError:
    return ValueError(f"An action is 0, 1, 2 or 3, for {', '.join(DIRECTIONS)}, not {action!r}.")
