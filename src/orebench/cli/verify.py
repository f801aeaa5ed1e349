from pathlib import Path
from typing import Annotated

import typer

from orebench.referee.errors import UserError


def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A competition's public folder.")],
    round_name: Annotated[
        str | None, typer.Option("--round", metavar="NAME", help="The default is every released round.")
    ] = None,
    hashes: Annotated[
        list[str] | None,
        typer.Option(
            "--hash", metavar="HEX", help="The hash that a round published at its start. One a round."
        ),
    ] = None,
    trust: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Run the outside environments that the results name. FOLDER has the organiser's files.",
        ),
    ] = None,
) -> None:
    """Replay a released round's actions, and check every return, score and rank."""
    from orebench.cli.display import Display, say
    from orebench.referee import verifying

    with Display() as display:
        outcome = verifying.verify(
            folder, round_name=round_name, trusted=trust, hashes=hashes or (), watcher=display
        )
    say("\n".join(["", *outcome.notes, *outcome.confirmed, *outcome.problems]))
    if outcome.problems:
        raise UserError("The results are not verified.")
    say("Verified.")
