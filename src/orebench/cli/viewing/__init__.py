"""The page of `orebench demos view`, and what feeds it."""
