from pathlib import Path
from typing import Annotated

import typer

from orebench.cli.arguments import NoSandbox, SandboxName, wanted_sandbox
from orebench.referee.errors import UserError

_DEFAULT = Path(__file__).parent / "bundled" / "check.toml"


def check(
    entry: Annotated[str, typer.Argument(metavar="ENTRY", help="An entry's folder, or builtin:NAME.")],
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A competition file. The default is a round of ObtainDiamond."),
    ] = None,
    round_name: Annotated[
        str | None,
        typer.Option(
            "--round", metavar="NAME", help="The default is every round's rules, and the last's dry run."
        ),
    ] = None,
    seconds: Annotated[
        int, typer.Option(metavar="N", min=0, max=86_400, help="How long the dry run trains. 0 skips it.")
    ] = 20,
    sandbox: SandboxName = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Check an entry against the rules, and give it a short dry run."""
    from orebench.cli.display import Display, say
    from orebench.cli.findings import show_dry_run, show_findings
    from orebench.referee.competition import Competition
    from orebench.referee.dry_run import dry_run
    from orebench.referee.entry import find_entry
    from orebench.referee.rules import Rulebook
    from orebench.referee.secret import PRACTICE
    from orebench.referee.stage import set_stage

    found, competition = find_entry(entry), Competition.read(file or _DEFAULT)
    wanted = wanted_sandbox(sandbox, no_sandbox)
    rounds = competition.rounds if round_name is None else [competition.round(round_name)]
    stages = [set_stage(competition, round_, PRACTICE, Path()) for round_ in rounds]
    books = [Rulebook(stage) for stage in stages]
    rejections = [rejection for book in books if (rejection := book.rejection(found))][:1]
    flags = list(dict.fromkeys(finding for book in books for finding in book.flags(found)))
    show_findings(found, {rule for book in books for rule in book.rules}, rejections + flags)
    if rejections:
        raise UserError(f'"{found.name}" would be rejected.')
    if seconds:
        say(f'\nA dry run of round "{rounds[-1].name}", training for at most {seconds}s:')
        with Display() as display:
            result, folders = dry_run(competition, stages[-1], found, seconds, wanted, display)
        if not show_dry_run(result, folders):
            raise UserError("The dry run failed. If the entry needs longer to save a model, raise --seconds.")
    say(f'\n"{found.name}" ' + ("would run, flagged for review." if flags else "passes."))
