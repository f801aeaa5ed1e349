"""Turns a task and its options into the record that the kernels read."""

from typing import Any

from numpy.typing import NDArray

from orebench.worlds.voxel.options import Options
from orebench.worlds.voxel.state import Rules
from orebench.worlds.voxel.variants import set_atlas, set_dynamics, set_wiring

_NO_LIMIT = 2**62


def make_rules(options: Options, step_limit: int | None) -> NDArray[Any]:
    setting, objective, interface = options.task.setting, options.task.objective, options.task.interface
    milestones = list(objective.rewards)
    rule_sets: NDArray[Any] = Rules.rows([{
        "step_limit": min(step_limit or _NO_LIMIT, _NO_LIMIT),
        "land": setting.land,
        "clock_runs": setting.clock_runs,
        "creatures": setting.creatures,
        "start_with": setting.start_with,
        "goal": milestones[-1],
        "goal_count": objective.enough,
        "paid_units": _NO_LIMIT if objective.every_unit else 1,
        "approach_pay": objective.approach,
        "crafting": "craft" in interface.commands,
        "assisted": options.discrete,
    }])  # fmt: skip
    rules = rule_sets[0]
    rules["rewards"][milestones] = list(objective.rewards.values())
    rules["milestones"][: len(milestones)] = milestones
    rules["observed"][: len(interface.inventory)] = interface.inventory
    set_wiring(rules["wiring"], options)
    set_dynamics(rules["dynamics"], options)
    set_atlas(rules["atlas"], options)
    return rule_sets
