"""Demonstrations on disk: a lossless, checksummed format with its writer and its reader."""

from orebench.demos import spaces
from orebench.demos.dataset import Dataset
from orebench.demos.dataset import open_dataset as open
from orebench.demos.episode import Episode, Frames
from orebench.demos.format import DatasetError, Source
from orebench.demos.pytorch import TorchDataset
from orebench.demos.shelf import Batch, Transitions
from orebench.demos.writer import BatchWriter, EpisodeWriter, Writer

__all__ = [
    "Batch",
    "BatchWriter",
    "Dataset",
    "DatasetError",
    "Episode",
    "EpisodeWriter",
    "Frames",
    "Source",
    "TorchDataset",
    "Transitions",
    "Writer",
    "open",
    "spaces",
]
