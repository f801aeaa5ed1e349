"""All that the public learns of why an entry has no score, while its round is hidden."""

import re

from orebench.referee.results import Result

_PHASES = ("Training failed.", "The smoke test of its training failed.", "Every episode was forfeited.")
_CATEGORIES = {
    "crash": (r"crashed|stopped answering", "It crashed."),
    "action": (r"an action", "It gave an action that cannot be played."),
    "time": (r"_time", "It went over a time limit."),
    "memory": (r"memory limit", "It went over the memory limit."),
    "disk": (r"disk limit", "It went over the disk limit."),
    "processes": (r"processes and threads", "It went over the limit of processes and threads."),
    "model": (r"model", "Its model cannot be taken."),
    "packages": (r"packages", "It did not start with the packages that it asked for."),
}
"""For each, how the referee's own reasons put it, and what the public is told."""


def categorise(result: Result) -> tuple[str, str]:
    """A category and a reason. Both are made of this file's constants, whatever the result holds."""
    if result.status == "rejected":
        return "rejected", "It cannot be entered as it is. orebench check says why."
    phase = "".join(f"{phase} " for phase in _PHASES if phase in result.reason)
    for category, (pattern, sentence) in _CATEGORIES.items():
        if re.search(pattern, result.reason):
            return category, phase + sentence
    return "other", phase + "It broke a rule of the referee."
