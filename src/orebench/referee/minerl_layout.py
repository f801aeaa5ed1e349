"""An entry in the layout of MineRL's submission template: its manifest, and which of its files are code."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orebench.kit.minerl.templates import DATA_FOLDER, MODEL_FOLDER
from orebench.referee.errors import UserError
from orebench.referee.minerl_porting import source_notes
from orebench.referee.minerl_requirements import declared
from orebench.referee.settings import read_text

if TYPE_CHECKING:
    from orebench.referee.entry import Entry
    from orebench.referee.stage import Domain

MANIFEST = "aicrowd.json"
_TRACKS = {"rl": "rl+il", "intro": "rl+il", "research": "rl+il", "il": "il-only"}
_USUAL_STEP_LIMIT = 18_000
_WEIGHTS = (".pt", ".pth", ".ckpt", ".h5", ".hdf5", ".onnx", ".safetensors")


def manifest_fields(folder: Path) -> dict[str, Any]:
    """What entry.toml would hold. The folder gives the name."""
    if not (folder / MANIFEST).exists():
        raise UserError(f'The folder has no {MANIFEST}. Add one that holds {{"tags": "RL"}}, or "IL".')
    try:
        given = json.loads(read_text(folder / MANIFEST, MANIFEST))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{MANIFEST} is not valid JSON: {error}.") from error
    tags = given.get("tags") if isinstance(given, dict) else None
    tracks = {_TRACKS.get(str(tag).lower()) for tag in (tags if isinstance(tags, list) else [tags])} - {None}
    if not tracks:
        raise UserError(
            f'{MANIFEST}: set "tags" to the track, which is "RL" or "IL" in the template of 2020, and '
            f'"research" or "intro" in that of 2021. It is {json.dumps(tags):.80}.'
        )
    optional = {key: given[key] for key in ("authors", "description", "license") if given.get(key)}
    return {"name": folder.name, "track": "rl+il" if "rl+il" in tracks else "il-only", **optional}


def is_code(file: Path) -> bool:
    """Of a path inside the entry. Folders for data and models can hold Python packages too."""
    if re.match(r"model/[^/]+/domain-\d+/", file.as_posix()):
        return False
    if file.parts[0] in (DATA_FOLDER, MODEL_FOLDER, "model"):
        return file.suffix == ".py"
    return file.suffix not in _WEIGHTS


def minerl_terms(domain: Domain) -> dict[str, Any]:
    """What the launcher needs beyond the usual briefing. It tells nothing of a secret domain."""
    secret, worlds = domain.settings.secret, domain.worlds
    names = [world.named_spec.name if world.is_ours and not secret else "" for world in worlds]
    return {
        "names": [name.removesuffix("VectorObf") for name in names],
        "step_limits": [_USUAL_STEP_LIMIT if secret else world.traits.step_limit for world in worlds],
        "episodes": domain.episodes,
        "envs": domain.budget.envs,
    }


def porting_notes(entry: Entry) -> list[tuple[str, int, str]]:
    """What the stand-ins and the launcher cannot do for an entry, as (file, line, message)."""
    if not entry.is_minerl or entry.problem:
        return []
    return sorted({*declared(entry.folder).notes, *source_notes(entry.folder, list(entry.code_files()))})
