"""Many games at once, a step of each at a time. retro_vector.py and gymnasium_vector.py are the two kinds."""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.observation_checks import Board, require_finite
from retro_gamer.environments.rollout import Episode


class VectorStep(NamedTuple):
    """Each array has a row for each game. A game that stopped has already started again."""

    observations: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray  # the game ended
    truncated: np.ndarray  # a step cap stopped it
    final_observations: np.ndarray  # of just the truncated games: where their step really led


class VectorEnv(ABC):
    """An action is a place in `actions`, and an observation is a flat row of `length` numbers."""

    actions: list[Any]
    length: int
    dtype: type
    board: Board
    spatial: bool  # whether a CNN is to read the board
    has_numbered_states = False  # then an observation is one-hot
    ranges: np.ndarray | float = math.inf  # from each number's least to its greatest, where that is stated
    observer: str  # what to blame for a bad observation

    def __init__(self) -> None:
        self.steps = 0
        self.finished: list[Episode] = []  # whoever reads these empties the list

    def reset(self, count: int, seed: int, max_steps: int) -> np.ndarray:
        """Start `count` games, and return their observations."""
        self.steps = 0
        self._episode_rewards = np.zeros(count)
        self._episode_lengths = np.zeros(count, int)
        observations = self._reset(count, seed, max_steps)
        require_finite(observations, self.observer, self.steps)
        return observations

    def step(self, actions: np.ndarray) -> VectorStep:
        self.steps += len(actions)
        step = self._step(actions)
        self._check(step)
        self._episode_rewards += step.rewards
        self._episode_lengths += 1
        for game in np.flatnonzero(step.terminated | step.truncated):
            reward = float(self._episode_rewards[game])
            length = int(self._episode_lengths[game])
            self.finished.append(Episode(reward, length, bool(step.terminated[game])))
            self._episode_rewards[game] = 0
            self._episode_lengths[game] = 0
        return step

    def _check(self, step: VectorStep) -> None:
        if not math.isfinite(step.rewards.sum()):
            raise RetroGamerError(
                "A reward is not a finite number.",
                f"It was {step.rewards.sum()} on step {self.steps}.",
                "Look for a division by zero.",
            )
        require_finite(step.observations, self.observer, self.steps)
        if len(step.final_observations):
            require_finite(step.final_observations, self.observer, self.steps)

    @abstractmethod
    def _reset(self, count: int, seed: int, max_steps: int) -> np.ndarray: ...

    @abstractmethod
    def _step(self, actions: np.ndarray) -> VectorStep: ...
