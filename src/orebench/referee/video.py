"""A video of an evaluation episode, made by replaying its recorded actions."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import gymnasium
import numpy as np
from gymnasium.error import DependencyNotInstalled
from numpy.typing import NDArray

from orebench.referee.episodes import episode_seed
from orebench.referee.png import encode_png
from orebench.referee.results import DomainResult, Video
from orebench.referee.session import Job
from orebench.referee.tape import ACTIONS, read_actions

SIZE = 256
FRAMES_PER_SECOND = 20
_MOST_FRAMES = 900
_FASTEST = 8
"""A longer episode is sped up, by at most this much, and what still does not fit is left out."""


def _scaled(image: NDArray[np.uint8], pixel_format: str) -> av.VideoFrame:
    scale = SIZE / max(image.shape[:2])
    height, width = (max(2, round(side * scale / 2) * 2) for side in image.shape[:2])
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
    return frame.reformat(width, height, pixel_format, interpolation="POINT" if scale > 1 else "AREA")


def _encode(images: Iterator[NDArray[np.uint8]], folder: Path) -> None:
    first = next(images)
    with av.open(folder / "video.webm", "w") as container:
        options = {"deadline": "realtime", "cpu-used": "8", "crf": "36", "b": "0"}
        stream = container.add_stream("libvpx-vp9", rate=FRAMES_PER_SECOND, options=options)
        assert isinstance(stream, av.VideoStream)
        sample, context = _scaled(first, "yuv420p"), stream.codec_context
        context.width, context.height, context.pix_fmt = sample.width, sample.height, "yuv420p"
        for image in itertools.chain([first], images):
            container.mux(stream.encode(_scaled(image, "yuv420p")))
        container.mux(stream.encode())
    (folder / "poster.png").write_bytes(encode_png(_scaled(first, "rgb24").to_ndarray()))


def film_best_episode(job: Job, result: DomainResult) -> Video | None:
    """Write video.webm and poster.png into the job's folder, if the episode can be shown again."""
    world, episode = job.domain.worlds[0], int(np.argmax(result.returns))
    if not (world.traits.renders and world.settings.repeatable):
        return None
    speed = min(math.ceil(result.lengths[episode] / _MOST_FRAMES), _FASTEST)
    steps = min(result.lengths[episode], speed * _MOST_FRAMES)
    actions = read_actions(job.folder / ACTIONS, world.traits.plain.action_space, episode)
    size: dict[str, Any] = {"render_size": SIZE} if world.is_ours else {}

    def replay(env: gymnasium.Env[Any, Any]) -> Iterator[Any]:
        env.reset(seed=episode_seed(world, job.domain.evaluation_secret, episode))
        yield env.render()
        for step, action in enumerate(itertools.islice(actions, steps), start=1):
            env.step(action)
            if step % speed == 0:
                yield env.render()

    try:
        with gymnasium.make(world.spec, render_mode="rgb_array", **size) as env:
            images, variator = replay(env), world.traits.variator
            if variator and "textures" in variator.changed:
                images = map(variator.vary_rendering, images)
            _encode(images, job.folder)
    except DependencyNotInstalled:
        return None
    return Video(episode=episode, steps=steps, speed=speed)
