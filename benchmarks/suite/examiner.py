"""Has an agent learned its task? Every test is of greedy games that no training, and no earlier test, has seen."""

from collections.abc import Callable
from itertools import count

import numpy as np
from tasks import Task

from retro_gamer import GameEnvironment
from retro_gamer.environments.gymnasium_vector import Flattener
from retro_gamer.environments.rollout import Rollout

Policy = Callable[[np.ndarray], np.ndarray]  # a row for each game -> actions
SCREENS = (5, 20, 50)  # to save time, an agent that is clearly short after so many games has failed
AT_ONCE = 50  # games
CLEARLY = 2.5  # standard errors


class Examiner:
    def __init__(self, task: Task, seed: int) -> None:
        self.task = task
        env = task.make()
        is_retro = isinstance(env, GameEnvironment)
        self.flatten = np.asarray if is_retro else Flattener(env.observation_space)
        self.actions = env.metadata.choices if is_retro else range(env.action_space.n)
        self.envs = [env.copy() if is_retro else task.make() for _ in range(AT_ONCE)]
        self.seeds = count(10**7 * (seed + 1))

    def mean_reward(self, policy: Policy) -> float:
        """It is at or over the threshold only if all the task's test games were played."""
        rewards = np.zeros(0)
        for games in (*SCREENS, self.task.test_games):
            while len(rewards) < games:
                rewards = np.append(rewards, self.play(policy, min(AT_ONCE, games - len(rewards))))
            standard_error = rewards.std(ddof=1) / np.sqrt(games)
            if rewards.mean() + CLEARLY * standard_error < self.task.threshold:
                break
        return float(rewards.mean())

    def play(self, policy: Policy, games: int) -> list[float]:
        rollouts = [Rollout(env, next(self.seeds), self.task.test_steps) for env in self.envs[:games]]
        while playing := [rollout for rollout in rollouts if not rollout.over]:
            observations = np.array([self.flatten(rollout.observation) for rollout in playing], np.float32)
            for rollout, action in zip(playing, policy(observations), strict=True):
                rollout.step(self.actions[action])
        return [rollout.total_reward for rollout in rollouts]
