"""The referee: it reads a competition, runs entries through its rounds, and reports the results."""
