"""A reader written from docs/dataset-format.md alone, with another Zstandard library and none of our code."""

import json
import math
import struct
import zlib
from compression import zstd
from functools import reduce
from operator import getitem

import numpy as np
from gymnasium import spaces as gs
from gymnasium.vector.utils import batch_space

from orebench import demos


def read(folder, name):
    manifest = json.loads((folder / "dataset.json").read_text())
    checksum = manifest.pop("checksum")
    assert zlib.crc32(json.dumps(manifest, sort_keys=True, separators=(",", ":")).encode()) == checksum
    data = (folder / name).read_bytes()
    assert struct.unpack("<8sI", data[:12]) == (b"OREBENCH", manifest["format"])
    table_size, summary_size, crc, magic = struct.unpack("<QII8s", data[-24:])
    index = data[-24 - summary_size - table_size : -24]
    summary, entries = json.loads(index[table_size:]), struct.iter_unpack("<QII", index[:table_size])
    assert (magic, crc, summary["dataset"]) == (b"OREBENCH", zlib.crc32(index), checksum)
    fields = {}
    for stream in manifest["streams"]:
        group = stream["name"].split("/")[0]
        count, raw = summary["steps"] + (group == "observations"), b""
        for _ in range(math.ceil(count / stream["run"])):
            offset, size, crc = next(entries)
            assert zlib.crc32(data[offset : offset + size]) == crc
            raw += zstd.decompress(data[offset : offset + size])
        records, at = np.frombuffer(raw, np.uint8).reshape(count, stream["size"]), 0
        for field in stream["fields"]:
            dtype = np.dtype(field["dtype"]).newbyteorder("<")
            end = at + dtype.itemsize * math.prod(field["shape"])
            fields[group, *field["keys"]] = records[:, at:end].copy().view(dtype).reshape(-1, *field["shape"])
            at = end
    assert next(entries, None) is None
    return summary, fields


def test_the_documented_format_is_enough_for_another_reader(tmp_path):
    observations = gs.Dict(
        pov=gs.Box(0, 255, (20, 20, 3), np.uint8),
        held=gs.Dict(lit=gs.MultiBinary(3), kind=gs.Discrete(9), weight=gs.Box(-1, 1, (2, 2), np.float64)),
    )
    actions = gs.Tuple([gs.MultiDiscrete([2, 5]), gs.Box(-1, 1, (300,)), gs.Box(-9, 9, (), np.int16)])
    steps, written = 1030, {"rewards": np.arange(1030) / 8}
    for name, space, count in ("observations", observations, steps + 1), ("actions", actions, steps):
        batched = batch_space(space, count)
        batched.seed(0)
        written[name] = batched.sample()
    with demos.Writer(tmp_path, observations, actions, env="Toy-v0", source="agent") as writer:
        first, rest = (
            writer.observations.map(lambda leaf, part=part: leaf[part], written["observations"])
            for part in (0, slice(1, None))
        )
        episode = writer.episode(7, first, metadata={"seed": 5})
        episode.extend(written["actions"], written["rewards"], rest)
        episode.finish(terminated=True)

    summary, fields = read(tmp_path, "episode-000007.ore")
    assert (summary["steps"], summary["terminated"], summary["metadata"]) == (steps, True, {"seed": 5})
    assert summary["return"] == written["rewards"].sum()
    assert len(fields) == 8
    for keys, values in fields.items():
        assert np.array_equal(values, reduce(getitem, keys, written))
