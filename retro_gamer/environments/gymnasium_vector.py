"""Many Gymnasium environments at once, in Gymnasium's own SyncVectorEnv."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.either_kind import numbered_actions, own_copy
from retro_gamer.environments.observation_checks import NO_BOARD, Board, require_length
from retro_gamer.environments.vector import VectorEnv, VectorStep

MOST_COLOUR_PLANES = 4
COMPOSITE = spaces.Tuple | spaces.Dict


class Flattener:
    """Turns an observation into one row: a numbered state is one-hot, and a picture is one plane after another.

    A Tuple or a Dict is flattened as Gymnasium's FlattenObservation does it.
    """

    def __init__(self, space: Any) -> None:
        self.parts = space if isinstance(space, COMPOSITE) else None
        shape: Any = () if self.parts is not None else space.shape
        self.states = np.arange(space.start, space.start + space.n) if isinstance(space, spaces.Discrete) else None
        self.planes_last = len(shape) == 3 and shape[2] <= min(MOST_COLOUR_PLANES, shape[0])
        self.board: Board = NO_BOARD
        if self.planes_last:
            self.board = (shape[2], shape[0], shape[1])
        elif len(shape) == 3:
            self.board = shape
        elif len(shape) == 2:
            self.board = (1, shape[0], shape[1])

    def __call__(self, observation: Any) -> np.ndarray:
        if self.states is not None:
            return self.states == observation
        if self.parts is not None:
            return np.asarray(spaces.flatten(self.parts, observation))
        if self.planes_last:
            return np.transpose(observation, (2, 0, 1)).ravel()
        return np.asarray(observation).ravel()


def _can_be_flattened(space: gymnasium.Space) -> bool:
    if isinstance(space, COMPOSITE):
        return space.is_np_flattenable
    return space.shape is not None and len(space.shape) <= 3


class GymnasiumVectorEnv(VectorEnv):
    """`env` is the first of the environments, and `make_env` makes the rest."""

    observer = "the environment"

    def __init__(self, env: gymnasium.Env, make_env: Callable[[], Any]) -> None:
        super().__init__()
        self.actions = numbered_actions(env)
        space = env.observation_space
        if not self.actions or not _can_be_flattened(space):
            raise RetroGamerError(
                "A DQN needs discrete actions, and a vector or an image to look at.",
                f"The action space is {env.action_space}, and the observation space is {space}.",
                "Wrap the environment so that it has those. gymnasium.wrappers has DiscretizeAction, FilterObservation,"
                " and more.",
            )
        self._make_env = make_env
        self._envs = [env]
        self.flatten = Flattener(space)
        self.board = self.flatten.board
        self.has_numbered_states = isinstance(space, spaces.Discrete)
        if isinstance(space, spaces.Box) and len(space.shape) == 1:
            self.ranges = np.where(space.high > space.low, space.high.astype(float) - space.low, np.inf)
        self.spatial = self.board != NO_BOARD
        self.dtype = np.uint8 if self.spatial and space.dtype == np.uint8 else np.float32
        example, _ = env.reset(seed=0)
        self.length = len(self.flatten(example))

    def _reset(self, count: int, seed: int, max_steps: int) -> np.ndarray:
        while len(self._envs) < count:
            env = self._make_env()
            self._envs.append(own_copy(env) if env is self._envs[0] else env)  # `lambda: env` makes no new one
        wrapped = [partial(_ForANetwork, env, self, max_steps) for env in self._envs[:count]]
        self._vector = SyncVectorEnv(wrapped, autoreset_mode=AutoresetMode.SAME_STEP, copy=False)
        observations: np.ndarray = self._vector.reset(seed=seed)[0]
        return observations.copy()

    def _step(self, actions: np.ndarray) -> VectorStep:
        observations: np.ndarray
        observations, rewards, terminated, truncated, info = self._vector.step(actions + self.actions[0])
        final_observations: np.ndarray = np.array([info["final_obs"][i] for i in np.flatnonzero(truncated)], self.dtype)
        return VectorStep(observations.copy(), rewards, terminated, truncated, final_observations)


class _ForANetwork(gymnasium.Wrapper):
    """Flattens each observation, caps the steps, and drops `info`, which SyncVectorEnv would spend time merging."""

    def __init__(self, env: gymnasium.Env, envs: GymnasiumVectorEnv, max_steps: int) -> None:
        super().__init__(env)
        self.envs = envs
        self.max_steps = max_steps
        self.observation_space = spaces.Box(0, 255, (envs.length,), envs.dtype)  # only its shape and type are read

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self.steps = 0
        observation, _ = self.env.reset(seed=seed)
        return self.flatten(observation), {}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, _ = self.env.step(int(action))
        self.steps += 1
        if terminated:
            return None, reward, True, False, {}  # nothing follows an ending, so its observation is never read
        return self.flatten(observation), reward, False, truncated or self.steps >= self.max_steps, {}

    def flatten(self, observation: Any) -> np.ndarray:
        envs = self.envs
        row = envs.flatten(observation)
        if len(row) != envs.length:
            require_length(row, envs.length, envs.observer, envs.steps)
        return row.astype(envs.dtype, copy=False)
