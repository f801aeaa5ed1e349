"""Losses as pure functions, with one value for each sample."""
