"""Networks that are trained first and then fixed, and that change what other networks see."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from orebench.agents import runtime
from orebench.agents.data.arrays import NO_IMAGE, Images, Rows, Shape
from orebench.agents.networks.encoder import Architecture, Encoder, Inputs, canvas_of
from orebench.agents.networks.layers import Whitening
from orebench.agents.networks.vision import Eye, Vision

_CHUNK = 256


class Lens(nn.Module, ABC):
    """Each observation goes through it once, however often it is trained on."""

    shape: Shape
    """Of what comes out."""

    @abstractmethod
    def forward(self, images: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]: ...

    @torch.inference_mode()
    def through(self, images: Images, vectors: Rows, device: str, size: int = 0) -> tuple[Images, Rows]:
        """The results are at the start of arrays of at least `size` rows."""
        size = max(size, len(images))
        results = (
            np.empty((size, *self.shape.image), np.uint8),
            np.empty((size, self.shape.vector), np.float32),
        )
        for start in range(0, len(images), _CHUNK):
            rows = slice(start, min(start + _CHUNK, len(images)))
            seen = self(*runtime.tensors(device, images[rows], vectors[rows]))
            results[0][rows], results[1][rows] = map(runtime.array, seen)
        return results


class FeatureLens(Lens):
    """Leaves no image: its features follow the whitened vector."""

    def __init__(self, shape: Shape, size: int) -> None:
        super().__init__()
        self.whitening = Whitening(shape.vector)
        self.shape = shape._replace(image=NO_IMAGE, vector=shape.vector + size)

    @abstractmethod
    def features(self, images: Tensor, vectors: Tensor) -> Tensor: ...

    def forward(self, images: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
        joined = torch.cat([self.whitening(vectors), self.features(images, vectors)], 1)
        return images.new_empty((len(images), *NO_IMAGE)), joined


class EyeLens(FeatureLens):
    """The features of convolutions alone."""

    def __init__(self, shape: Shape, vision: Vision) -> None:
        eye = Eye(canvas_of(shape), vision) if shape.has_image else None
        super().__init__(shape, eye.size if eye else 0)
        self.eye = eye

    def features(self, images: Tensor, vectors: Tensor) -> Tensor:
        if self.eye is None:
            return vectors[:, :0]
        return nn.functional.rms_norm(self.eye(images), [self.eye.size])


class EncoderLens(FeatureLens):
    """The features of an encoder that sees neither the previous action nor the stage."""

    def __init__(self, shape: Shape, architecture: Architecture) -> None:
        encoder = Encoder(shape, architecture)
        super().__init__(shape, encoder.size)
        self.encoder = encoder

    def features(self, images: Tensor, vectors: Tensor) -> Tensor:
        unused = images.new_empty(0)
        features: Tensor = self.encoder(Inputs(images, vectors, unused, unused))
        return features
