"""HelloWorld's method: accumulated reward makes stages, and a learned meta-policy picks the one to play.

An encoder is pretrained on all tasks, with next-state prediction and DrQ's shifts. On its features, six
learners are trained for each stage, and a tournament in the environment keeps the best.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.choosers import Reactive, Routed, by_classifier
from orebench.agents.acting.collector import Playing
from orebench.agents.acting.explorers import Boltzmann, Constrained, Explorer, Greedy
from orebench.agents.acting.player import Chooser, Player
from orebench.agents.agent import Agent, enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.augment import Shift
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Demonstrated, Halves, Own
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.learner import Backups, Learner, Term
from orebench.agents.learning.online import before_playing, fit_by_playing
from orebench.agents.learning.stages import fit_each, look_through, where_the_agent_is
from orebench.agents.learning.terms import (
    BatchConstrained,
    Categorical,
    DemonstrationBonus,
    DoubleQ,
    Margin,
    NextState,
    SoftQ,
    cloning,
    stage_labels,
)
from orebench.agents.learning.tournament import Tournament
from orebench.agents.learning.trainer import Lesson, Schedule, fit
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.layers import stop_regularising
from orebench.agents.networks.lenses import EncoderLens
from orebench.agents.networks.values import Atoms, Dueling, Head, Plain, ValueNetwork, stage_classifier
from orebench.agents.networks.vision import nature


class Candidate(NamedTuple):
    head: Head
    explorer: Explorer
    offline: tuple[Term, ...]
    online: tuple[Term, ...]
    on_policy: bool = False


_ATOMS, _DQFD = Atoms(count=21, low=-2, high=10), (DoubleQ(1), DoubleQ(10), Margin())
_RAINBOW = (Categorical(_ATOMS, steps=10),)
_SQIL = SoftQ(demonstration_reward=5, self_imitation=20)
CANDIDATES = {
    "cloning": Candidate(Plain, Boltzmann(0.8), (cloning,), (cloning,)),
    "bcq": Candidate(Plain, Constrained(), (BatchConstrained(),), (BatchConstrained(),)),
    "sqil": Candidate(Dueling(), Boltzmann(), (cloning, _SQIL), (_SQIL,)),
    "dqfd": Candidate(Dueling(), Boltzmann(0.05), _DQFD, _DQFD),
    "pofd": Candidate(Plain, Boltzmann(), (cloning,), (DemonstrationBonus(),), on_policy=True),
    "rainbow": Candidate(Dueling(0.5, _ATOMS), Greedy(), _RAINBOW, _RAINBOW),
}


@dataclass(frozen=True)
class Settings:
    candidates: tuple[Candidate, ...] = tuple(CANDIDATES.values())
    """The first stands unless another does clearly better."""
    trial: int = 200
    """Decisions after which a candidate that has not finished its stage makes way for another."""
    prediction_weight: float = 0.5
    shift: Shift = Shift(2)
    sampling: Sampling = Sampling(auxiliary=True, early_weight=2)
    framing: Framing = Framing(clusters=64, stages=5)
    encoder: Architecture = Architecture(dropout=0.1, forget=1)
    pretraining: Schedule = Schedule(share=0.5, epochs=60)
    classifying: Schedule = Schedule(share=0.02, epochs=5)
    architecture: Architecture = Architecture(width=128, whiten=False)
    backups: Backups = Backups(discount=0.9, target_every=100)
    offline: Schedule = Schedule(2e-3, batch_size=256, share=0.35, epochs=10)
    playing: Playing = Playing(decisions_per_update=64, patience=2_000)
    schedule: Schedule = Schedule(1e-4, batch_size=256)

    def network(self, shape: Shape) -> Team:
        return Team(shape, self)


class Team(nn.Module):
    winners: Tensor

    def __init__(self, shape: Shape, settings: Settings) -> None:
        super().__init__()
        self.lens = EncoderLens(shape, settings.encoder)
        self.meta_policy = stage_classifier(self.lens.shape, replace(settings.architecture, forget=1))
        self.entrants = [
            (stage, candidate, ValueNetwork(self.lens.shape, settings.architecture, candidate.head))
            for stage in range(shape.stages)
            for candidate in settings.candidates
        ]
        self.experts = nn.ModuleList(network for *_, network in self.entrants)
        self.register_buffer("winners", torch.arange(shape.stages) * len(settings.candidates))

    def choosers(self) -> list[Chooser]:
        return [Reactive(network, candidate.explorer) for _, candidate, network in self.entrants]


PUBLISHED = Settings(
    shift=Shift(4),
    sampling=replace(published.EVEN_SAMPLING, auxiliary=True),
    encoder=Architecture(nature, width=512, forget=1),
    architecture=Architecture(width=512, forget=1, whiten=False),
    backups=Backups(discount=0.99, target_every=1_000),
    playing=Playing(capacity=300_000, decisions_per_update=4, patience=float("inf")),
)
SETTINGS = Settings()


def _pretrain(agent: Agent[Team], shown: Demonstrated, settings: Settings) -> None:
    network = ValueNetwork(agent.shape, settings.encoder, Plain)
    network.encoder = agent.network.lens.encoder
    prediction = NextState(network.encoder.size, agent.shape.actions, settings.prediction_weight)
    part = nn.ModuleList([network, prediction]).to(agent.task.device)
    learner = Learner(network, shown, [cloning, prediction], Backups(augmentations=(settings.shift,)))
    fit(agent, learner, settings.pretraining, shown.size, part)


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, team := settings.network(course.shape))
    replay, stages = (
        Replay.of(course, settings.playing.capacity, extra=team.lens.shape.size),
        range(course.shape.stages),
    )
    _pretrain(agent, shown := Demonstrated(replay, rng), settings)
    look_through(team.lens, replay, task.device)
    fit(
        agent,
        Learner(team.meta_policy, shown, [stage_labels]),
        settings.classifying,
        shown.size,
        team.meta_policy,
    )

    offline = []
    online: list[list[Lesson]] = [[] for _ in stages]
    for index, (stage, candidate, network) in enumerate(team.entrants):
        shown = Demonstrated(replay, rng, stage)
        own = (
            Own(replay, rng, expert=index, latest=20_000) if candidate.on_policy else Own(replay, rng, stage)
        )
        offline.append(Learner(network, shown, candidate.offline, settings.backups))
        online[stage].append(Learner(network, Halves(own, shown), candidate.online, settings.backups))
    # With no tournament to come, only the first candidates can win.
    trained = offline if task.samples_left else offline[:: len(settings.candidates)]
    fit_each(agent, trained, before_playing(task, settings.offline))
    stop_regularising(*(network for _, candidate, network in team.entrants if candidate.on_policy))

    tournament = Tournament(
        by_classifier(team.meta_policy), len(stages), len(settings.candidates), settings.trial, rng
    )
    tournament.watch(replay)
    player = Player(agent, Routed(tournament, team.choosers()), team.lens)
    fit_by_playing(
        player,
        replay,
        where_the_agent_is(replay, rng, online),
        settings.playing,
        settings.schedule,
        team.experts,
    )
    team.winners += torch.from_numpy(winners := tournament.winners()).to(task.device)
    task.report(**{f"winner_of_stage_{stage}": winners[stage] for stage in stages})
    agent.save()


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    team, choosers = agent.network, agent.network.choosers()
    winners = [choosers[index] for index in team.winners.tolist()]
    return Player(agent, Routed(by_classifier(team.meta_policy), winners), team.lens)
