"""From all that an agent knows to one row of features."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn

from orebench.agents import runtime
from orebench.agents.data.arrays import Seen, Shape
from orebench.agents.networks.layers import Dropout, Forgetting, Quick, Whitening
from orebench.agents.networks.vision import Canvas, Eye, Vision, patches


class Inputs(NamedTuple):
    """`Seen` on a device, with a stack's frames as further channels."""

    images: Tensor
    vectors: Tensor
    previous: Tensor
    stages: Tensor

    @classmethod
    def of(cls, seen: Seen, device: str) -> Inputs:
        images, *rest = runtime.tensors(device, *seen)
        return cls(images.movedim(1, 3).flatten(3), *rest)

    def of_rows(self, rows: Tensor) -> Inputs:
        return Inputs(*(values[rows] for values in self))


def canvas_of(shape: Shape) -> Canvas:
    height, width, channels = shape.image
    return Canvas(height, width, channels * shape.stack)


@dataclass(frozen=True)
class Architecture:
    vision: Vision | None = patches
    width: int = 256
    """Of the hidden layers."""
    dropout: float = 0.0
    """Of the image's features."""
    forget: float = 0.5
    """How often training hides the previous action, lest the network get by on copying it. 1 is always."""
    sees_stage: bool = False
    whiten: bool = True
    """Features that another network has made need none."""
    image_alone: bool = False
    """Nothing but the convolutions, where there is an image."""


class Encoder(nn.Module):
    """Inputs to features [batch, size]: the sum of what one branch makes of each input that it uses."""

    def __init__(self, shape: Shape, architecture: Architecture) -> None:
        super().__init__()
        width, vision = architecture.width, architecture.vision
        self.size, self.branches = width, nn.ModuleDict()
        if vision and shape.has_image:
            eye = Eye(canvas_of(shape), vision)
            if architecture.image_alone:
                self.size, self.branches["images"] = eye.size, eye
                return
            dense = nn.Linear(eye.size, width)
            nn.init.kaiming_normal_(dense.weight, nonlinearity="relu")
            self.branches["images"] = Quick(eye, dense, Dropout(architecture.dropout))
        dense = nn.Linear(shape.vector, width)
        if architecture.whiten:
            layers = Quick(dense, nn.ReLU(inplace=True), nn.Linear(width, width))
            self.branches["vectors"] = nn.Sequential(Whitening(shape.vector), layers)
        else:
            self.branches["vectors"] = Quick(dense)
        if architecture.forget < 1:
            forgetting = Forgetting(architecture.forget, unknown=shape.actions)
            self.branches["previous"] = nn.Sequential(forgetting, _embedding(shape.actions + 1, width))
        if architecture.sees_stage:
            self.branches["stages"] = _embedding(shape.stages, width)

    def forward(self, inputs: Inputs) -> Tensor:
        parts: list[Tensor] = [branch(getattr(inputs, name)) for name, branch in self.branches.items()]
        return sum(parts[1:], parts[0]).relu()


def _embedding(count: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(count, width)
    nn.init.normal_(embedding.weight, std=0.3)
    return embedding
