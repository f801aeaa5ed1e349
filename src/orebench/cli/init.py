import shlex
from pathlib import Path
from typing import Annotated

import typer

from orebench.referee.errors import UserError, suggestion

_PRESETS = Path(__file__).parent / "bundled" / "presets"


def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The competition file to write.")],
    preset: Annotated[str, typer.Option(metavar="NAME", help="laptop, classroom or minerl-2020.")] = "laptop",
) -> None:
    """Write a commented competition file."""
    presets = {path.stem: path for path in _PRESETS.glob("*.toml")}
    if preset not in presets:
        raise UserError(f'There is no preset "{preset}". {suggestion(preset, presets)}')
    if file.exists():
        raise UserError(f"{file} already exists. Choose another name.")
    file.parent.mkdir(parents=True, exist_ok=True)
    presets[preset].copy(file)
    print(f"Wrote {file}. Try it: orebench run {shlex.quote(str(file))} builtin:random --out results")
