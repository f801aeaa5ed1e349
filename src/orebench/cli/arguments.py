"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from orebench.referee.errors import UserError

CompetitionFile = Annotated[Path, typer.Argument(metavar="FILE", help="The competition file.")]
EntryName = Annotated[str, typer.Argument(metavar="ENTRY", help="An entry's folder.")]
RehearsedDomain = Annotated[
    int | None, typer.Option("--domain", metavar="N", help="Only the round's Nth domain. The default is all.")
]
RehearsedRound = Annotated[
    str | None, typer.Option("--round", metavar="NAME", help="The round. The default is the first.")
]
SandboxName = Annotated[
    str | None,
    typer.Option(
        "--sandbox", metavar="NAME", help="bubblewrap, podman or docker. The default is the first that works."
    ),
]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Let entries do whatever your account can. Results record this.")
]


def wanted_sandbox(name: str | None, no_sandbox: bool) -> str | None:
    if name and no_sandbox:
        raise UserError("Give --sandbox or --no-sandbox, not both.")
    return "none" if no_sandbox else name
