from typing import Annotated

import typer

from orebench.cli.arguments import (
    CompetitionFile,
    EntryName,
    NoSandbox,
    RehearsedDomain,
    RehearsedRound,
    SandboxName,
    wanted_sandbox,
)
from orebench.referee.errors import UserError


def train(
    file: CompetitionFile,
    entry: EntryName,
    round_name: RehearsedRound = None,
    domain: RehearsedDomain = None,
    debug: Annotated[
        bool,
        typer.Option(
            "--debug", help="In the foreground with no sandbox or time limit, so breakpoint() works."
        ),
    ] = False,
    sandbox: SandboxName = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Train an entry under a round's budget, into its model/ folder."""
    from orebench.cli.display import Display, say, show_end_of_log
    from orebench.referee.competition import Competition
    from orebench.referee.entry import find_entry
    from orebench.referee.rehearsal import rehearse_training
    from orebench.referee.units import format_duration

    competition, found = Competition.read(file), find_entry(entry)
    round_ = competition.round(round_name)
    chosen = [each for number, each in enumerate(round_.domains, 1) if domain in (None, number)]
    seconds = sum(round_.budget_of(each).train_time for each in chosen)
    limit = f", for at most {format_duration(seconds)}" if chosen and not debug else ""
    say(f'Training for round "{round_.name}"{" under a practice secret" * round_.retrain}{limit}.')
    with Display(bars=not debug) as display:
        rehearsed = rehearse_training(
            competition,
            round_,
            found,
            display,
            domain=domain,
            debug=debug,
            sandbox=wanted_sandbox(sandbox, no_sandbox),
        )
    for training, logs, model in rehearsed:
        if not debug:
            say(f"Log: {logs / 'train.log'}")
        if training.reason:
            show_end_of_log(logs / "train.log")
            raise UserError(f"{training.reason} {training.detail}")
        if any(model.iterdir()):
            say(f"Model: {model}")
        else:
            show_end_of_log(logs / "train.log")
            say(f"train saved nothing, so {model} is empty.")
