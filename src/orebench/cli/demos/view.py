from typing import Annotated

import typer

from orebench.cli.demos.common import DatasetFolder, explaining, refuse_collection
from orebench.referee.errors import UserError


def view(
    folder: DatasetFolder,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The default, 0, is any free one.")
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Watch a dataset's episodes in the browser, beside their actions, inventory and rewards."""
    from orebench import demos
    from orebench.cli.display import say
    from orebench.cli.loopback import stopping_on_signals
    from orebench.cli.viewing.server import Viewer

    refuse_collection(folder)
    with explaining():
        dataset = demos.open(folder)
    if not dataset:
        raise UserError(f"{folder} holds no episode.")
    with Viewer(dataset, port) as server, stopping_on_signals(server):
        say(f"Watch {folder} at {server.url}\nCtrl-C quits.")
        if not no_browser:
            server.open_browser()
        server.serve()
