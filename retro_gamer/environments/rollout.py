"""One game in progress, in either kind of environment."""

import math
from typing import Any, NamedTuple

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.either_kind import numbered_actions
from retro_gamer.environments.game_environment import GameEnvironment


class Episode(NamedTuple):
    reward: float
    steps: int
    ended: bool  # False when only the step cap stopped it


class Rollout:
    """Resets `env`, and keeps count as the game is played.

    `terminated` says that the game ended, and `truncated` that a step cap stopped it.
    """

    def __init__(self, env: Any, seed: int | None, max_steps: float = math.inf) -> None:
        self.env = env
        self.max_steps = max_steps
        self.is_retro = isinstance(env, GameEnvironment)
        self.observation = env.reset(seed) if self.is_retro else env.reset(seed=seed)[0]
        self.total_reward = 0.0
        self.steps = 0
        self.terminated = False
        self.truncated = False

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated

    @property
    def episode(self) -> Episode:
        return Episode(self.total_reward, self.steps, self.terminated)

    @property
    def position(self) -> Any:
        """What an agent's get_action and q_values take: the retro game, or Gymnasium's observation."""
        return self.env.game if self.is_retro else self.observation

    def step(self, action: Any) -> float:
        """Returns the reward."""
        if self.is_retro:
            self.observation, reward, terminated = self.env.step(action)
            truncated = False
        else:
            self.observation, reward, terminated, truncated, _ = self.env.step(action)
        self.steps += 1
        self.total_reward += float(reward)
        self.terminated = bool(terminated)
        self.truncated = bool(truncated) or self.steps >= self.max_steps
        return float(reward)

    def play(self, agent: Any) -> None:
        """Take one step for an agent: a QTrainer, a TrainedPolicy, or any function from an observation to an action."""
        if hasattr(agent, "get_action"):
            self.step(agent.get_action(self.position))
        elif callable(agent):
            self.step(self._as_action(agent(self.observation)))
        else:
            raise RetroGamerError(
                "That is not an agent.",
                f"It is {agent!r:.60}.",
                "Pass a QTrainer, a TrainedPolicy, or a function that takes an observation and returns an action.",
            )

    def _as_action(self, answer: Any) -> Any:
        """A function may answer with a tensor, and with a key's number in place of the key."""
        if hasattr(answer, "detach"):
            answer = answer.detach().cpu().numpy()
        actions: list[Any] = self.env.metadata.choices if self.is_retro else numbered_actions(self.env)
        if not actions:
            return answer
        if isinstance(answer, np.ndarray | np.generic) and answer.size == 1:
            answer = answer.item()
        if self.is_retro and isinstance(answer, str | None):
            return answer
        numbers = range(len(actions)) if self.is_retro else actions
        if not isinstance(answer, int) or answer not in numbers:
            keys = f", or one of the keys {actions}" if self.is_retro else ""
            raise RetroGamerError(
                "The agent did not return an action.",
                f"It returned {answer!r:.80}. An action is a whole number from {numbers[0]} to {numbers[-1]}{keys}.",
                "If those are Q-values, return their argmax().",
            )
        return actions[answer] if self.is_retro else int(answer)
