"""Times Orebench beside its peers. Run it with `make bench`, on an otherwise idle machine.

Words on the command line choose the rows whose names hold any of them.
"""

import os
import platform
import sys
from functools import partial

import datasets
import footprint
import mazes
import scenes
import through_referee
from replays import replay_batch, replay_single
from timing import Side, against
from workloads import random_batch, random_single, vizdoom

ROW = "{:<46}{:>11}  {:<18}{:>11}{:>10}{:>6}"
PEER = Side("ViZDoom", vizdoom, is_peer=True)


def random(size: int, cores: int = 1) -> Side:
    return Side(
        f"Random actions, batch of {size}" + ", two cores" * (cores == 2),
        partial(random_batch, size, cores),
        cores,
    )


COMPARISONS = (
    against(Side("Replayed demonstrations, single", replay_single), PEER, 2.0),
    *(
        against(Side(f"Replayed demonstrations, batch of {n}", partial(replay_batch, n)), PEER, 2.0)
        for n in (16, 256)
    ),
    against(Side("Random actions, single", random_single), PEER, 1.3),
    *(against(random(size), PEER, 1.3) for size in (16, 256)),
    *(
        against(Side(f"Scene: {scene.__name__}, batch of {scenes.ROWS}", scene), PEER, None)
        for scene in (scenes.forest, scenes.cave, scenes.night, scenes.sprint)
    ),
    *(
        against(random(size, 2), Side("One core", partial(random_batch, size, 1)), aim)
        for size, aim in ((64, 1.7), (256, 1.8))
    ),
    *through_referee.comparisons(),
    *mazes.comparisons(),
    *datasets.comparisons(),
)


def main(words: list[str]) -> None:
    def is_chosen(name: str) -> bool:
        return not words or any(word.lower() in name.lower() for word in words)

    print(f"{platform.machine()}, {os.process_cpu_count()} cores, Python {platform.python_version()}")
    if is_chosen("footprint"):
        print(*footprint.figures(), sep="\n")
    print(ROW.format("Ours", "Steps/s", "Against", "Steps/s", "Ratio", "Aim"), flush=True)
    for name, other, measure, aim in COMPARISONS:
        if is_chosen(name):
            mine, theirs = measure()
            print(
                ROW.format(name, f"{mine:,.0f}", other, f"{theirs:,.0f}", f"{mine / theirs:.2f}", aim or ""),
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
