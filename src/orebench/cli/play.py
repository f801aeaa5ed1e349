from pathlib import Path
from typing import Annotated

import typer


def play(
    env: Annotated[str, typer.Argument(metavar="ENV", help="A voxel task, such as ObtainDiamond.")],
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the episodes in this dataset, new or existing.")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="The first episode's. Later ones count up. The default is random."),
    ] = None,
    variant: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Other textures and dynamics, and shuffled controls."),
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="For gym.make, such as max_episode_steps=1200. Repeatable."),
    ] = None,
    size: Annotated[
        int, typer.Option(metavar="N", min=64, max=2048, help="The view's side, in pixels.")
    ] = 640,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="The default is 8470, or else any free one."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Play a voxel task in the browser, and record demonstrations."""
    from contextlib import ExitStack, closing

    from orebench.cli.display import say
    from orebench.cli.loopback import stopping_on_signals
    from orebench.cli.playing.game import Game, count_seeds
    from orebench.cli.playing.recorder import Recorder
    from orebench.cli.playing.server import Server
    from orebench.cli.playing.setting import Setting

    setting, seeds = Setting.parse(env, variant, option or []), count_seeds(seed)
    with ExitStack() as stack:
        # In this order, a mistake in the other arguments leaves no empty dataset behind.
        server = stack.enter_context(Server(port))
        world = stack.enter_context(setting.make(size))
        recorder = stack.enter_context(closing(Recorder(record, setting, world))) if record else None
        game = Game(world, setting, seeds, recorder, say)
        with stopping_on_signals(server):
            if recorder:
                say(f"Recording in {recorder.summary()}.")
            say(f"Play {setting.env} at {server.url}\nCtrl-C quits.")
            if not no_browser:
                server.open_browser()
            server.host(game)
