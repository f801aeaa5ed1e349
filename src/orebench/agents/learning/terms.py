"""The terms that a `Learner` sums. Each applies pure losses to a batch."""

from dataclasses import dataclass

import torch
from torch import nn

from orebench.agents.learning.learner import Batch
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses import imitation, policies, values
from orebench.agents.losses.representation import prediction_loss
from orebench.agents.losses.values import picked
from orebench.agents.networks.values import Atoms


def cloning(batch: Batch) -> Terms:
    return {"action_loss": imitation.cloning_loss(batch.estimate.values, batch.actions) * batch.demonstrated}


def stage_labels(batch: Batch) -> Terms:
    return {"stage_loss": imitation.cloning_loss(batch.estimate.values, batch.inputs.stages)}


def _temporal_difference(batch: Batch, targets: torch.Tensor, name: str = "td_loss") -> Terms:
    batch.errors.append(errors := batch.taken - targets)
    return {name: values.huber_loss(errors), "value": batch.taken.detach()}


@dataclass(frozen=True)
class DoubleQ:
    steps: int = 1

    def __call__(self, batch: Batch) -> Terms:
        later = batch.later(self.steps)
        targets = values.double_q_target(
            later.rewards, later.discounts, later.online.values, later.target.values
        )
        return _temporal_difference(batch, targets, "td_loss" if self.steps == 1 else "n_step_loss")


@dataclass(frozen=True)
class Categorical:
    """Double Q-learning of whole distributions of returns."""

    atoms: Atoms
    steps: int = 1

    def __call__(self, batch: Batch) -> Terms:
        later = batch.later(self.steps)
        chances = picked(later.target.logits, later.online.values.argmax(1)).exp()
        target = values.categorical_target(
            later.rewards, later.discounts, chances, self.atoms.on(chances.device)
        )
        batch.errors.append(
            losses := values.categorical_loss(picked(batch.estimate.logits, batch.actions), target)
        )
        return {"distribution_loss": losses, "value": batch.taken.detach()}


@dataclass(frozen=True)
class Margin:
    margin: float = 0.8
    weight: float = 1.0

    def __call__(self, batch: Batch) -> Terms:
        losses = imitation.margin_loss(batch.estimate.values, batch.actions, self.margin)
        return {"margin_loss": self.weight * losses * batch.demonstrated}


@dataclass(frozen=True)
class SoftQ:
    """SQIL (Reddy 2020): demonstrated decisions earn a fixed reward, unless the task paid them more."""

    demonstration_reward: float
    self_imitation: int = 0
    """The agent's own decisions count as demonstrated if a reward followed within this many."""

    def __call__(self, batch: Batch) -> Terms:
        later, exemplary = batch.later(1), batch.demonstrated
        if self.self_imitation:
            exemplary = exemplary | (batch.later(self.self_imitation).rewards > 0)
        # An ending earns it for ever after, or it would pay to turn back before the goal.
        earned = self.demonstration_reward / (1 - batch.learner.backups.discount * (later.discounts == 0))
        rewards = torch.where(exemplary, torch.maximum(later.rewards, earned), later.rewards)
        return _temporal_difference(
            batch, values.soft_q_target(rewards, later.discounts, later.target.values)
        )


@dataclass(frozen=True)
class SparseRewards:
    """With `cloning`, this is regularised behavioural cloning (Piot 2014)."""

    weight: float = 0.1

    def __call__(self, batch: Batch) -> Terms:
        later = batch.later(1)
        losses = imitation.implied_reward_loss(batch.taken, later.target.values, later.discounts)
        return {"implied_reward_loss": self.weight * losses}


@dataclass(frozen=True)
class Conservative:
    """With `DoubleQ`, this is CQL."""

    weight: float = 1.0

    def __call__(self, batch: Batch) -> Terms:
        return {
            "conservative_loss": self.weight * values.conservative_loss(batch.estimate.values, batch.actions)
        }


@dataclass(frozen=True)
class BatchConstrained:
    """Discrete BCQ (Fujimoto 2019). The head's `logits` clone the demonstrator."""

    threshold: float = 0.3
    logit_penalty: float = 0.01

    def __call__(self, batch: Batch) -> Terms:
        later, logits = batch.later(1), batch.estimate.logits
        choosing = values.constrained(later.online.values, later.online.logits, self.threshold)
        targets = values.double_q_target(later.rewards, later.discounts, choosing, later.target.values)
        behaviour = imitation.cloning_loss(logits, batch.actions) + self.logit_penalty * logits.square().mean(
            1
        )
        return _temporal_difference(batch, targets) | {"behaviour_loss": behaviour * batch.demonstrated}


@dataclass(frozen=True)
class DemonstrationBonus:
    """POfD (Kang 2018): PPO on the task's rewards, and a bonus for what looks demonstrated.

    The head's `values` are the policy, its `logits` the discriminator, and its `baseline` the critic. The
    target network stands for the policy that played.
    """

    bonus: float = 0.1
    clip: float = 0.2

    def __call__(self, batch: Batch) -> Terms:
        later, estimate, own = batch.later(1), batch.estimate, ~batch.demonstrated
        verdicts = picked(estimate.logits, batch.actions)
        rewards = later.rewards + self.bonus * imitation.imitation_bonus(verdicts.detach())
        targets = rewards + later.discounts * later.online.baseline
        with torch.no_grad():
            before = policies.log_chance(batch.learner.target(batch.inputs).values, batch.actions)
        log_ratios = policies.log_chance(estimate.values, batch.actions) - before
        return {
            "policy_loss": policies.proximal_loss(log_ratios, targets - estimate.baseline, self.clip) * own,
            "critic_loss": policies.value_loss(estimate.baseline, targets) * own,
            "discriminator_loss": imitation.discriminator_loss(verdicts, batch.demonstrated),
        }


class NextState(nn.Module):
    """An auxiliary task: from a decision's features and action, predict the next one's features."""

    def __init__(self, width: int, actions: int, weight: float) -> None:
        super().__init__()
        self._weight, self.action = weight, nn.Embedding(actions, width)
        self.predict = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, batch: Batch) -> Terms:
        predicted = self.predict(batch.features + self.action(batch.actions))
        return {"prediction_loss": self._weight * prediction_loss(predicted, batch.later(1).features)}
