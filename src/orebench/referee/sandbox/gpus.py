"""The device files behind the GPUs that a job is granted."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from orebench.referee.errors import RefereeError
from orebench.referee.sandbox.view import mount

_SHARED = ("/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools")
_DESCRIPTIONS = ("/sys/module", "/sys/bus/pci", "/sys/devices")


def grant(gpus: Sequence[str]) -> tuple[list[str], str]:
    """Arguments for bubblewrap, and CUDA_VISIBLE_DEVICES. Inside, only UUIDs keep their meaning."""
    devices, uuids = list(_SHARED) if gpus else [], []
    for gpu in gpus:
        report = subprocess.run(["nvidia-smi", "-q", "-i", gpu], capture_output=True, text=True).stdout
        facts = dict(re.findall(r"^ +(GPU UUID|Minor Number) +: (\S+)", report, re.MULTILINE))
        if len(facts) < 2 or not Path(f"/dev/nvidia{facts['Minor Number']}").exists():
            raise RefereeError(f"nvidia-smi does not say which device file GPU {gpu} has.")
        devices.append(f"/dev/nvidia{facts['Minor Number']}")
        uuids.append(facts["GPU UUID"])
    arguments = [word for device in devices for word in ("--dev-bind-try", device, device)]
    arguments += [word for path in _DESCRIPTIONS if gpus for word in mount(Path(path))]
    return arguments, ",".join(uuids)
