from pathlib import Path
from typing import Annotated

import typer


def release(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a run.")],
    round_name: Annotated[
        str | None,
        typer.Option("--round", metavar="NAME", help="The round. The default is all that were played."),
    ] = None,
) -> None:
    """Publish a round's details, actions and secret. It then takes no more entries."""
    from orebench.cli.display import say
    from orebench.referee import report
    from orebench.referee.store import Store

    store = Store(folder)
    document = report.release(store, round_name)
    say(f"Released: {', '.join(round_['name'] for round_ in document['rounds'] if round_['released'])}")
    say(f"To publish: {store.public / 'index.html'}")
