"""The static pages."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jinja2
from numpy.typing import NDArray

from orebench.referee.options import format_options
from orebench.referee.png import encode_png
from orebench.referee.report.document import Document
from orebench.referee.units import format_duration, format_score, format_size


@dataclass(frozen=True)
class Axis:
    """The scale that a round's intervals share."""

    ticks: list[float]

    def percent(self, value: float) -> str:
        return f"{100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2f}%"


def _axis(entries: list[Document]) -> Axis:
    """At most four steps of a round size, which cover zero and every interval."""
    ends = [0.0, *(end for entry in entries for end in entry["interval"] or ())]
    low, high = min(ends), max(ends) if any(ends) else 1.0
    magnitude = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = next(magnitude * factor for factor in (1, 2, 5, 10, 20) if magnitude * factor * 4 >= high - low)
    return Axis([step * index for index in range(math.floor(low / step), math.ceil(high / step) + 1)])


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def _polyline(curve: Document, seconds: float) -> str:
    """In a box of 100 by 100, with the curve's lowest value at the bottom and the whole training across."""
    low, high, end = min(curve["values"]), max(curve["values"]), max(seconds, *curve["seconds"], 1e-9)
    heights = [(high - value) / (high - low) if high > low else 0.5 for value in curve["values"]]
    points = zip(curve["seconds"], heights, strict=True)
    return " ".join(f"{100 * moment / end:.1f},{100 * height:.1f}" for moment, height in points)


def _data_url(rgb: NDArray[Any]) -> str:
    return f"data:image/png;base64,{base64.b64encode(encode_png(rgb)).decode()}"


def render_page(template: str, values: Mapping[str, Any]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "axis": _axis,
        "data_url": _data_url,
        "duration": format_duration,
        "figure": _figure,
        "options": format_options,
        "polyline": _polyline,
        "score": format_score,
        "size": format_size,
    }
    return templates.get_template(template).render(values)
