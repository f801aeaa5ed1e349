from pathlib import Path
from typing import Annotated

import typer

from orebench.referee.errors import UserError


def rule(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a run.")],
    entry: Annotated[str, typer.Argument(metavar="NAME", help="The entry, as the results name it.")],
    allow: Annotated[
        str | None, typer.Option(metavar="REASON", help="Accept its findings, or lift a disqualification.")
    ] = None,
    disqualify: Annotated[
        str | None, typer.Option(metavar="REASON", help="Take away its rank, and its place in later rounds.")
    ] = None,
    round_name: Annotated[
        str | None, typer.Option("--round", metavar="NAME", help="The round. The default is all of them.")
    ] = None,
) -> None:
    """Record a ruling on an entry. Its reason is public at once."""
    from orebench.cli.display import say, show_leaderboards
    from orebench.referee.rulings import record_ruling
    from orebench.referee.store import Store

    if (allow is None) == (disqualify is None):
        raise UserError("Give either --allow REASON or --disqualify REASON.")
    store, reason = Store(folder), allow or disqualify or ""
    document = record_ruling(store, entry, "disqualified" if allow is None else "allowed", reason, round_name)
    show_leaderboards(document)
    if any(round_["admit"] for round_ in document["rounds"]):
        say("\nIf this changes who advances, repeat the orebench run command.")
    say(f"\nTo publish: {store.public / 'index.html'}")
