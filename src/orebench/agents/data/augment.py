"""Random changes to images [batch, stack, height, width, channels] that should change no decision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from orebench.agents.data.arrays import Images, Seen

type Augmentation = Callable[[Images, np.random.Generator], Images]


def augmented(seen: Seen, augmentations: Sequence[Augmentation], rng: np.random.Generator) -> Seen:
    for augment in augmentations if seen.images.size else ():
        seen = seen._replace(images=augment(seen.images, rng))
    return seen


@dataclass(frozen=True)
class Shift:
    """DrQ's: pad by repeating the edges, then crop each sample at its own offset (Yarats 2021)."""

    pixels: int = 4
    """At most a sixteenth of the side, so that no cell of a small grid is cropped off."""

    def __call__(self, images: Images, rng: np.random.Generator) -> Images:
        count, stack, height, width, channels = images.shape
        pad, line = min(self.pixels, min(height, width) // 16), width * channels
        if not pad:
            return images
        # Whole lines of bytes are copied many times faster than pixels are.
        lines = images.reshape(-1, line)
        edges = [*range(channels)] * pad, [*range(line - channels, line)] * pad
        padded = np.concatenate([lines.take(edges[0], axis=1), lines, lines.take(edges[1], axis=1)], axis=1)
        down, across = rng.integers(2 * pad + 1, size=(2, count, 1, 1))
        rows = np.clip(np.arange(height) + down - pad, 0, height - 1)
        rows = rows + height * np.arange(count * stack).reshape(count, stack, 1)
        shifted: Images = sliding_window_view(padded, line, axis=1)[rows, across * channels]
        return shifted.reshape(images.shape)


# These three change a whole batch alike, so that a sequence stays coherent.
def flip(images: Images, rng: np.random.Generator) -> Images:
    return images[:, :, :, ::-1].copy() if rng.random() < 0.5 else images


def transpose(images: Images, rng: np.random.Generator) -> Images:
    return (
        images.swapaxes(2, 3).copy() if rng.random() < 0.5 and images.shape[2] == images.shape[3] else images
    )


def shuffle_colours(images: Images, rng: np.random.Generator) -> Images:
    return images.take(rng.permutation(images.shape[-1]), axis=-1)
