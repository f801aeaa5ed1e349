"""What a bundled environment's variant does to its actions and dynamics, so that a recording can follow."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

type Translate = Callable[[Any], Any]


class Rewiring(NamedTuple):
    effect_of: Translate
    """From a batch of the variant's actions to those that do the same in the unchanged world."""
    control_for: Translate
    is_exact: bool
    """Whether the two undo each other to the bit."""
    unmatchable: dict[str, Any]
    """For each kind of change, what of it no other choice of actions can make up for."""


def rewiring_of(env: Any) -> Rewiring:
    """Of an unwrapped, single environment."""
    return _of_voxels(env) if hasattr(env, "save_state") else _of_choices(env)


def _permuting(effects: Sequence[int], unmatchable: dict[str, Any]) -> Rewiring:
    forth, back = np.array(effects), np.argsort(effects)
    return Rewiring(forth.take, back.take, True, unmatchable)


def _of_choices(env: Any) -> Rewiring:
    """The mazes list their moves in one change. CartPole and Enduro have one for each action that moved."""
    changes, count = env.changes(), int(env.action_space.n)
    moved = {n: changes[f"action {n}"] for n in range(count) if f"action {n}" in changes}
    moved |= dict(enumerate(zip(*changes.get("actions", ()), strict=True)))
    usual = {was: control for control, (was, _) in moved.items()}
    effects = [usual[moved[control][1]] if control in moved else control for control in range(count)]
    others = {name: pair for name, pair in changes.items() if not name.startswith("action")}
    dynamics = {name: pair for name, pair in others.items() if not name.endswith("planes")}
    return _permuting(effects, {"dynamics": dynamics})


def _of_voxels(env: Any) -> Rewiring:
    from orebench.worlds.voxel.controls import CHOICES, MAX_TURN, Key
    from orebench.worlds.voxel.variants import discrete_effects

    options, wiring = env.batch.options, env.batch.rules[0]["wiring"].copy()
    unmatchable = {"dynamics": env.changes().dynamics}
    if options.discrete:
        # A discrete turn has one size, so a camera of another speed cannot look the same way.
        effects = [*map(env.action_space.names.index, discrete_effects(options).values())]
        return _permuting(effects, unmatchable | {"actions": wiring["gains"].tolist()})

    keys = {key.name.lower(): Key(wiring["keys"][key]).name.lower() for key in Key}
    tables = {
        command: np.array([0, *(1 + items.index(item) for item in choices[1 : 1 + len(items)])])
        for command, choices in zip(CHOICES, wiring["choices"], strict=True)
        if (items := options.task.interface.commands.get(command))
    }
    axes, gains = wiring["axes"], wiring["gains"]  # `axes` is its own inverse.

    def camera(turns: Any) -> Any:
        # Adding zero turns -0.0 into 0.0, which would otherwise show that an axis is reversed.
        return np.clip(turns + 0.0, -MAX_TURN, MAX_TURN).astype(np.float32)

    def effect_of(action: Any) -> Any:
        effect = {effect: action[control] for control, effect in keys.items()}
        effect |= {command: table[action[command]] for command, table in tables.items()}
        return effect | {"camera": camera((action["camera"] * gains)[..., axes])}

    def control_for(action: Any) -> Any:
        control = {control: action[effect] for control, effect in keys.items()}
        control |= {command: np.argsort(table)[action[command]] for command, table in tables.items()}
        return control | {"camera": camera(action["camera"][..., axes] / gains)}

    return Rewiring(effect_of, control_for, False, unmatchable)
