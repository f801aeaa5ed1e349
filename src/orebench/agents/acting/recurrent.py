"""Choosers that carry a memory from one decision to the next."""

import torch
from torch import Tensor

from orebench.agents.acting.explorers import sampled
from orebench.agents.acting.player import Choice
from orebench.agents.data.arrays import Indices, Mask
from orebench.agents.networks.cores import Core, State
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.sequence import Recollector, SequenceCritic, SequencePolicy
from orebench.agents.runtime import array


class _Memories:
    """One for each row. Rows decide at different times."""

    def __init__(self, core: Recollector) -> None:
        self._core, self._memories = (
            core,
            core.lstm.get_parameter("weight_hh_l0").new_zeros((0, 2, core.size)),
        )

    def recall(self, inputs: Inputs, rows: Indices, first: Mask) -> tuple[Tensor, Tensor]:
        """The hidden features, and the memory as it was before."""
        if (lacking := int(rows.max()) + 1 - len(self._memories)) > 0:
            self._memories = torch.nn.functional.pad(self._memories, (0, 0, 0, 0, 0, lacking))
        self._memories[rows[first]] = 0
        before = self._memories[rows]
        real = before.new_ones((1, len(rows)), dtype=torch.bool)
        hidden, self._memories[rows] = self._core(inputs, real, before)
        return hidden, before


class Remembering:
    """With a `critic`, it notes all that it takes to learn from a decision later."""

    def __init__(
        self, policy: SequencePolicy, temperature: float, critic: SequenceCritic | None = None
    ) -> None:
        self._policy, self._temperature, self._memories = policy, temperature, _Memories(policy.core)
        self._critic = (critic, _Memories(critic.core)) if critic else None

    def __call__(self, inputs: Inputs, rows: Indices, first: Mask) -> Choice:
        hidden, memory = self._memories.recall(inputs, rows, first)
        notes = {"memory": memory, "logits": self._policy.action(hidden) / self._temperature}
        actions, holds = sampled(notes["logits"]), None
        if self._policy.chosen_skip:
            notes["hold_logits"] = self._policy.hold_logits(hidden, actions) / self._temperature
            holds = array(sampled(notes["hold_logits"])) + 1
        if self._critic is None:
            return Choice(array(actions), holds)
        critic, memories = self._critic
        hidden, notes["critic_memory"] = memories.recall(inputs, rows, first)
        notes["value"] = critic.value(hidden)
        return Choice(array(actions), holds, {name: array(values) for name, values in notes.items()})


class Stepping[Output: tuple[Tensor, ...]]:
    """Plays a `Core`, which decides at every step. `output` is the last one's, for those who want to look."""

    output: Output

    def __init__(self, core: Core[Output], temperature: float) -> None:
        self._core, self._temperature = core, temperature
        self._state: State | None = None

    def __call__(self, inputs: Inputs, rows: Indices, first: Mask) -> Choice:
        starts = torch.from_numpy(first).to(inputs.vectors.device)
        self.output, self._state = self._core.step(inputs, starts, None if first.all() else self._state)
        return Choice(array(sampled(self.output[0], self._temperature)))
