"""A base image for Podman, made of this machine's Python and the packages that the kit needs.

python offline_image.py NAME
"""

import compileall
import ensurepip
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from orebench.referee.sandbox.libraries import NEEDED_BY_KIT

PROGRAMS = ("sh", "env", "true", "sleep", "setsid", "unshare")
UNUSED = ("site-packages", "test", "tests", "idlelib", "tkinter", "ensurepip", "config-*", "*.opt-?.pyc")
UNUSED += ("pydoc_data", "_cffi*", "_test*", "_tkinter*", "_sqlite3*", "*.pyi", "*.a", "*.png", "*.xml")


def _package_paths():
    waiting = list(NEEDED_BY_KIT)
    for name in waiting:
        distribution = metadata.distribution(name)
        waiting += [each.name for each in map(Requirement, distribution.requires or ()) if not each.marker]
        yield from map(distribution.locate_file, {file.parts[0] for file in distribution.files} - {".."})


def make_image(name):
    python, library = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "root")

        def add(source, target):
            target = root / Path(os.path.normpath(target)).relative_to("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            if Path(source).is_dir():
                shutil.copytree(source, target, ignore=shutil.ignore_patterns(*UNUSED), dirs_exist_ok=True)
            else:
                shutil.copy2(source, target)

        add(python, python)
        add(library, library)
        for path in set(_package_paths()):
            add(path, library / "site-packages" / path.name)
        for program in PROGRAMS:
            add(shutil.which(program), f"/bin/{program}")
        (root / "bin" / "python").symlink_to(python)
        packages = root / library.relative_to("/") / "site-packages"
        (pip,) = Path(ensurepip.__file__).with_name("_bundled").glob("pip-*.whl")
        with zipfile.ZipFile(pip) as wheel:
            wheel.extractall(packages)
        compileall.compile_dir(packages / "pip", quiet=1)  # The container could not keep its bytecode.
        binaries = [python, *library.glob("lib-dynload/*.so"), *root.glob("bin/*"), *packages.rglob("*.so")]
        needed = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
        for path in set(re.findall(r"(/\S+) \(0x", needed)):
            if not path.startswith(folder):
                add(path, path)
        with subprocess.Popen(
            ["tar", "--create", "--mode=a+rX", "-C", root, "."], stdout=subprocess.PIPE
        ) as tar:
            command = ["podman", "import", "--quiet", "--change=ENV PATH=/bin", "-", name]
            subprocess.run(command, stdin=tar.stdout, stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    make_image(sys.argv[1])
