from pathlib import Path
from typing import Annotated

import typer


def minerl(
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", exists=True, dir_okay=False)],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[ARGUMENT]...", help="For the script.")
    ] = None,
    episodes: Annotated[
        int, typer.Option(metavar="N", min=1, help="Demonstrations to record of each task that it loads.")
    ] = 20,
) -> None:
    """Run a script that was written for MineRL, with stand-ins for gym and minerl."""
    import os
    import sys

    import platformdirs

    import orebench
    from orebench.kit.minerl import path_with_stand_ins, sources
    from orebench.kit.minerl.templates import DATA_FOLDER

    cache = platformdirs.user_cache_path("orebench") / "minerl" / orebench.__version__
    sources.announce(sources.BundledSource(cache, episodes), cache / f"source-{episodes}")
    os.environ["PYTHONPATH"] = path_with_stand_ins()
    os.environ.setdefault("MINERL_DATA_ROOT", f"{DATA_FOLDER}/")
    os.execv(sys.executable, [sys.executable, "--", str(script), *(arguments or [])])
