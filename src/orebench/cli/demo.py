from pathlib import Path
from typing import Annotated

import typer

_DEMO = Path(__file__).parent / "bundled" / "demo"
_RULING = "It breaks the rule against hard-coding, and takes part to show what a hidden round does to that."


def demo(out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go.")] = Path("demo")) -> None:
    """Hold the bundled example competition, start to leaderboard."""
    from orebench.cli.display import Display, say, show_leaderboards
    from orebench.referee import report
    from orebench.referee.competition import Competition
    from orebench.referee.entry import find_entry
    from orebench.referee.rulings import record_ruling
    from orebench.referee.run import run
    from orebench.referee.store import Store

    competition = Competition.read(_DEMO / "competition.toml")
    entries = [find_entry(entry) for entry in ("builtin:random", "builtin:bc", str(_DEMO / "hard-coded"))]
    with Display() as display:
        run(competition, entries, out, trusted=True, watcher=display, say=say)
    record_ruling(Store(out), "hard-coded", "allowed", _RULING)
    show_leaderboards(report.release(Store(out)))
    say(f"\nThe leaderboard, with videos: {(out / 'public' / 'index.html').absolute()}")
