"""The game's server, which saves the episode however it stops."""

from contextlib import closing

from orebench.cli.loopback import PageServer
from orebench.cli.playing.game import Game
from orebench.cli.playing.handler import Handler

_USUAL_PORT = 8470
"""Browsers keep settings, such as the mouse's speed, by port."""


class Server(PageServer):
    game: Game

    def __init__(self, port: int | None) -> None:
        super().__init__(port, _USUAL_PORT, Handler)

    def host(self, game: Game) -> None:
        """Serve until `stop`, then end the episode in play."""
        self.game = game
        with closing(game):
            self.serve()
