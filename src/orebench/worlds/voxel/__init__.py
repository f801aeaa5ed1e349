"""A first-person voxel world with Minecraft 1.11's numbers and MineRL's tasks."""

from orebench.worlds.voxel.env import VoxelEnv
from orebench.worlds.voxel.vector import VoxelVectorEnv

__all__ = ["VoxelEnv", "VoxelVectorEnv"]
