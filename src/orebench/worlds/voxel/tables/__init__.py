"""The rules of the game, as data."""
