"""The `orebench` command. Each command imports what it needs when it runs, so that --help is quick."""

import signal
import sys

import typer

from orebench.cli import (
    check,
    demo,
    demos,
    doctor,
    evaluate,
    init,
    minerl,
    new,
    play,
    release,
    rule,
    run,
    train,
    variant,
    verify,
)
from orebench.referee.errors import RefereeError, UserError

app = typer.Typer(
    help="Reinforcement-learning competitions that hard-coding, compute and luck cannot win.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    demo.demo,
    init.init,
    doctor.doctor,
    run.run,
    rule.rule,
    release.release,
    verify.verify,
    variant.variant,
    new.new,
    check.check,
    train.train,
    evaluate.evaluate,
    play.play,
):
    app.command()(_command)
# What follows the script's name is the script's own.
app.command(context_settings={"allow_interspersed_args": False})(minerl.minerl)
app.add_typer(demos.app, name="demos")


def main() -> None:
    # Leaving by an exception stops the entries and removes their workspaces.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="orebench")
    except (UserError, RefereeError) as error:
        sys.exit(f"Error: {str(error).strip()}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"Error: {error.filename}: {error.strerror}.")
