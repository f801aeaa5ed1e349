"""Turning an organiser's dataset into the copy that entries get."""

from orebench import demos
from orebench.demos.copying import Tell, parts_of, write_episode
from orebench.demos.spaces import Layout
from orebench.referee.matching import naming_mismatch
from orebench.referee.replaying import Replay, needs_replay
from orebench.referee.world import World


def adopt(dataset: demos.Dataset, world: World, writer: demos.Writer, tell: Tell) -> None:
    """Write the episodes again without their metadata: in the world's variant, and encoded if plain."""
    if needs_replay(dataset, world):
        with naming_mismatch(world):
            Replay(dataset, world).write(writer, tell)
        return
    codec = world.traits.codec if dataset.metadata.get("key") is None else world.traits.plain
    seen, frames, total = Layout(dataset.observation_space), 0, dataset.steps
    for number, episode in enumerate(dataset):
        write_episode(
            writer,
            number,
            map(codec.encode_observation, parts_of(seen, episode.observations, len(episode) + 1)),
            codec.encode_action(episode.actions),
            episode.rewards,
            terminated=episode.terminated,
        )
        frames += len(episode)
        tell(frames / max(total, 1), frames)
