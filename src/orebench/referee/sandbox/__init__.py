"""Running an entry's code where it can do no harm."""
