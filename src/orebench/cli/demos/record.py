from pathlib import Path
from typing import Annotated

import typer

from orebench.referee.errors import UserError


def record(
    env: Annotated[
        str, typer.Argument(metavar="ENV", help="A bundled environment, such as ObtainDiamond or GridMaze.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset. An unfinished one is resumed.")],
    episodes: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10_000_000, help="How many to record.")
    ] = None,
    frames: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Or whole episodes, until there are N frames.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same data.")] = 0,
    variant: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Other textures, action effects and dynamics.")
    ] = None,
    key: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Obfuscate observations and actions with this key.")
    ] = None,
    skill: Annotated[
        float, typer.Option(metavar="X", help="Of a voxel task's demonstrator, from 0 to 1.")
    ] = 1.0,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="For gym.make, such as max_episode_steps=1200. Repeatable."),
    ] = None,
) -> None:
    """Record an environment's scripted demonstrator."""
    from orebench.cli.demos.recording import record_script, world_of
    from orebench.referee.competition import Demos

    if (episodes is None) == (frames is None):
        raise UserError("Give either --episodes or --frames.")
    if not 0 <= skill <= 1:
        raise UserError(f"--skill must be from 0 to 1, not {skill:g}.")
    wanted = Demos(episodes=episodes, frames=frames, skill=skill)
    record_script(world_of(env, option or [], variant, key, wanted), seed, out)
