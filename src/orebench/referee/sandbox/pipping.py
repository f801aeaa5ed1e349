"""Runs in a container, under installer.py. Puts the packages that its image lacks into a folder.

python pipping.py TARGET LEAVE_OUT... --python PYTHON --default-index INDEX
"""

import argparse
import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("target", type=Path)
    parser.add_argument("leave_out", nargs="*")
    parser.add_argument("--default-index")
    given, _ = parser.parse_known_args()
    # Only in a virtual environment does pip both count the image's packages and leave them alone.
    venv.create(folder := Path.home() / "environment", symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    present = [*os.environ.pop("PYTHONPATH").split(":"), *site.getsitepackages()]
    (link := packages / "image.pth").write_text("\n".join(present))
    pip = [str(folder / "bin" / "python"), "-m", "pip", "--isolated", "--disable-pip-version-check"]
    options = ["--no-cache-dir", "--progress-bar=off", "--index-url", given.default_index]
    if status := subprocess.call([*pip, "install", *options, "--requirement", "wanted.txt"]):
        return status
    link.unlink()
    for name in given.leave_out:
        shutil.rmtree(packages / name, ignore_errors=True)
    packages.replace(given.target)
    return 0


if __name__ == "__main__":
    sys.exit(main())
