from typing import Annotated

import typer

from orebench.cli.arguments import CompetitionFile, EntryName, RehearsedRound
from orebench.referee.errors import UserError


def train(
    file: CompetitionFile,
    entry: EntryName,
    round_name: RehearsedRound = None,
    debug: Annotated[
        bool, typer.Option("--debug", help="In the foreground and with no time limit, so breakpoint() works.")
    ] = False,
) -> None:
    """Train an entry under a round's budget, into its model/ folder."""
    from orebench.cli.display import Display, say, show_end_of_log
    from orebench.referee.competition import Competition
    from orebench.referee.entry import find_entry
    from orebench.referee.rehearsal import rehearse_training
    from orebench.referee.units import format_duration

    competition, found = Competition.read(file), find_entry(entry)
    round_ = competition.round(round_name)
    limit = "" if debug else f", for at most {format_duration(round_.budget.train_time)}"
    say(f'Training for round "{round_.name}"{" under a practice secret" * round_.retrain}{limit}.')
    with Display(bars=not debug) as display:
        training, logs = rehearse_training(competition, round_, found, display, debug=debug)
    if not debug:
        say(f"Log: {logs / 'train.log'}")
    if training.reason:
        show_end_of_log(logs / "train.log")
        raise UserError(f"{training.reason} {training.detail}")
    model = found.submitted_model(round_.name, 0)
    if any(model.iterdir()):
        say(f"Model: {model}")
    else:
        show_end_of_log(logs / "train.log")
        say(f"train saved nothing, so {model} is empty.")
