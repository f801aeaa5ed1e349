"""All that an entry sees of a competition. docs/entries.md is its manual."""

from orebench.kit import testing, wrappers
from orebench.kit.budget import BudgetExhausted, saving
from orebench.kit.task import Policy, Task

__all__ = ["BudgetExhausted", "Policy", "Task", "saving", "testing", "wrappers"]
