"""Draw a game of either kind: a retro game with render.py, and Gymnasium's with its own render()."""

import os
import re
import sys

import gymnasium
import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments import render
from retro_gamer.environments.either_kind import Environment, EnvironmentOrMaker, own_environment
from retro_gamer.environments.game_environment import GameEnvironment

RENDER_MODES = ("rgb_array", "ansi")  # the one that we prefer comes first
COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")


def drawable(given: EnvironmentOrMaker) -> Environment:
    """An environment of our own that can be drawn, whatever render_mode the caller's was made with."""
    env = own_environment(given)
    if isinstance(env, GameEnvironment) or env.render_mode == "rgb_array":
        return env
    offered = [*env.metadata.get("render_modes", []), env.render_mode]
    modes = [mode for mode in RENDER_MODES if mode in offered]
    if not modes:
        raise RetroGamerError(
            "This environment cannot be drawn.",
            f"{env.unwrapped} offers neither of the render modes {' and '.join(RENDER_MODES)}.",
            'Give it a render() that returns a picture, and metadata = {"render_modes": ["rgb_array"]}.',
        )
    env.unwrapped.render_mode = modes[0]
    return env


def frame(env: Environment) -> np.ndarray | str:
    """A (height, width, 3) array of bytes, or text if that is all that the environment offers."""
    if isinstance(env, GameEnvironment):
        return render.rgb_array(env.game)
    _let_pygame_run_with_no_screen()
    try:
        drawn: object = env.render()
    except gymnasium.error.DependencyNotInstalled as error:
        raise RetroGamerError(
            "Drawing this environment needs another package.",
            f"Gymnasium says: {error}",
            "Install it, and restart the kernel.",
        ) from error
    if isinstance(drawn, str):
        return COLOUR_CODES.sub("", drawn)
    if np.ndim(drawn) not in (2, 3):  # type: ignore[arg-type]
        raise RetroGamerError(
            "The environment did not draw a picture.",
            f"Its render() returned {drawn!r:.60}.",
            'Make it with render_mode="rgb_array".',
        )
    return np.asarray(drawn, dtype=np.uint8)


def _let_pygame_run_with_no_screen() -> None:
    """Otherwise it complains on a server, and keeps the process from being stopped."""
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
        os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
