"""Q-learning as the trainer sees it, and a Q-table as a checkpoint's arrays."""

import ast
from typing import Any

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.rollout import Episode
from retro_gamer.learners.q_learning import QLearning
from retro_gamer.training.progress import Point


class QLearner:
    """Has the methods of trainer.Learner."""

    def __init__(self, algorithm: QLearning) -> None:
        self.algorithm = algorithm
        self.episodes_taken = 0

    @property
    def steps(self) -> int:
        return self.algorithm.steps

    @steps.setter
    def steps(self, steps: int) -> None:
        self.algorithm.steps = steps

    def start(self) -> None:
        """It is in the middle of an episode already, unless it was interrupted just as one ended."""
        if self.algorithm.game.over:
            self.algorithm.start_episode()

    def step(self) -> object:
        return self.algorithm.step()

    def take_episodes(self) -> list[Episode]:
        new_episodes = self.algorithm.episodes[self.episodes_taken :]
        self.episodes_taken = len(self.algorithm.episodes)
        return new_episodes

    def measure(self) -> Point:
        return {"epsilon": round(float(self.algorithm.epsilon), 4)}

    def check(self) -> None:
        """A student's update may make any values. The run folder refuses those that are not finite."""

    def arrays(self) -> dict[str, np.ndarray]:
        q_table = self.algorithm.q_table
        keys = "\n".join(_as_text(key) for key in q_table)
        return {
            "keys": np.frombuffer(keys.encode(), np.uint8),
            "values": np.array(list(q_table.values()), float),
            "episodes": np.array(self.algorithm.episodes, float),
            "epsilon": np.array([self.algorithm.epsilon], float),
        }

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        algorithm = self.algorithm
        keys = [ast.literal_eval(line) for line in arrays["keys"].tobytes().decode().splitlines()]
        algorithm.q_table = dict(zip(keys, arrays["values"].tolist(), strict=True))
        rows = arrays["episodes"].tolist()
        algorithm.episodes = [Episode(reward, int(steps), bool(ended)) for reward, steps, ended in rows]
        algorithm.epsilon = arrays["epsilon"].item()
        self.episodes_taken = len(algorithm.episodes)


def _as_text(value: Any) -> str:
    """As it would be typed in Python."""
    if isinstance(value, tuple):
        return "(" + "".join(f"{_as_text(part)}," for part in value) + ")"
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in (bool, int, str) or (type(value) is float and np.isfinite(value)):
        return repr(value)
    raise RetroGamerError(
        "This Q-table cannot be saved.",
        f"One of its states holds {value!r:.60}. A run stores only finite numbers, text, None and tuples of those.",
        "Have the observation function return those, or leave out run_dir.",
    )
