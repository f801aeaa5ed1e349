"""A network with its table of actions, on a task's device and in one safetensors file."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from orebench import kit
from orebench.agents import runtime
from orebench.agents.data.arrays import Shape
from orebench.agents.data.clustering import ActionTable
from orebench.agents.data.course import Course
from orebench.agents.data.experience import Experience
from orebench.agents.networks.layers import fit_whitening
from orebench.demos.spaces import Layout

_FILE = "model.safetensors"


@dataclass(frozen=True)
class Agent[Network: nn.Module]:
    task: kit.Task
    model_dir: Path
    network: Network
    shape: Shape
    table: ActionTable

    def __post_init__(self) -> None:
        self.network.to(self.task.device).eval()

    def save(self) -> None:
        tensors = {
            name: tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)
            for name, tensor in self.network.state_dict().items()
        }
        for leaf, values in zip(self.table.layout.leaves, self.table.leaves, strict=True):
            tensors[f"table/{leaf.name}"] = torch.from_numpy(values)
        with kit.saving(self.model_dir / _FILE) as draft:
            save_file(tensors, draft, {"shape": json.dumps(self.shape)})


def create[Network: nn.Module](
    data: Experience, model_dir: Path, network: Network, shape: Shape, table: ActionTable
) -> Agent[Network]:
    """An untrained agent, adjusted to the vectors in `data`."""
    vectors, weights = map(torch.from_numpy, data.typical_vectors())
    fit_whitening(network, vectors, weights)
    data.task.report(steps=len(data), actions=shape.actions, stages=shape.stages, skip=shape.skip)
    (agent := Agent(data.task, model_dir, network, shape, table)).save()
    return agent


def enrol[Network: nn.Module](course: Course, model_dir: Path, network: Network) -> Agent[Network]:
    """An untrained agent with the course's actions and stages."""
    return create(course.data, model_dir, network, course.shape, course.table)


def restore[Network: nn.Module](
    task: kit.Task, model_dir: Path, build: Callable[[Shape], Network]
) -> Agent[Network]:
    """The agent that training saved. `build` must make the same network as it did then."""
    runtime.configure(task)
    path = model_dir / _FILE
    if not path.exists():
        raise FileNotFoundError(f"There is no {_FILE} in {model_dir}. Train the entry first.")
    with safe_open(path, "pt") as file:
        image, vector, actions, bounds, skip, stack = json.loads(file.metadata()["shape"])
    shape = Shape(tuple(image), vector, actions, tuple(bounds), skip, stack)
    tensors, layout = load_file(path), Layout(task.action_space)
    table = ActionTable(layout, [tensors.pop(f"table/{leaf.name}").numpy() for leaf in layout.leaves])
    network = build(shape)
    network.load_state_dict(tensors)
    return Agent(task, model_dir, network, shape, table)
