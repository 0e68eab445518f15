"""Retro mode: two Gymnasium wrappers that leave one small picture to look at, and one number to choose."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from PIL import Image

from retro_gamer._support.errors import RetroGamerError

SIDE = 84
BAR = 3
KEY_WIDTH = 6
GREEN = (0, 255, 0)
YELLOW = (255, 255, 0)


def retro_image(image: np.ndarray, keys: int, time_fraction: float) -> np.ndarray:
    """84 × 84 × 3 bytes. The top three rows are a green bar for the time, and the next three a yellow one for the keys."""
    picture = np.array(Image.fromarray(image).convert("RGB").resize((SIDE, SIDE), Image.Resampling.BOX))
    picture[: 2 * BAR] = 0
    picture[:BAR, : int(SIDE * max(0, time_fraction))] = GREEN
    picture[BAR : 2 * BAR, : KEY_WIDTH * keys] = YELLOW
    return picture


class RetroObservation(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """For a Tuple that starts (image, keys, time left), or a Dict of an image and parts named like "keys" and "time".

    The time bar is full at `most_time`: by default, the top of the time's space.
    """

    def __init__(self, env: gymnasium.Env, most_time: float | None = None) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, most_time=most_time)
        super().__init__(env)
        parts: Any = getattr(env.observation_space, "spaces", ())
        self.names: list[Any] = [0, 1, 2][: len(parts)]
        if isinstance(parts, Mapping):
            self.names = [name for name, part in parts.items() if len(part.shape or ()) > 1][:1]
            self.names += [name for word in ("key", "time") for name in parts if word in name.lower()]
        if len(self.names) != 3 or len(parts[self.names[0]].shape or ()) not in (2, 3):
            raise RetroGamerError(
                "Retro mode needs an image, the keys held and the time left.",
                f"The observation space is {env.observation_space}.",
                'Give it a Tuple of those three, or a Dict with "image", "keys" and "time".',
            )
        image, _, time = (parts[name] for name in self.names)
        self.brightness = 255 / float(image.high.max()) if image.dtype != np.uint8 else None
        self.most_time = most_time or float(
            time.start + time.n - 1 if isinstance(time, spaces.Discrete) else time.high.max()
        )
        if not np.isfinite(self.most_time):
            raise RetroGamerError("The time bar has no full length.", f"The time's space is {time}.", "Pass most_time.")
        self.observation_space = spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)

    def observation(self, observation: Any) -> np.ndarray:
        image, keys, time = (np.squeeze(observation[name]) for name in self.names)
        image = image if self.brightness is None else (image * self.brightness).round().astype(np.uint8)
        return retro_image(image, int(keys), float(time) / self.most_time)


class RetroActions(gymnasium.ActionWrapper, gymnasium.utils.RecordConstructorArgs):
    """Numbers the combinations of a MultiDiscrete action from 0, the last factor changing fastest."""

    def __init__(self, env: gymnasium.Env) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        if not isinstance(env.action_space, spaces.MultiDiscrete):
            raise RetroGamerError(
                "Retro mode needs an action made of parts.",
                f"The action space is {env.action_space}.",
                "Give it a MultiDiscrete one.",
            )
        self.factors = env.action_space
        self.action_space = spaces.Discrete(int(self.factors.nvec.prod()))

    def action(self, action: Any) -> np.ndarray:
        if not self.action_space.contains(action):
            raise RetroGamerError(
                f"{action!r} is not an action.",
                f"The action space is {self.action_space}.",
                "Pass a whole number in it.",
            )
        parts = np.unravel_index(action, self.factors.nvec.ravel())
        return (np.reshape(parts, self.factors.shape) + self.factors.start).astype(self.factors.dtype)


def retro_mode(env: gymnasium.Env) -> gymnasium.Env:
    return RetroActions(RetroObservation(env))
