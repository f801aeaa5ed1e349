"""What `orebench check` prints."""

from collections.abc import Sequence, Set
from pathlib import Path

from rich import box
from rich.table import Table

from orebench.cli.display import console, printable, say
from orebench.referee.entry import Entry
from orebench.referee.minerl_layout import porting_notes
from orebench.referee.results import Finding, Result
from orebench.referee.rules import FOR_A_PERSON, MANIFEST, RULES, Rule


def show_findings(entry: Entry, applied: Set[Rule], findings: Sequence[Finding]) -> None:
    table = Table("Rule", "Asks for", "Outcome", box=box.SIMPLE_HEAD, show_edge=False)
    for rule in RULES:
        if any(finding.rule == rule.name for finding in findings):
            outcome = "REJECTED" if rule.rejects else "FLAGGED"
        elif rule not in applied:
            outcome = "does not apply"
        else:
            outcome = "not checked" if entry.problem and rule is not MANIFEST else "passed"
        table.add_row(rule.name, rule.demand, outcome)
    console.print(table)
    if findings:
        say(
            "\n".join(
                ["", *(f"{each.place or entry.name}: {each.rule}: {each.message}" for each in findings)]
            )
        )
    if notes := porting_notes(entry):
        places = (f"{file}:{line}: {message}" for file, line, message in notes)
        say("\n".join(["\nIt was written for MineRL. To run on today's libraries:", *places]))
    say("\n".join(["\nA person must still check that:", *(f"  - {rule}" for rule in FOR_A_PERSON)]))


def show_dry_run(result: Result, folders: Sequence[Path]) -> bool:
    """With the whole of every log. Returns whether it went without a fault."""
    for log in (folder / name for folder in folders for name in ("train.log", "eval.log")):
        if log.exists():
            print(f"\n{log}:\n{printable(log.read_text(errors='replace')).rstrip() or '(empty)'}", flush=True)
    forfeits = [forfeit for domain in result.domains for forfeit in domain.forfeits]
    for fault in [result] if result.reason else forfeits:
        say(f"\n{fault.reason} {fault.detail}")
    if result.reason or forfeits:
        return False
    episodes = sum(len(domain.returns) for domain in result.domains)
    say(f"\nIt trained with {result.samples_used:,} samples, and played {episodes} short episodes.")
    return True
