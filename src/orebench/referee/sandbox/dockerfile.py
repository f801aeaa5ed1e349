"""The engine builds a Dockerfile outside the sandbox, so what would reach past the build is refused."""

import re
from pathlib import Path

from orebench.referee.errors import EntryError, UserError
from orebench.referee.settings import read_text

_LOCAL = r"\$|localhost|:\d+/|\d\.\d+/|-(archive|daemon|storage):|\b(oci|dir):"
_REFUSED = {
    r"\s*#\s*(syntax|escape)\s*=": "a parser directive",
    r"\s*(ONBUILD\s+)?ADD\s": "ADD, which can fetch from the organiser's network. Use COPY",
    r"\s*(ONBUILD\s+)?RUN\s+--": "an option of RUN",
    rf"\s*(FROM\s+(--\S+\s+)*|(ONBUILD\s+)?COPY\s+(--\S+\s+)*--from=)(?!--)\S*({_LOCAL})": (
        "an image that is named by a variable, or lies on the organiser's machine or network"
    ),
}


def screen(dockerfile: Path, base: str) -> None:
    """The organiser's own `base` image may lie anywhere."""
    try:
        text = read_text(dockerfile, "Its Dockerfile")
    except UserError as error:
        raise EntryError(str(error)) from error
    uncommented = "\n".join(line for line in text.split("\n") if line.strip()[:1] not in ("", "#"))
    instructions = re.sub(r"\\[ \t]*\n", "", uncommented).split("\n")
    for line in (*re.findall(r"^[ \t]*#.*", text, re.MULTILINE), *instructions):
        for pattern, what in _REFUSED.items():
            if re.match(pattern, line, re.IGNORECASE) and line.split()[:2] != ["FROM", base]:
                raise EntryError(f"Its Dockerfile has {what}.", repr(line.strip()[:80]))
