"""An entry's requirements.txt, reduced to the names and versions of packages on the index."""

import re
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from orebench.referee.errors import UserError
from orebench.referee.settings import read_text

MOST_PACKAGES = 500


def read_requirements(file: Path) -> list[str]:
    """Orebench itself is left out: the name on the index may be a stranger's."""
    requirements = []
    for number, line in enumerate(read_text(file, file.name).splitlines(), start=1):
        if not (text := re.sub(r"(^|\s)#.*|--hash=\S+|\\\s*$", "", line).strip()):
            continue
        try:
            requirement = Requirement(text)
        except InvalidRequirement, RecursionError:
            requirement = None
        if requirement is None or requirement.url or requirement.name.endswith((".whl", ".tar.gz", ".zip")):
            raise UserError(
                f"{file.name}, line {number}: {text[:80]!r} is not a package's name with optional versions. "
                "Options, paths and addresses are not allowed."
            )
        if canonicalize_name(requirement.name) != "orebench":
            requirements.append(str(requirement))
    if len(requirements) > MOST_PACKAGES:
        raise UserError(f"{file.name} names more than {MOST_PACKAGES} packages.")
    return requirements
