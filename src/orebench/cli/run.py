from pathlib import Path
from typing import Annotated

import typer

from orebench.cli.arguments import CompetitionFile, NoSandbox, SandboxName, wanted_sandbox


def run(
    file: CompetitionFile,
    entries: Annotated[list[str], typer.Argument(metavar="ENTRY", help="Folders, or builtin:NAME.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go. A run there is resumed.")],
    secret: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A master secret of 64 hex digits. The default is new."),
    ] = None,
    round_name: Annotated[
        str | None, typer.Option("--round", metavar="NAME", help="Play only this round. The default is all.")
    ] = None,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, max=1024, help="Entries to judge at once.")] = 1,
    sandbox: SandboxName = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Run entries through the rounds of a competition."""
    from orebench.cli.display import Display, say, show_leaderboards
    from orebench.referee.competition import Competition
    from orebench.referee.entry import find_entry
    from orebench.referee.run import run as run_competition
    from orebench.referee.secret import Secret

    competition, found = Competition.read(file), [find_entry(entry) for entry in entries]
    master = Secret.read(secret) if secret else None
    try:
        with Display() as display:
            document = run_competition(
                competition,
                found,
                out,
                secret=master,
                secret_file=secret,
                round_name=round_name,
                jobs=jobs,
                sandbox=wanted_sandbox(sandbox, no_sandbox),
                watcher=display,
                say=say,
            )
    except KeyboardInterrupt:
        say("Interrupted. Repeat the command to resume: verdicts and finished trainings are kept.")
        raise
    show_leaderboards(document)
    say(f"\nTo publish: {out / 'public' / 'index.html'}\nFor you alone: {out / 'private' / 'index.html'}")
