"""The two layouts of MineRL's submission template."""

from pathlib import Path
from typing import NamedTuple

MODEL_FOLDER, DATA_FOLDER = "train", "data"


class Template(NamedTuple):
    """The modules whose `main()` trains and evaluates, and the one that holds the agent."""

    training: str
    evaluation: str
    agent: str


_OF_2020 = Template("train", "test", "test")
_OF_2021 = Template("train_submission_code", "test_framework", "test_submission_code")


def template_of(folder: Path) -> Template | None:
    """None for a folder in neither layout. One with an entry.py has been ported."""
    if (folder / "entry.py").exists():
        return None
    return next((each for each in (_OF_2021, _OF_2020) if (folder / f"{each.agent}.py").is_file()), None)
