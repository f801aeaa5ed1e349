"""The peers' side of learners.py. For each number of seconds on its input, it trains and prints its rate."""

import sys
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

ACTIONS, HIDDEN, STEPS_AHEAD = 30, 512, 10


def d3rlpy_cloning(data: dict, batch_size: int) -> Callable[[], object]:
    import d3rlpy

    images, last = np.ascontiguousarray(data["images"].transpose(0, 3, 1, 2)), data["last"].astype(np.float32)
    dataset = d3rlpy.dataset.MDPDataset(images, data["actions"], data["rewards"], last, action_size=ACTIONS)
    scaler = d3rlpy.preprocessing.PixelObservationScaler()
    learner = d3rlpy.algos.DiscreteBCConfig(batch_size=batch_size, observation_scaler=scaler).create()
    learner.build_with_dataset(dataset)
    return lambda: learner.update(dataset.sample_transition_batch(batch_size))


def pfrl_q_learning(data: dict, batch_size: int, *, distributional: bool) -> Callable[[], object]:
    import pfrl

    class Network(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.atoms = torch.linspace(-10, 10, 51 if distributional else 1)
            self.convolutions = nn.Sequential(
                nn.Conv2d(3, 32, 8, 4),
                nn.ReLU(),
                nn.Conv2d(32, 64, 4, 2),
                nn.ReLU(),
                nn.Conv2d(64, 64, 3),
                nn.ReLU(),
            )
            self.hidden = nn.Linear(1024, 2 * HIDDEN)
            self.state, self.actions = (nn.Linear(HIDDEN, count * len(self.atoms)) for count in (1, ACTIONS))

        def forward(self, images: torch.Tensor) -> object:
            for_state, for_actions = self.hidden(self.convolutions(images).flatten(1)).relu().chunk(2, 1)
            advantages = self.actions(for_actions).unflatten(1, (ACTIONS, -1))
            values = advantages + (self.state(for_state) - advantages.mean(1)).unsqueeze(1)
            if distributional:
                return pfrl.action_value.DistributionalDiscreteActionValue(values.softmax(2), self.atoms)
            return pfrl.action_value.DiscreteActionValue(values[..., 0])

    network = Network()
    pfrl.nn.to_factorized_noisy(network, sigma_scale=0.5)
    replay = pfrl.replay_buffers.PrioritizedReplayBuffer(10**5, alpha=0.5, beta0=0.4, num_steps=STEPS_AHEAD)
    images = list(np.ascontiguousarray(data["images"].transpose(0, 3, 1, 2)))
    for step, (image, after) in enumerate(zip(images, images[1:] + images[:1], strict=True)):
        action, reward, is_last = (data[name][step].item() for name in ("actions", "rewards", "last"))
        replay.append(image, action, reward, after, is_state_terminal=is_last)
    agent = (pfrl.agents.CategoricalDoubleDQN if distributional else pfrl.agents.DoubleDQN)(
        network,
        torch.optim.Adam(network.parameters(), 6.25e-5, eps=1.5e-4),
        replay,
        gamma=0.99,
        explorer=pfrl.explorers.Greedy(),
        replay_start_size=batch_size,
        minibatch_size=batch_size,
        phi=lambda image: np.asarray(image, np.float32) / 255,
    )
    return lambda: agent.update(replay.sample(batch_size))


def main(name: str, batch_size: int, data: dict) -> None:
    torch.set_num_threads(1)
    if name == "bc":
        update = d3rlpy_cloning(data, batch_size)
    else:
        update = pfrl_q_learning(data, batch_size, distributional=name == "rainbow")
    for seconds in map(float, sys.stdin):
        updates, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < seconds:
            update()
            updates += 1
        print("rate", updates * batch_size / elapsed, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), dict(np.load(sys.argv[3])))
