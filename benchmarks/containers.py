"""An entry's steps a second through a container engine, beside bubblewrap.

python benchmarks/containers.py podman
"""

import statistics
import sys

from through_referee import ROWS, SECONDS, from_an_entry

TURNS = 3


def main(engine: str) -> None:
    for rows in ROWS, None:
        turns = [
            {name: from_an_entry(rows, SECONDS, turn * ROWS, name) for name in ("bubblewrap", engine)}
            for turn in range(TURNS)
        ]
        for name in turns[0]:
            rate = statistics.mean(turn[name].rate for turn in turns)
            start = statistics.median(turn[name].seconds_to_start for turn in turns)
            print(f"{name}, {rows or 'single'}: {rate:,.0f} steps/s, starts in {start:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1])
