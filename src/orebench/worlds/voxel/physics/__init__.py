"""What happens in a tick to the player, to items and to blocks."""
