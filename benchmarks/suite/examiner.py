"""Has an agent learned its task? Every test is of greedy games that no training, and no earlier test, has seen."""

from collections.abc import Callable
from itertools import count

import numpy as np
from tasks import Task

from retro_gamer.training.dqn_setup import vector_env

Policy = Callable[[np.ndarray], np.ndarray]  # a row for each game -> actions
SCREENS = (5, 20)  # to save time, an agent that is clearly short after so many games has failed
CLEARLY = 2.5  # standard errors


class Examiner:
    def __init__(self, task: Task, seed: int) -> None:
        self.task = task
        self.envs = vector_env(task.make(), task.make)
        self.seeds = count(10**6 * (seed + 1), 10**4)

    def mean_reward(self, policy: Policy) -> float:
        """It is at or over the threshold only if all the task's test games were played."""
        rewards = np.zeros(0)
        for games in SCREENS:
            rewards = np.append(rewards, self.play(policy, games - len(rewards)))
            standard_error = rewards.std(ddof=1) / np.sqrt(games)
            if rewards.mean() + CLEARLY * standard_error < self.task.threshold:
                return float(rewards.mean())
        return float(np.append(rewards, self.play(policy, self.task.test_games - len(rewards))).mean())

    def play(self, policy: Policy, games: int) -> np.ndarray:
        observations = self.envs.reset(games, next(self.seeds), self.task.test_steps)
        rewards = np.zeros(games)
        playing = np.ones(games, bool)
        while playing.any():
            step = self.envs.step(policy(observations))
            observations = step.observations
            rewards += step.rewards * playing
            playing &= ~(step.terminated | step.truncated)
        return rewards
