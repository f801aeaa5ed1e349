"""What an entry reported in training, thinned to curves that a page can draw."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from orebench.referee.results import Curve

_MOST_CURVES, _MOST_POINTS, _LONGEST_NAME = 16, 60, 40
_LARGEST = 1e300  # Means and differences of such values stay finite.
_COUNTERS = {"updates"}


def read_curves(metrics: Path) -> list[Curve]:
    """Of the first metrics that have several values, returns first. A point is a run's mean."""
    series: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for report in map(json.loads, metrics.read_text().splitlines() if metrics.exists() else ()):
        for name, value in report["metrics"].items() if report["phase"] == "train" else ():
            if value is not None and name not in _COUNTERS:
                series[name].append((report["seconds"], value))
    names = sorted((name for name in series if len(series[name]) > 1), key=lambda name: "return" not in name)
    return [_curve(name, series[name]) for name in names[:_MOST_CURVES]]


def _curve(name: str, points: list[tuple[float, float]]) -> Curve:
    runs = np.array_split(np.clip(points, -_LARGEST, _LARGEST), min(len(points), _MOST_POINTS))
    seconds, values = (
        [float(f"{number:.5g}") for number in column] for column in np.array([run.mean(0) for run in runs]).T
    )
    label = "".join(letter if letter.isprintable() else "?" for letter in name[:_LONGEST_NAME])
    return Curve(name=label, seconds=seconds, values=values)
