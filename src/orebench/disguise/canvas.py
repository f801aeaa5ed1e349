"""Drawing an observation's pictures into `pov`, and reading them back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.disguise.fields import bounds
from orebench.disguise.pictures import POV_BYTES, POV_SHAPE, Panel, Picture
from orebench.disguise.scaling import BRUSH, Bytes, enlarge, shrink


class Drawing:
    """One picture in its place."""

    def __init__(self, picture: Picture, panels: Sequence[Panel]) -> None:
        self.picture, self._panels = picture, panels
        self._size = panels[0].height, panels[0].width
        self._shrinks = panels[0].height < picture.rows or panels[0].width < picture.columns
        self.is_exact = not (self._shrinks or picture.first or picture.is_real)
        self.is_pov = picture.leaf.shape == POV_SHAPE and picture.leaf.dtype == np.uint8 and picture.gain == 1
        self.is_pov &= self.is_exact and picture.top_code == 255
        codes = np.arange(picture.top_code + 1)
        self._codes = np.zeros(256, np.uint8)  # Of each brightness.
        self._codes[codes * picture.gain % 256] = codes
        self._brushes = np.zeros(len(panels), BRUSH)
        for brush, panel in zip(self._brushes, panels, strict=True):
            for name in "top", "left", "height", "width":
                brush[name] = getattr(panel, name)
            brush["channels"] = channels = len(panel.planes)
            brush["planes"][:channels] = panel.planes
            brush["top_code"], brush["gain"] = picture.top_code, picture.gain

    def draw(self, array: NDArray[Any], pov: Bytes) -> None:
        """Draw a batch of the field's values into a batch of flat images."""
        codes = np.ascontiguousarray(self.picture.as_planes(self._to_codes(array)))
        (shrink if self._shrinks else enlarge)(self._brushes, codes, pov)

    def _to_codes(self, array: NDArray[Any]) -> Bytes:
        picture, name = self.picture, self.picture.leaf.name
        if array.dtype.char in "B?" and picture.low == 0 and not picture.is_real:
            return array.view(np.uint8)
        if array.dtype.kind not in "biuf":
            raise ValueError(f"field {name!r} must hold numbers, not {array.dtype}")
        if array.dtype.kind == "f" and np.isnan(array).any():
            raise ValueError(f"field {name!r} holds NaN")
        if picture.is_real:
            return np.asarray(np.rint(array.clip(0, picture.high) * np.float32(255 / picture.high)), np.uint8)
        inside = array.clip(picture.low, picture.high).astype(picture.leaf.dtype, copy=False)
        return np.asarray(inside.astype(np.uint8) - np.uint8(picture.low % 256))

    def read(self, pov: Bytes) -> NDArray[Any]:
        """The field's values in a batch of images. What was not drawn is filled from what is nearest."""
        picture, (height, width) = self.picture, self._size
        codes = np.empty((len(pov), picture.planes, picture.rows, picture.columns), np.uint8)
        rows = (2 * np.arange(picture.rows) + 1) * height // (2 * picture.rows)
        columns = (2 * np.arange(picture.columns) + 1) * width // (2 * picture.columns)
        for panel in self._panels:
            for channel, plane in enumerate(panel.planes):
                codes[:, plane] = self._codes[
                    pov[:, panel.top + rows[:, None], panel.left + columns, channel]
                ]
        period = picture.leaf.shape[-1 if picture.channels_last else 1] if len(picture.leaf.shape) == 4 else 1
        codes[:, : picture.first] = codes[:, picture.first + np.arange(picture.first) % min(period, 3)]
        if picture.is_real:
            values = np.arange(256) / 255 * picture.high
        else:
            values = np.array(range(picture.low, picture.high + 1), object)
        leaf = picture.from_planes(values.astype(picture.leaf.dtype)[codes])
        return np.ascontiguousarray(leaf.clip(*bounds(picture.leaf.space)))

    def __str__(self) -> str:
        picture, (height, width), first = self.picture, self._size, self._panels[0]
        if self._shrinks:
            scale = f"shrunk by area to {height}x{width}"
        else:
            scale = "at full size" if height == picture.rows else f"enlarged {height // picture.rows} times"
        notes = [
            f"{picture.rows}x{picture.columns} {scale}",
            f"in {len(self._panels)} panels of three planes" * (len(self._panels) > 1),
            f"from row {first.top} and column {first.left}" * bool(first.top or first.left),
            f"only the last 3 of {picture.planes} planes" * bool(picture.first),
            "rounded to 256 levels" * picture.is_real,
            f"values times {picture.gain}" * (picture.gain > 1)
            + " modulo 256" * (picture.gain * picture.top_code > 255),
        ]
        return ", ".join(filter(None, notes))


class Canvas:
    """All the pictures of an observation."""

    def __init__(self, drawings: Sequence[Drawing]) -> None:
        self.drawings = drawings
        self._passes_through = len(drawings) == 1 and drawings[0].is_pov

    def draw(self, leaves: Sequence[Any]) -> Bytes:
        """`pov` for one value of each picture, or for a batch."""
        if self._passes_through:
            image = np.asarray(leaves[0])
            if image.shape[-3:] == POV_SHAPE and image.dtype.char == "B":
                return image
        arrays = [np.asarray(leaf) for leaf in leaves]
        batch = arrays[0].shape[: -len(self.drawings[0].picture.leaf.shape)]
        pov = np.zeros((math.prod(batch), POV_BYTES), np.uint8)
        for drawing, array in zip(self.drawings, arrays, strict=True):
            leaf = drawing.picture.leaf
            if array.shape != batch + leaf.shape:
                raise ValueError(f"field {leaf.name!r} has shape {array.shape}, not {batch + leaf.shape}")
            drawing.draw(array.reshape(len(pov), *leaf.shape), pov)
        return pov.reshape(batch + POV_SHAPE)

    def read(self, pov: Bytes) -> list[NDArray[Any]]:
        if self._passes_through:
            return [pov]
        images, batch = pov.reshape(-1, *POV_SHAPE), pov.shape[:-3]
        return [each.read(images).reshape(batch + each.picture.leaf.shape) for each in self.drawings]
