"""`crowdai_api`, through which the templates tell of their progress and of crashes that they caught."""

import sys
from typing import Any

from orebench.kit.minerl import sources

_FAILURES = ("training_error", "inference_error", "execution_error")

failures: list[BaseException] = []
"""What went wrong in this process without ending it."""


class CrowdAIEvents:
    CROWDAI_EVENT_INFO = "CROWDAI_EVENT_INFO"
    CROWDAI_EVENT_SUCCESS = "CROWDAI_EVENT_SUCCESS"
    CROWDAI_EVENT_ERROR = "CROWDAI_EVENT_ERROR"

    def __init__(self, with_oracle: bool = False) -> None:
        self._progress = 0.0

    def register_event(
        self,
        event_type: str,
        message: str = "",
        payload: dict[str, Any] | None = None,
        blocking: bool = False,
    ) -> None:
        payload = payload or {}
        if message in _FAILURES:
            failures.append(sys.exception() or RuntimeError(payload.get("error", message)))
        # Entries may call this at every step.
        if (progress := round(float(payload.get("training_progress", 0)), 2)) > self._progress:
            self._progress = progress
            sources.current().report(progress)
