"""A GameEnvironment behind Gymnasium's interface."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments import render


class GymnasiumAdapter(gymnasium.Env):
    """`env` is a GameEnvironment. Action n is `actions[n]`. Nothing is ever truncated: wrap it in TimeLimit for a step cap."""

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 24}

    def __init__(self, env: Any, render_mode: str | None = None) -> None:
        if render_mode not in (None, *GymnasiumAdapter.metadata["render_modes"]):
            raise RetroGamerError(
                f"{render_mode!r} is not a render mode.",
                "A game renders as text or pixels.",
                'Use "ansi" or "rgb_array".',
            )
        self.env = env.copy()  # so that one GameEnvironment can make many adapters
        self.render_mode = render_mode
        self.actions = env.metadata.choices
        self.action_space = spaces.Discrete(len(self.actions))
        self.observation_space = _space_of(self.env.reset(seed=0), env)
        self.metadata = {**self.metadata, "render_fps": self.env.steps_per_second}
        self.spec = EnvSpec("RetroGame-v0", entry_point=partial(GymnasiumAdapter, env))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        observation = self.env.reset(int(self.np_random.integers(2**62)) if seed is None else seed)
        return np.array(observation, dtype=self.observation_space.dtype), dict(self.env.game.state)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise RetroGamerError(
                f"{action!r} is not one of this game's actions.",
                f"Gymnasium numbers them: {dict(enumerate(self.actions))}.",
                f"Pass a whole number from 0 to {len(self.actions) - 1}.",
            )
        observation, reward, done = self.env.step(self.actions[int(action)])
        return np.array(observation, dtype=self.observation_space.dtype), reward, done, False, dict(self.env.game.state)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return render.ansi(self.env.game) if self.render_mode == "ansi" else render.rgb_array(self.env.game)


def _space_of(observation: Any, env: Any) -> spaces.Box:
    try:
        shape = np.array(observation, dtype=np.float32).shape
    except (TypeError, ValueError) as error:
        raise RetroGamerError(
            "Gymnasium needs an observation made of numbers.",
            f"The observation function returned {observation!r:.80}.",
            "Return an array, or a tuple of numbers.",
        ) from error
    if getattr(observation, "dtype", None) == np.uint8:
        return spaces.Box(0, 255, shape, np.uint8)
    if env.metadata.observation_function is None and not env.observe_state:
        return spaces.Box(0, 1, shape, np.float32)
    largest = float(np.finfo(np.float32).max)
    return spaces.Box(-largest, largest, shape, np.float32)
