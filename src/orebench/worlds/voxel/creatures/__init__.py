"""Animals and monsters."""
