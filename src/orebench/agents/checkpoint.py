"""A network and its table of actions in one safetensors file."""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from orebench import kit
from orebench.agents.clustering import ActionTable
from orebench.agents.networks import HoldingNetwork, Shape
from orebench.demos.spaces import Layout

_FILE = "model.safetensors"


def save(model_dir: Path, network: HoldingNetwork, table: ActionTable) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    for leaf, values in zip(table.layout.leaves, table.leaves, strict=True):
        tensors[f"table/{leaf.name}"] = torch.from_numpy(values)
    with kit.saving(model_dir / _FILE) as draft:
        save_file(tensors, draft, {"shape": json.dumps(network.shape)})


def load(model_dir: Path, task: kit.Task) -> tuple[HoldingNetwork, ActionTable]:
    path = model_dir / _FILE
    if not path.exists():
        raise FileNotFoundError(f"There is no {_FILE} in {model_dir}. Train the entry first.")
    with safe_open(path, "pt") as file:
        image, vector, actions, holds, width = json.loads(file.metadata()["shape"])
    tensors, layout = load_file(path), Layout(task.action_space)
    table = ActionTable(layout, [tensors.pop(f"table/{leaf.name}").numpy() for leaf in layout.leaves])
    network = HoldingNetwork(Shape(tuple(image), vector, actions, tuple(holds), width))
    network.load_state_dict(tensors)
    return network.to(task.device), table
