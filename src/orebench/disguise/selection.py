"""Choosing the fields of an observation to keep."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gymnasium import Space
from gymnasium.spaces import Dict, Tuple

from orebench.demos.spaces import Layout


def select(fields: Iterable[str], own: Space[Any], family: Space[Any]) -> tuple[Space[Any], Space[Any]]:
    """Both spaces, with only the named fields."""
    wanted, known = [fields] if isinstance(fields, str) else list(fields), list(_field_names(family))
    if unknown := [name for name in wanted if name not in known]:
        raise ValueError(f"there is no observation field {unknown[0]!r}; there are: {', '.join(known)}")
    return _keep(own, wanted), _keep(family, wanted)


def check_encodable(space: Space[Any]) -> None:
    """Refuse text and the like, and name the fields that would do."""
    try:
        Layout(space)
    except TypeError as error:
        usable = list(_usable_fields(space))
        remedy = f". Leave it out with fields={usable!r}" if usable else ""
        raise TypeError(f"observation {error}{remedy}") from None


def _usable_fields(space: Space[Any], prefix: str = "") -> Iterator[str]:
    for key, child in children(space).items():
        try:
            Layout(child)
        except TypeError:
            yield from _usable_fields(child, f"{prefix}{key}/")
        else:
            yield f"{prefix}{key}"


def children(space: Space[Any]) -> dict[Any, Space[Any]]:
    if isinstance(space, Dict):
        return space.spaces
    return dict(enumerate(space)) if isinstance(space, Tuple) else {}


def _field_names(space: Space[Any], prefix: str = "") -> Iterator[str]:
    for key, child in children(space).items():
        yield f"{prefix}{key}"
        yield from _field_names(child, f"{prefix}{key}/")


def _keep(space: Space[Any], wanted: Sequence[str], prefix: str = "") -> Dict[Any]:
    """Only the wanted parts. What is left of a Tuple becomes a Dict keyed by position."""
    kept = []
    for key, child in children(space).items():
        if f"{prefix}{key}" in wanted:
            kept.append((key, child))
        elif any(name.startswith(f"{prefix}{key}/") for name in wanted):
            kept.append((key, _keep(child, wanted, f"{prefix}{key}/")))
    return Dict(kept)
