"""IMPALA with replay, clipped advantages and CLEAR, to fine-tune a cloned policy (Scheller 2020)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from orebench.agents import runtime
from orebench.agents.data.arrays import Indices
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Own
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses import policies
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.layers import stop_regularising
from orebench.agents.networks.sequence import SequenceCritic, SequencePolicy


@dataclass(frozen=True)
class Tuning:
    unroll: int = 50
    replayed: float = 0.75
    """The share of a batch that may be of any age. The rest was just played."""
    discount: float = 0.99
    value_weight: float = 0.5
    entropy_weight: float = 2e-5
    policy_cloning: float = 0.01
    value_cloning: float = 0.005
    """These two are CLEAR's, which hold replayed steps near what the networks said at the time."""
    critic_first: float = 0.25
    """The share of the phase in which only the critic learns."""


class ImpalaTuning:
    """A lesson on the decisions that `Remembering` has noted, at its `temperature`."""

    def __init__(
        self,
        policy: SequencePolicy,
        critic: SequenceCritic,
        replay: Replay,
        rng: np.random.Generator,
        tuning: Tuning,
        temperature: float,
        envs: int,
    ) -> None:
        self._policy, self._critic, self._replay, self._tuning = policy, critic, replay, tuning
        stop_regularising(policy, critic)
        self._old, self._fresh = Own(replay, rng), Own(replay, rng, latest=2 * envs * tuning.unroll)
        self._temperature, self._device = temperature, str(policy.action.weight.device)

    def __call__(self, count: int, progress: float) -> Terms:
        replay, tuning, old = self._replay, self._tuning, round(count * self._tuning.replayed)
        starts = np.concatenate([self._old.draw(old, 0).slots, self._fresh.draw(count - old, 0).slots])
        path, present = replay.walk(starts, tuning.unroll)
        slots, notes = path[present], replay.notes
        # A step is learned from if it is known to be the last, or if the next has a value.
        taken = present & replay.ready[path] & (np.roll(present, -1, 0) | replay.terminated[path])
        taken[-1] = False
        discounts = np.float32(tuning.discount) * ~replay.terminated[path]
        is_old = np.broadcast_to(np.arange(len(starts)) < old, path.shape)[present]
        real, acted, rewards, discounts_, replayed, actions, holds = runtime.tensors(
            self._device,
            present,
            taken,
            replay.rewards[path],
            discounts,
            is_old,
            replay.actions[slots],
            replay.holds[slots],
        )
        noted = {name: self._tensor(name, starts if "memory" in name else slots) for name in notes}
        inputs = Inputs.of(replay.seen(slots), self._device)

        values = self._critic.value(self._critic.core(inputs, real, noted["critic_memory"]).hidden)
        with torch.set_grad_enabled(progress >= tuning.critic_first):
            hidden = self._policy.core(inputs, real, noted["memory"]).hidden
            heads = [(self._policy.action(hidden) / self._temperature, noted["logits"], actions)]
            if self._policy.chosen_skip:
                logits = self._policy.hold_logits(hidden, actions) / self._temperature
                heads.append((logits, noted["hold_logits"], holds - 1))
        log_chances, then, entropy, divergence = torch.stack([_measures(*head) for head in heads]).sum(0)

        def padded(flat: Tensor) -> Tensor:
            return flat.new_zeros(real.shape).index_put((real,), flat.detach())

        log_ratios = padded(log_chances - then).where(acted, -torch.inf)
        targets, advantages = policies.vtrace(rewards[:-1], discounts_[:-1], padded(values), log_ratios[:-1])
        steps, acted = acted[real], acted[:-1]
        clear = tuning.policy_cloning * divergence + tuning.value_cloning * (values - noted["value"]).square()
        return {
            "policy_loss": policies.clipped_advantage_loss(log_chances[steps], advantages[acted]),
            "critic_loss": tuning.value_weight * policies.value_loss(values[steps], targets[acted]),
            "entropy_loss": -tuning.entropy_weight * entropy[steps],
            "clear_loss": (clear * replayed)[steps],
        }

    def _tensor(self, name: str, slots: Indices) -> Tensor:
        return runtime.tensors(self._device, self._replay.notes[name][slots])[0]


def _measures(logits: Tensor, behaviour: Tensor, chosen: Tensor) -> Tensor:
    """The choice's log-chance now and when it was made, the entropy, and the divergence since."""
    log_chances = (policies.log_chance(each, chosen) for each in (logits, behaviour))
    return torch.stack([*log_chances, policies.entropy(logits), policies.divergence(behaviour, logits)])
