"""GridMaze and MazeRooms. To the kernels, a GridMaze is one room with a maze in it, and no map."""

from orebench.worlds.mazes.env import GridMazeEnv, MazeRoomsEnv
from orebench.worlds.mazes.vector import GridMazeVectorEnv, MazeRoomsVectorEnv

__all__ = ["GridMazeEnv", "GridMazeVectorEnv", "MazeRoomsEnv", "MazeRoomsVectorEnv"]
