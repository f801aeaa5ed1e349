import dataclasses

import numpy as np
import pytest
import torch
from gymnasium import spaces as gs

from orebench import kit
from orebench.agents.acting.player import Choice, Player
from orebench.agents.agent import Agent
from orebench.agents.data.arrays import NO_IMAGE, Seen, Shape
from orebench.agents.data.clustering import ActionTable
from orebench.agents.data.replay import Replay
from orebench.agents.learning.tournament import Tournament
from orebench.agents.learning.trainer import Schedule, fit
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.feudal import FeudalCore, Hierarchy
from orebench.agents.networks.layers import NoisyLinear
from orebench.agents.networks.resnets import FixupBlock, ResNet50
from orebench.agents.networks.straw import Planning, StrawCore, attention
from orebench.agents.networks.vision import Canvas
from orebench.demos.spaces import Layout

VECTORS = Shape(NO_IMAGE, vector=2, actions=3)


def agent_of(folder, network, shape=VECTORS, **task):
    table = ActionTable(Layout(gs.Discrete(9)), [np.arange(9)])
    return Agent(dataclasses.replace(kit.testing.task(episodes=0), **task), folder, network, shape, table)


def vectors(values):
    zeros = np.zeros(len(values), np.intp)
    return Seen(np.empty((len(values), 1, *NO_IMAGE), np.uint8), np.float32(values), zeros, zeros)


def test_the_trainer_saves_when_the_budget_ends_and_stops_on_a_plateau(tmp_path):
    agent, calls = agent_of(tmp_path, torch.nn.Linear(1, 1, bias=False)), []

    def lesson(count, progress):
        calls.append(progress)
        if len(calls) == 60:
            raise kit.BudgetExhausted
        return {"error": (agent.network.weight[0] - 3) ** 2}

    fit(agent, lesson, Schedule(0.3, warmup=1, updates=1000))
    assert (tmp_path / "model.safetensors").exists()
    assert agent.network.weight.item() == pytest.approx(3, abs=0.3)
    assert calls == sorted(calls)
    fit(agent, lesson, Schedule(0, updates=1000, patience=5))
    assert len(calls) == 60 + 10


def test_rows_decide_together_unless_an_event_interrupts_one(tmp_path):
    decisions = []

    def chooser(inputs, rows, first):
        decisions.append((step, rows.tolist(), inputs.stages.tolist(), inputs.images[:, 0, 0].tolist()))
        return Choice(np.full(len(rows), step))

    space = gs.Dict(image=gs.Box(0, 255, (2, 2, 1), np.uint8), flag=gs.Box(0, 1, (1,)))
    shape = Shape((2, 2, 1), 1, 9, bounds=(2.0,), skip=4, stack=2)
    player, actions = (
        Player(agent_of(tmp_path, torch.nn.Identity(), shape, observation_space=space), chooser),
        [],
    )
    for step in range(6):
        seen = {"image": np.full((2, 2, 2, 1), step, np.uint8), "flag": np.float32([[0], [step >= 2]])}
        actions.append(player(seen, np.array([2.0 * (step == 1), 0]), np.array([step in (0, 5), step == 0])))
    assert np.transpose(actions).tolist() == [[0, 1, 1, 1, 4, 5], [0, 0, 2, 2, 4, 4]]
    assert decisions[1:] == [
        (1, [0], [1], [[0, 1]]),
        (2, [1], [0], [[0, 2]]),
        (4, [0, 1], [1, 0], [[1, 4], [2, 4]]),
        (5, [0], [0], [[5, 5]]),
    ]


@pytest.mark.parametrize(("rates", "winner"), [([0.01, 0.1, 0.0], 1), ([0.0, 0.0, 0.0], 0)])
def test_a_tournament_finds_the_quickest_expert_or_keeps_the_first(rates, winner):
    rng, rows, replay = np.random.default_rng(0), np.arange(8), Replay(VECTORS, 0, 100)
    tournament = Tournament(lambda *_: np.ones(8, np.intp), stages=2, candidates=3, patience=10, rng=rng)
    tournament.watch(replay)
    for step in range(300):
        experts = tournament(None, rows, np.full(8, step == 0))
        slots = replay.add(vectors(np.zeros((8, 2))), rows, rows, {"expert": experts})
        replay.end(slots, 1.0 * (rng.random(8) < np.take(rates, experts - 3)), terminated=True)
    assert tournament.winners().tolist() == [0, winner]


def test_noisy_weights_have_the_spread_that_they_learn():
    torch.manual_seed(0)
    layer = NoisyLinear(4, 3, sigma=0.5)
    outputs = torch.stack([layer(torch.ones(1, 4)) for _ in range(3000)]).detach()
    # Five terms of (0.5 / sqrt(4)) squared. The noise f(x) = sign(x) sqrt|x| has a variance of sqrt(2 / pi).
    spread = np.sqrt(2 / np.pi)
    assert outputs.var(0).mean().item() == pytest.approx((4 * spread + 1) * spread / 16, rel=0.1)


def test_noise_is_the_same_for_small_and_large_batches():
    layer, outputs = NoisyLinear(4, 3), []
    for rows in 1, 500:
        torch.manual_seed(0)
        outputs.append(layer(torch.arange(4.0).expand(rows, 4))[0])
    torch.testing.assert_close(*outputs)


def test_a_fixup_block_starts_by_changing_nothing_and_resnet_50_has_its_published_size():
    maps = torch.rand(2, 4, 5, 5)
    assert torch.equal(FixupBlock(4, blocks=8)(maps), maps)
    with torch.device("meta"):
        layers = torch.nn.Sequential(*ResNet50()(Canvas(64, 64, 3)), torch.nn.Linear(2048, 1000))
    assert sum(parameter.numel() for parameter in layers.parameters()) == 25_557_032


def test_attention_is_a_row_of_gaussians():
    filters = attention(torch.tensor([[3.0, np.log(2), np.log(0.5)]]), filters=2, horizon=6)[0]
    expected = np.exp(-np.square(np.arange(6) - np.array([[2], [4]])))
    np.testing.assert_allclose(filters, expected / expected.sum(1, keepdims=True), atol=1e-6)


def test_straw_ignores_what_it_sees_while_it_is_committed():
    torch.manual_seed(0)
    core, state, outputs = StrawCore(VECTORS, Planning(horizon=4)), None, []
    core.commitment_bias.data.fill_(-100)
    for step in range(6):
        seen = vectors([[0, 0], [step, step]])
        output, state = core.step(Inputs.of(seen, "cpu"), torch.full((2,), step == 0), state)
        outputs.append((round(output.replanned[0].item()), torch.allclose(*output.logits)))
    assert outputs == [(1, True), (0, True), (0, True), (0, True), (0, True), (1, False)]


def test_the_workers_gradient_never_reaches_the_manager():
    core = FeudalCore(VECTORS, Hierarchy())
    output, _ = core.step(Inputs.of(vectors([[1, 2]]), "cpu"), torch.tensor([True]), None)
    output.logits.sum().backward()
    assert core.worker.weight_ih.grad.any()
    assert core.manager.weight_ih.grad is None
    assert output.goal.norm().item() == pytest.approx(1)
