"""A film of an agent playing."""

import os
from pathlib import Path
from typing import Any

from PIL import Image

from retro_gamer.environments import render
from retro_gamer.environments.game_environment import GameEnvironment

SMALLEST_SIDE = 256  # pixels


def save_gif(
    env: GameEnvironment, agent: Any, path: str | os.PathLike[str], *, seed: int | None = None, steps: int = 300
) -> Path:
    """One game, or its first `steps`. `agent` is a QTrainer or a TrainedPolicy."""
    env = env.copy()
    env.reset(seed)

    def frame() -> Image.Image:
        picture = Image.fromarray(render.rgb_array(env.game))
        zoom = max(1, SMALLEST_SIDE // max(picture.size))
        return picture.resize((picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST).quantize(64)

    frames = [frame()]
    while env.game.playing and env.steps < steps:
        env.step(agent.get_action(env.game))
        frames.append(frame())
    milliseconds = min(250, max(40, 1000 / env.steps_per_second))
    frames[0].save(path, "gif", save_all=True, append_images=frames[1:], duration=milliseconds, loop=0)
    return Path(path)
