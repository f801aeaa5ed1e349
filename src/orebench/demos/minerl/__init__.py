"""Reading the MineRL dataset ("MineRL: A Large-Scale Dataset of Minecraft Demonstrations")."""

KEY = "minerl"
"""Stands in a dataset's metadata for the key of MineRL's own obfuscator, which no round can have."""
