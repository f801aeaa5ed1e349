"""Durations, sizes and scores, as people write and read them."""

import re
from typing import Annotated

from pydantic import BeforeValidator

_SECONDS = {"ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_BYTES = {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12} | {
    f"{prefix}iB": 1024**power for power, prefix in enumerate("KMGT", start=1)
}
_AMOUNT = r"([0-9]{1,15}(?:\.[0-9]{1,15})?)\s*([A-Za-z]+)\s*"
_LONGEST_SECONDS = 365 * 86400


def _total(text: object, units: dict[str, float], example: str) -> float:
    advice = f'Write a number and a unit in quotes, such as "{example}". The units are {", ".join(units)}.'
    if not isinstance(text, str) or not re.fullmatch(rf"\s*(?:{_AMOUNT})+", text):
        raise ValueError(f"cannot read {text!r}. {advice}")
    scales = {unit.lower(): scale for unit, scale in units.items()}
    total = 0.0
    for number, unit in re.findall(_AMOUNT, text):
        if unit.lower() not in scales:
            raise ValueError(f'"{unit}" is not a unit. {advice}')
        total += float(number) * scales[unit.lower()]
    if total <= 0:
        raise ValueError(f"{text!r} must be more than zero.")
    return total


def parse_duration(text: object) -> float:
    """Seconds in a text such as "90s" or "1h 30m"."""
    seconds = _total(text, _SECONDS, "90m")
    if seconds > _LONGEST_SECONDS:
        raise ValueError(f"{text!r} is over the limit of 365d.")
    return seconds


def parse_size(text: object) -> int:
    """Bytes in a text such as "500MB" or "16GiB"."""
    return round(_total(text, {**_BYTES}, "16GiB"))


def format_duration(seconds: float) -> str:
    """The two largest units, such as "4d 2h"."""
    if seconds < 10:
        return f"{seconds:.2g}s"
    minutes, whole_seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours // 24, "d"), (hours % 24, "h"), (minutes, "m"), (whole_seconds, "s")]
    largest = next(index for index, (amount, _) in enumerate(parts) if amount)
    return " ".join(f"{amount}{unit}" for amount, unit in parts[largest : largest + 2] if amount)


def format_size(size: int) -> str:
    was_decimal = size % 1000 == 0 and size % 2**20 != 0 and len(str(size).rstrip("0")) <= 3
    units = ("TB", "GB", "MB", "kB") if was_decimal else ("TiB", "GiB", "MiB", "KiB")
    unit = next((unit for unit in units if size >= _BYTES[unit]), "B")
    return f"{size / _BYTES[unit]:.4g}{unit}"


def format_score(score: float) -> str:
    return f"{score:.2g}" if 0 < abs(score) < 0.1 else f"{score:,.2f}"


def format_estimate(score: float, interval: tuple[float, float]) -> str:
    return f"{format_score(score)} (95% interval {' to '.join(map(format_score, interval))})"


Duration = Annotated[float, BeforeValidator(parse_duration)]
Size = Annotated[int, BeforeValidator(parse_size)]
