"""The packages of an entry written for MineRL: unpinned, and without those that are replaced."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name

from orebench.referee.errors import UserError
from orebench.referee.requirements import MOST_PACKAGES
from orebench.referee.settings import read_text

_OPENCV = "opencv-python-headless"  # The other builds need a display's libraries.
_LEFT_OUT = re.compile(
    r"gym|minerl|aicrowd-gym|crowdai-api|orebench"  # Replaced.
    r"|pyro4|aicrowd-api|aicrowd-repo2docker"  # Used only to reach Minecraft and the old platform.
    r"|argparse|dataclasses|enum34|futures|pathlib|pkg-resources|typing"  # Now in Python itself.
    r"|python|pip|wheel|setuptools|cudatoolkit|cudnn|cpuonly|mkl.*|openjdk"
)
_RENAMED = {
    "opencv": _OPENCV,
    "opencv-python": _OPENCV,
    "opencv-contrib-python": _OPENCV,
    "py-opencv": _OPENCV,
    "pytorch": "torch",
    "sklearn": "scikit-learn",
    "tensorflow-gpu": "tensorflow",
}
_BY_IMPORT = {
    "cv2": _OPENCV,
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    **{
        name: name
        for name in (
            *("coloredlogs", "dill", "h5py", "joblib", "lxml", "matplotlib", "numba", "numpy", "pandas"),
            *("pfrl", "pip", "psutil", "requests", "scipy", "tensorboard", "torch", "torchvision", "tqdm"),
        )
    },
}
"""Packages that came with MineRL or with conda, so that entries import them without naming them."""
_KNOWN_FROM_CONDA = {*_RENAMED.values(), *_BY_IMPORT.values()}
_NAME = re.compile(
    r"(?:[\w-]+::)?([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)(\[[\w, -]+\])?(?:\s*(?:$|[<>=!~;]|@ *file:)|\s+\d)"
)
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


@dataclass
class Declared:
    packages: set[str] = field(default_factory=set)
    notes: list[tuple[str, int, str]] = field(default_factory=list)

    def add(self, file: str, line: int, text: str, *, conda: bool = False) -> None:
        if (found := _NAME.match(text)) is None or found[1].endswith((".whl", ".tar.gz", ".zip")):
            if not re.search(r"/(minerl|gym)(\.git|[@#/]|$)", text):
                self.notes.append((file, line, "This is not installed. Name a package on the index instead."))
            return
        name: str = canonicalize_name(found[1])
        name = _RENAMED.get(name, name)
        if _LEFT_OUT.fullmatch(name):
            return
        if conda and name not in _KNOWN_FROM_CONDA:
            # The same name on the index can be another package, or none.
            message = f"Conda's {name} is not installed. If the code imports it, list it under pip."
            self.notes.append((file, line, message))
        else:
            self.packages.add(name + (found[2] or ""))


def _lines(file: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_text(file, file.name).splitlines(), start=1):
        if text := re.sub(r"(^|\s)#.*|--hash=\S+|\\\s*$", "", line).rstrip():
            yield number, text


def _conda_items(file: Path) -> Iterator[tuple[int, str, bool]]:
    """The items under `dependencies`, each with whether it is conda's and not pip's."""
    section, pip_depth = "", None
    for number, line in _lines(file):
        if key := re.match(r"(\w+)\s*:", line):
            section = key[1]
            if section == "dependencies" and (listed := re.search(r"\[(.+)\]", line)):
                yield from ((number, item.strip("\"' "), True) for item in listed[1].split(","))
        elif section == "dependencies" and (item := re.match(r"(\s*)-\s+(.+)", line)):
            depth, text = len(item[1]), item[2].strip("\"'")
            if re.fullmatch(r"pip\s*:", text):
                pip_depth = depth
            else:
                pip_depth = pip_depth if pip_depth is not None and depth > pip_depth else None
                yield number, text, pip_depth is None


def declared(folder: Path) -> Declared:
    """As on the old platform, requirements.txt counts only if environment.yml is absent or refers to it."""
    found, conda_file, pip_file = Declared(), folder / "environment.yml", folder / "requirements.txt"
    reads_pip_file = not conda_file.is_file()
    for number, text, conda in _conda_items(conda_file) if conda_file.is_file() else ():
        if re.fullmatch(r"-r\s*(file:|\./)?requirements\.txt", text):
            reads_pip_file = True
        else:
            found.add(conda_file.name, number, text, conda=conda)
    if reads_pip_file and pip_file.is_file():
        for number, text in _lines(pip_file):
            found.add(pip_file.name, number, text.strip())
    return found


def minerl_requirements(folder: Path, files: Iterable[Path]) -> list[str]:
    packages = declared(folder).packages
    for file in files:
        for source, listed in _IMPORT.findall(file.read_bytes()) if file.suffix == ".py" else ():
            for module in re.findall(r"(?:^|,)\s*(\w+)", (source or listed).decode()):
                if module in _BY_IMPORT and not (folder / module).is_dir():
                    packages.add(_BY_IMPORT[module])
    if "pfrl" in packages:
        packages.add("packaging")  # PFRL 0.4 imports it without asking for it.
    if len(packages) > MOST_PACKAGES:
        raise UserError(f"The entry names more than {MOST_PACKAGES} packages.")
    return sorted(packages)
