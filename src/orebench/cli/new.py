import json
import re
from pathlib import Path
from typing import Annotated

import typer

from orebench.referee.errors import UserError

_STARTER = Path(__file__).parent / "bundled" / "starter"


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to create. It names the entry.")],
    source: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="A bundled entry to start from, such as bc.")
    ] = None,
) -> None:
    """Start an entry."""
    from orebench.referee.entry import find_entry

    model = find_entry(str(_STARTER) if source is None else f"builtin:{source.removeprefix('builtin:')}")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists and is not an empty folder. Choose another name.")
    model.copy_code(folder)
    (folder / "__init__.py").unlink(missing_ok=True)  # Only there to make a bundled entry part of Orebench.
    manifest = folder / "entry.toml"
    name = f"name = {json.dumps(folder.resolve().name, ensure_ascii=False)}"
    text = re.sub(r"(?m)^name *=.*$", lambda _: name, manifest.read_text(encoding="utf-8"), count=1)
    manifest.write_text(text, encoding="utf-8")
    print(f"Created {folder}. Edit its entry.py, then use orebench train and orebench evaluate.")
