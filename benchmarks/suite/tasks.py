"""The tasks, and the mean reward of greedy play that counts as having learned each."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym

from retro_gamer import GameEnvironment
from retro_gamer.tower import ALL_ACTIONS, small_tower


class Task(NamedTuple):
    make: Callable[[], Any]
    threshold: float
    test_steps: int  # the cap on a test game
    test_games: int = 100
    first_test: float = 0  # seconds. Testing sooner would only make the benchmark slow.


def retro_task(game: str, threshold: float, test_steps: int = 2_000) -> Task:
    return Task(partial(GameEnvironment.load, game), threshold, test_steps)


def gymnasium_task(name: str, threshold: float | None = None) -> Task:
    """Without a `threshold`, it has Gymnasium's own."""
    spec = gym.spec(name)
    return Task(partial(gym.make, name), threshold or spec.reward_threshold, spec.max_episode_steps or 200)


SUITE = {
    "Snake": retro_task("snake", 1_000),
    "BabySnake": retro_task("babysnake", 35.6, test_steps=100),  # 95% of the best possible
    "nav": retro_task("retro.examples.nav", 400),  # standing still scores about 240
    "tower": Task(partial(small_tower, ALL_ACTIONS), 3.0, 2_000),
    "CartPole": gymnasium_task("CartPole-v1"),
    "Acrobot": gymnasium_task("Acrobot-v1"),
    "MountainCar": gymnasium_task("MountainCar-v0"),
    "Taxi": gymnasium_task("Taxi-v4"),
    "LunarLander": gymnasium_task("LunarLander-v3"),
}
OTHERS = {  # these have no peer, and are no part of the geometric mean
    "Snake-2000": retro_task("snake", 2_000)._replace(first_test=8),
    "FrozenLake": gymnasium_task("FrozenLake-v1"),
    "FrozenLake8x8": gymnasium_task("FrozenLake8x8-v1"),
    "CliffWalking": gymnasium_task("CliffWalking-v1", -13),  # the shortest path
    "CliffWalkingSlippery": gymnasium_task("CliffWalkingSlippery-v1", -72),  # the best possible is -64.7
    "Blackjack": gymnasium_task("Blackjack-v1", -0.06)._replace(test_games=10_000),  # the best possible is -0.043
}
TASKS = SUITE | OTHERS
