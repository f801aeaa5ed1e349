"""What the commands print. Names come from entrants, so none of it is ever read as markup."""

import statistics
import time
from pathlib import Path
from typing import Self

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn
from rich.table import Column, Table

from orebench.referee.progress import Update
from orebench.referee.report.document import Document
from orebench.referee.units import format_duration, format_score

console = Console(markup=False, emoji=False, highlight=False)

_SECONDS_BETWEEN_LINES = 30
_LOG_LINES = 20


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter in "\n\t" else "?" for letter in text)


def say(text: str) -> None:
    console.print(printable(text), soft_wrap=True)


class Display:
    """Watches long work: with bars on a terminal, and otherwise with a line now and then."""

    def __init__(self, *, bars: bool = True) -> None:
        self._live = bars and console.is_terminal
        self._bars = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=45)),
            BarColumn(bar_width=12),
            TextColumn("{task.fields[status]}", markup=False, table_column=Column(no_wrap=True, ratio=1)),
            console=console,
            transient=True,
            expand=True,
            refresh_per_second=4,
        )
        self._tasks: dict[str, TaskID] = {}
        self._began: dict[str, float] = {}
        self._last_line: dict[str, float] = {}

    def __call__(self, update: Update) -> None:
        activity, now = update.activity, time.monotonic()
        elapsed = now - self._began.setdefault(activity, now)
        if update.finished:
            if activity in self._tasks:
                self._bars.remove_task(self._tasks.pop(activity))
            say(f"{activity}: {', '.join(filter(None, [update.note or 'done', format_duration(elapsed)]))}")
            return
        left = ""
        # Before then, the time that starting took would swamp the estimate.
        if (update.fraction > 0.02 and elapsed > 1) or (update.fraction > 0 and elapsed > 30):
            left = f"about {format_duration(max(1, round(elapsed * (1 / update.fraction - 1))))} left"
        status = printable(", ".join(filter(None, [f"{update.fraction:.0%}", left, update.note])))
        if self._live:
            if activity not in self._tasks:
                self._tasks[activity] = self._bars.add_task(printable(activity), total=1, status=status)
            self._bars.update(self._tasks[activity], completed=update.fraction, status=status)
        elif (
            now - self._last_line.setdefault(activity, now - _SECONDS_BETWEEN_LINES + 5)
            > _SECONDS_BETWEEN_LINES
        ):
            self._last_line[activity] = now
            say(f"{activity}: {status}")

    def __enter__(self) -> Self:
        if self._live:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bars.stop()


def show_leaderboards(document: Document) -> None:
    for round_ in document["rounds"]:
        state = "released" if round_["released"] else "hidden" if round_["hidden"] else "open"
        say(f"\n{round_['name']} ({state})")
        if not round_["entries"]:
            say("No verdicts yet.")
            continue
        table = Table("#", Column("Entry", overflow="fold"), "Track", box=box.SIMPLE_HEAD, show_edge=False)
        for heading in ("Score", "95% interval", "Samples", "Forfeited"):
            table.add_column(heading, justify="right")
        for entry in round_["entries"]:
            scored = entry["status"] == "scored"
            table.add_row(
                str(entry["rank"] or "-"),
                printable(entry["name"]),
                (entry["track"] or "") + (f" #{entry['track_rank']}" if entry["track_rank"] else ""),
                format_score(entry["score"]) if scored else entry["status"],
                " to ".join(map(format_score, entry["interval"] or ())),
                f"{entry['samples_used']:,}",
                str(entry["forfeited"]),
            )
        console.print(table)
        if len(round_["domains"]) > 1:
            console.print("", _scores_by_domain(round_))
        for entry in round_["entries"]:
            if entry["status"] != "scored":
                say(f"{entry['name']}: {entry['reason']} {entry['detail']}")
            if entry["review"] == "flagged":
                say(f"{entry['name']}: Flagged for review. See the report, and decide with orebench rule.")
            elif entry["rulings"]:
                ruling = entry["rulings"][-1]
                say(f"{entry['name']}: {ruling['decision'].capitalize()} by a ruling. {ruling['reason']}")
        if advanced := [entry["name"] for entry in round_["entries"] if entry["advanced"]]:
            say(f"Advanced: {', '.join(advanced)}")


def _scores_by_domain(round_: Document) -> Table:
    table = Table("Domain", "Entry", box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("Mean return", "Normalised", "95% interval"):
        table.add_column(heading, justify="right")
    scored = [entry for entry in round_["entries"] if entry["status"] == "scored"]
    for index, domain in enumerate(round_["domains"]):
        for place, entry in enumerate(scored):
            played = entry["domains"][index]
            table.add_row(
                "" if place else printable(domain["env"]),
                printable(entry["name"]),
                format_score(statistics.fmean(played["returns"])),
                format_score(played["score"]),
                " to ".join(map(format_score, played["interval"])),
            )
    return table


def show_end_of_log(log: Path) -> None:
    if log.exists() and (lines := log.read_text(errors="replace").splitlines()):
        say("\n".join(["The end of the log:", *(f"  {line:.500}" for line in lines[-_LOG_LINES:])]))
