"""The `orebench demos` commands, one file each."""

import typer

app = typer.Typer(
    help="Record, import, export and look at demonstrations.", no_args_is_help=True, rich_markup_mode=None
)
