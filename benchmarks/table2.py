"""Runs the bundled methods through a hidden round, and writes each one's row into docs/baselines.md.

python benchmarks/table2.py [NAME ...] [--out table2]

With no names it runs those that have no row yet, for about 25 minutes each. It resumes if it is stopped.
"""

import argparse
import hashlib
import re
from pathlib import Path

from torch.backends import cpu

from orebench.cli.display import Display, say
from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry
from orebench.referee.run import run
from orebench.referee.secret import Secret

PAGE = Path(__file__).parents[1] / "docs" / "baselines.md"
SECRET = Secret(hashlib.sha256(b"Our Table 2").digest())  # So that rows from separate runs compare.
MILESTONES = "log", "crafting_table", "wooden_pickaxe", "stone_pickaxe", "iron_ingot", "diamond"
ROW = re.compile(r"^(\| `(?P<name>[a-z-]+)` \|[^|]*\|)(?P<ours>.*)$", re.MULTILINE)


def cells(result: dict) -> str:
    if result["status"] != "scored":
        raise SystemExit(f"{result['name']}: {result['reason']} {result['detail']}")
    (domain,), (low, high) = result["domains"], result["interval"]
    rates = {milestone["name"]: milestone["rate"] for milestone in domain["milestones"]}
    figures = [f"{result['score']:.2f}", f"{low:.1f} to {high:.1f}", *(f"{rates[m]:.0%}" for m in MILESTONES)]
    figures += [f"{result['samples_used']:,}", f"{domain['eval_seconds'] / 60:.1f}", cpu.get_cpu_capability()]
    return "".join(f" {figure} |" for figure in figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--out", type=Path, default=Path("table2"))
    arguments, competition = parser.parse_args(), Competition.read(Path(__file__).with_suffix(".toml"))
    lacking = [row["name"] for row in ROW.finditer(PAGE.read_text()) if not re.search(r"\d", row["ours"])]
    for name in arguments.names or lacking:
        with Display() as display:
            entries = [find_entry(f"builtin:{name}")]
            document = run(competition, entries, arguments.out, secret=SECRET, watcher=display, say=say)
        (result,) = (entry for entry in document["rounds"][0]["entries"] if entry["name"] == name)
        page = PAGE.read_text()
        row = next(row for row in ROW.finditer(page) if row["name"] == name)
        PAGE.write_text(page[: row.start("ours")] + cells(result) + page[row.end() :])
        say(row[1] + cells(result))


if __name__ == "__main__":
    main()
