"""A first-person voxel world with Minecraft 1.11's numbers and MineRL's tasks."""

from orebench.worlds.voxel.env import VoxelEnv, VoxelVectorEnv

__all__ = ["VoxelEnv", "VoxelVectorEnv"]
