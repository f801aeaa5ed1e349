"""The `orebench demos` commands, one file each."""

import typer

from orebench.cli.demos import import_minerl, info, minari, record, view

app = typer.Typer(
    help="Record, import, export and look at demonstrations.", no_args_is_help=True, rich_markup_mode=None
)
for _command in (
    record.record,
    import_minerl.import_minerl,
    minari.import_minari,
    minari.export_minari,
    info.info,
    view.view,
):
    app.command()(_command)
