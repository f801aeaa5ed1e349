"""PyTorch as old code expects it: `load` reads any pickle, and CUDA is there."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from orebench.kit.minerl import log_once

_FACTORIES = (
    *("arange", "as_tensor", "eye", "linspace", "normal", "randperm", "tensor"),
    *(
        name + like
        for name in ("empty", "full", "ones", "rand", "randint", "randn", "zeros")
        for like in ("", "_like")
    ),
)
_METHODS = ("to", "type", "new_empty", "new_full", "new_ones", "new_tensor", "new_zeros")
_TYPES = ("Bool", "Byte", "Double", "Float", "Half", "Int", "Long")
_NO_GPU = "There is no GPU, so CUDA is mapped to the CPU."


def patch_torch(torch: Any) -> None:
    has_gpu, load = torch.cuda.device_count() > 0, torch.load

    @functools.wraps(load)
    def load_as_before(f: Any, map_location: Any = None, *arguments: Any, **options: Any) -> Any:
        if "weights_only" not in options:
            log_once("torch.load reads any pickled object, as it did before PyTorch 2.6.")
        location = map_location if has_gpu else "cpu"
        return load(f, location, *arguments, **{"weights_only": False} | options)

    torch.load = load_as_before
    if not has_gpu:
        _map_cuda_to_cpu(torch)


def _map_cuda_to_cpu(torch: Any) -> None:
    def on_cpu(value: Any) -> Any:
        if not isinstance(value, str | torch.device) or "cuda" not in str(value):
            return value
        log_once(_NO_GPU)
        return value.replace("cuda.", "") if str(value).startswith("torch.") else torch.device("cpu")

    def mapped(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            if "device" in options:
                options["device"] = on_cpu(options["device"])
            return function(*map(on_cpu, arguments), **options)

        return call

    def unchanged(self: Any = None, *_: Any, **__: Any) -> Any:
        log_once(_NO_GPU)
        return self

    def is_available() -> bool:
        # PFRL asserts this before it takes `gpu=0`. Other callers do better with the truth.
        return str(sys._getframe(1).f_globals.get("__name__")).startswith("pfrl.")

    for name in _FACTORIES:
        setattr(torch, name, mapped(getattr(torch, name)))
    for name in _METHODS:
        setattr(torch.Tensor, name, mapped(getattr(torch.Tensor, name)))
    for name in _TYPES:
        setattr(torch.cuda, f"{name}Tensor", getattr(torch, f"{name}Tensor"))
    torch.set_default_tensor_type = mapped(torch.set_default_tensor_type)
    torch.Tensor.cuda = torch.Tensor.pin_memory = unchanged
    # PyTorch's compiler, which optimisers import, needs these to be distinct objects.
    torch.cuda.set_device, torch.cuda.synchronize = mapped(unchanged), mapped(unchanged)
    torch.cuda.is_available = is_available
