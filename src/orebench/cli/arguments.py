"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

CompetitionFile = Annotated[Path, typer.Argument(metavar="FILE", help="The competition file.")]
EntryName = Annotated[str, typer.Argument(metavar="ENTRY", help="An entry's folder.")]
RehearsedDomain = Annotated[
    int | None, typer.Option("--domain", metavar="N", help="Only the round's Nth domain. The default is all.")
]
RehearsedRound = Annotated[
    str | None, typer.Option("--round", metavar="NAME", help="The round. The default is the first.")
]
