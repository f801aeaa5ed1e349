"""To and from Minari's datasets. Importing this module needs the `minari` extra."""

import errno
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import minari
import numpy as np
from gymnasium.envs.registration import EnvSpec
from minari.dataset._storages import hdf5_storage  # noqa: F401  It fails here if Pillow is missing.
from minari.dataset.minari_dataset import DATASET_ID_RE
from minari.dataset.minari_storage import METADATA_FILE_NAME, MinariStorage, is_image_space

from orebench.demos import spaces
from orebench.demos.copying import PART, Tell, parts_of, write_episode
from orebench.demos.dataset import Dataset
from orebench.demos.episode import Episode
from orebench.demos.format import DatasetError
from orebench.demos.writer import Writer

_OURS = "orebench"
"""The key under which Minari's metadata keeps what it has no place for, such as an enumeration's names."""


def export_minari(dataset: Dataset, folder: Path, name: str | None, spec: EnvSpec | None, tell: Tell) -> int:
    """Make `folder`, which appears only when it is whole, and return its number of episodes."""
    name = name or re.sub(r"[^-\w]|-v\d+$", "", folder.resolve().name) + _version_in(folder.resolve().name)
    if not ((match := DATASET_ID_RE.fullmatch(name)) and match["version"]):
        raise DatasetError(folder, f'"{name}" is not an id that Minari takes, such as "treechop/human-v0"')
    if folder.exists() and any(folder.iterdir()):
        raise DatasetError(folder, "it is not empty")
    layouts = spaces.Layout(dataset.observation_space), spaces.Layout(dataset.action_space)
    leaves = [leaf for layout in layouts for leaf in layout.leaves]
    for leaf in leaves:
        if any("/" in str(key) for key in leaf.keys):
            raise DatasetError(dataset.path, f'Minari cannot hold the field "{leaf.name}": a key has a slash')
    folder.parent.mkdir(parents=True, exist_ok=True)
    needed = dataset.steps * sum(int(np.prod(leaf.shape)) * leaf.dtype.itemsize for leaf in leaves)
    if needed > (free := shutil.disk_usage(folder.parent).free):
        raise DatasetError(folder, f"it would take {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free")
    episodes = np.flatnonzero(dataset.lengths).tolist()  # Minari cannot hold one without steps.
    with (
        tempfile.TemporaryDirectory(".partial", f".{folder.name}.", folder.parent) as draft,
        _writing(folder),
    ):
        (whole := Path(draft, "dataset")).mkdir()
        storage = MinariStorage.new(
            whole / "data", dataset.observation_space, dataset.action_space, spec, jpeg_encoding=False
        )
        ours: dict[str, Any] = {"env": dataset.env, "source": dataset.source, "metadata": dataset.metadata}
        ours["spaces"] = [spaces.describe(layout.space) for layout in layouts]
        with h5py.File(whole / "data" / "main_data.hdf5", "w", track_order=True) as file:
            done = 0
            for number, position in enumerate(episodes):
                _write_group(file.create_group(f"episode_{number}"), number, episode := dataset[position])
                done += len(episode)
                tell(done / dataset.steps, done)
        sizes = {"total_episodes": len(episodes), "total_steps": done, "dataset_size": storage.get_size()}
        storage.update_metadata(
            {"dataset_id": name, "minari_version": minari.__version__, _OURS: ours} | sizes
        )
        whole.replace(folder)
    return len(episodes)


def _version_in(name: str) -> str:
    return match[0] if (match := re.search(r"-v\d+$", name)) else "-v0"


def _write_group(group: h5py.Group, number: int, episode: Episode) -> None:
    """Minari's own writer would hold a whole episode, and cut its frames into slow chunks."""
    group.attrs.update({"id": number, "total_steps": len(episode), _OURS: json.dumps(episode.metadata)})
    if type(seed := episode.metadata.get("seed")) is int and 0 <= seed < 2**64:
        group.attrs["seed"] = seed
    is_last = np.arange(len(episode)) == len(episode) - 1
    columns = {"observations": episode.observations, "actions": episode.actions, "rewards": episode.rewards}
    endings = {"terminations": is_last & episode.terminated, "truncations": is_last & episode.truncated}
    _write_fields(group, columns | endings | {"infos": {}})


def _write_fields(group: h5py.Group, fields: dict[str, Any] | tuple[Any, ...]) -> None:
    named = fields if isinstance(fields, dict) else {f"_index_{at}": each for at, each in enumerate(fields)}
    for name, values in named.items():
        if isinstance(values, dict | tuple):
            _write_fields(group.create_group(name), values)
        elif isinstance(values, np.ndarray):
            group[name] = values
        else:
            column = group.create_dataset(name, values.shape, values.dtype)
            for start in range(0, len(values), PART):
                column[start : start + PART] = values[start : start + PART]


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        full = getattr(error, "errno", None) == errno.ENOSPC
        raise DatasetError(folder, f"it cannot be written: {'the disk is full' if full else error}") from None


class MinariSource:
    """A Minari dataset's folder, or its data/ folder."""

    def __init__(self, folder: Path) -> None:
        self._data = folder if (folder / METADATA_FILE_NAME).is_file() else folder / "data"
        if not (self._data / METADATA_FILE_NAME).is_file():
            raise DatasetError(folder, f"not a Minari dataset: it has no data/{METADATA_FILE_NAME}")
        with self._reading():
            self._facts = facts = MinariStorage.read_raw_metadata(self._data)
            if not {"observation_space", "action_space"} <= facts.keys():
                raise ValueError("it does not state its spaces, and finding them would run the code it names")
            self._storage = storage = MinariStorage.read(self._data)
            # JSON that a dataset can hold has no infinity.
            self._spec = json.loads(facts.get("env_spec") or "{}", parse_constant=str)
            self._ours = facts.get(_OURS, {})
            own = [spaces.restore(each) for each in self._ours.get("spaces", ())]
            self._layouts = [*map(spaces.Layout, own or (storage.observation_space, storage.action_space))]
            self.episodes: int = facts["total_episodes"]
        self.env: str | None = self._ours.get("env") or self._spec.get("id")
        leaves = (leaf for layout in self._layouts for leaf in layout.leaves)
        self.is_lossy = storage.jpeg_encoding and any(is_image_space(leaf.space) for leaf in leaves)

    def _metadata(self) -> dict[str, Any]:
        options = dict(self._spec.get("kwargs") or {})
        theirs = {"variant": options.pop("variant", None), "options": options}
        if wrappers := [each["name"] for each in self._spec.get("additional_wrappers") or ()]:
            theirs["wrappers"] = wrappers
        # This keeps the episodes of two datasets from being taken for one interrupted import.
        origin = {name: self._facts.get(name) for name in ("dataset_id", "total_episodes", "total_steps")}
        return {**self._ours.get("metadata", theirs), "minari": origin}

    def import_into(self, folder: Path, env: str, tell: Tell) -> None:
        """Adds the episodes that `folder` lacks."""
        seen, done = self._layouts
        source, frames = self._ours.get("source", "imported"), 0
        with Writer(
            folder, seen.space, done.space, env=env, source=source, metadata=self._metadata()
        ) as writer:
            wanted = sorted(set(range(self.episodes)) - set(writer.finished))
            with self._reading():
                notes = list(self._storage.get_episode_metadata(wanted))
                for count, episode in enumerate(self._storage.get_episodes(wanted)):
                    steps = len(episode["rewards"])
                    write_episode(
                        writer,
                        wanted[count],
                        parts_of(seen, episode["observations"], steps + 1),
                        episode["actions"],
                        episode["rewards"],
                        terminated=bool(np.any(episode["terminations"][-1:])),
                        metadata=_episode_metadata(notes[count]),
                    )
                    frames += steps
                    tell((count + 1) / len(wanted), frames)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except DatasetError:
            raise
        except Exception as error:  # Minari checks its files with assertions, if at all.
            cause = (
                error if isinstance(error, ValueError | TypeError | ImportError | OSError) else repr(error)
            )
            raise DatasetError(self._data, f"it cannot be imported: {cause}") from None


def _episode_metadata(notes: dict[str, Any]) -> dict[str, Any]:
    if _OURS in notes:
        return dict(json.loads(notes[_OURS]))
    # A seed does not give the episode again if its reset also had options.
    return {} if notes.get("seed") is None or notes.get("options") else {"seed": int(notes["seed"])}
