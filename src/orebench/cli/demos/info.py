import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from orebench.cli.demos.common import DatasetFolder, explaining, refuse_collection

_SPREAD = {"Mean": "mean", "SD": "std", "Min": "min", "25%": "lower_quartile", "Median": "median"}
_SPREAD |= {"75%": "upper_quartile", "Max": "max"}


def info(
    folder: DatasetFolder,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Describe a dataset: its size, returns, lengths, actions and items."""
    from orebench import demos
    from orebench.cli.display import say
    from orebench.demos.summary import summarise

    refuse_collection(folder)
    with explaining():
        summary = summarise(demos.open(folder))
    if as_json:
        print(json.dumps(summary, indent=2, allow_nan=False))
    else:
        say("\n\n".join(_aligned(rows) for rows in _tables(summary) if len(rows) > 1))


def _tables(summary: dict[str, Any]) -> Iterator[list[list[str]]]:
    """The first row of all but the first is its heading."""
    from orebench.referee.units import format_size

    episodes, steps, size, sampled = (
        summary[key] for key in ("episodes", "steps", "bytes", "sampled_episodes")
    )
    yield [
        ["Environment", summary["env"]],
        ["Source", summary["source"]],
        ["Metadata", json.dumps(summary["metadata"], ensure_ascii=False)],
        ["Episodes", f"{episodes:,}, of which {summary['terminated']:,} terminated"],
        ["Steps", f"{steps:,}"],
        ["Size", format_size(size) + (f", {size / steps:,.0f} bytes a step" if steps else "")],
    ]
    spreads = {name: summary[name.lower()] for name in ("Return", "Length") if summary[name.lower()]}
    yield [
        ["", *_SPREAD],
        *([name, *(_number(spread[key]) for key in _SPREAD.values())] for name, spread in spreads.items()),
    ]
    fields = {
        name: form for name, form in summary["observations"].items() if not name.startswith("inventory/")
    }
    yield [["Observation", "Form"], *([name, _form(form)] for name, form in fields.items())]
    sample = f" (from a sample of {sampled:,})" * (sampled < episodes)
    yield [
        ["Action", f"Use in the episodes{sample}"],
        *([name, _use(name, use)] for name, use in summary["actions"].items()),
    ]
    yield [
        ["Item", f"Episodes that held it{sample}"],
        *([name, _share(share)] for name, share in summary["items"].items()),
    ]


def _use(field: str, use: dict[str, Any]) -> str:
    if "shares" not in use:
        parts = [_form(use)]
        if "min" in use:
            parts += [f"{_number(use['min'])} to {_number(use['max'])}", f"SD {_number(use['std'])}"]
        return ", ".join(parts + ([f"zero in {_share(use['zero'])} of steps"] if use.get("zero") else []))
    if list(use["shares"]) == ["0", "1"] and field != "value":
        return f"pressed in {_share(use['shares']['1'])} of steps"
    ranked = sorted(use["shares"].items(), key=lambda pair: -pair[1])
    return ", ".join(f"{name}: {_share(share)}" for name, share in ranked if share)


def _form(form: dict[str, Any]) -> str:
    return f"{form['dtype']} {'x'.join(map(str, form['shape']))}".strip()


def _share(share: float) -> str:
    return f"{100 * share:.1g}%" if 0 < share < 0.001 else f"{share:.1%}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
