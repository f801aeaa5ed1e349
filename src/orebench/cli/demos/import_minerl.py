from pathlib import Path
from typing import Annotated

import typer

from orebench.cli.demos.common import explaining
from orebench.referee.errors import UserError


def import_minerl(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="A folder, tar file or zip file.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The dataset, or a folder with one for each environment.")
    ],
    no_video: Annotated[bool, typer.Option("--no-video", help="Import everything but the frames.")] = False,
    env: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Only this environment, such as MineRLTreechop-v0."),
    ] = None,
    key: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Obfuscate plain data under this key.")
    ] = None,
) -> None:
    """Import MineRL's dataset: version 1, 3 or 4, plain or VectorObf. Run it again to resume."""
    from orebench.cli.demos.minerl_plan import Plan
    from orebench.demos.archives import members_of
    from orebench.demos.minerl.trajectories import find_trajectories

    if no_video and key is not None:
        raise UserError("--key needs the frames, which every obfuscated observation has. Drop --no-video.")
    with explaining(), members_of(source) as members:
        if not (trajectories := find_trajectories(members)):
            raise UserError(f"{source} holds no MineRL trajectory: no folder in it has a rendered.npz.")
        Plan(trajectories, env, video=not no_video, key=key).carry_out(out)
