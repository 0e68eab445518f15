"""Q-learning, as lesson 3 has it: choose an action, take it, and move one entry of the table towards its target."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from retro_gamer.environments.rollout import Episode, Rollout
from retro_gamer.environments.states import as_state

QTable = dict[tuple[Any, Any], float]  # (state, action) -> value. A missing entry is 0.
GAME_OVER = "game over"  # the next_state after a real ending: nothing updates it, so its values stay 0


def choose_action(q_table: QTable, state: Any, actions: Sequence[Any], epsilon: float) -> Any:
    """With chance epsilon, any action. Otherwise one of the best."""
    if random.random() < epsilon:
        return random.choice(actions)
    best_value = max(q_table.get((state, action), 0.0) for action in actions)
    best_actions = [action for action in actions if q_table.get((state, action), 0.0) == best_value]
    return random.choice(best_actions)


def update_q(
    q_table: QTable,
    state: Any,
    action: Any,
    reward: float,
    next_state: Any,
    actions: Sequence[Any],
    alpha: float,
    gamma: float,
) -> None:
    """The target looks ahead to the best action in the next state."""
    old = q_table.get((state, action), 0.0)
    best_next = max(q_table.get((next_state, next_action), 0.0) for next_action in actions)
    target = reward + gamma * best_next
    q_table[state, action] = old + alpha * (target - old)


def update_sarsa(
    q_table: QTable,
    state: Any,
    action: Any,
    reward: float,
    next_state: Any,
    next_action: Any,
    alpha: float,
    gamma: float,
) -> None:
    """The target looks ahead to the action that the agent will really take next."""
    old = q_table.get((state, action), 0.0)
    target = reward + gamma * q_table.get((next_state, next_action), 0.0)
    q_table[state, action] = old + alpha * (target - old)


class Step(NamedTuple):
    state: Any
    action: Any
    reward: float
    next_state: Any


@dataclass(repr=False, eq=False)
class QLearning:
    """The loop round those functions, or round yours. Call start_episode once, and then step again and again."""

    env: Any
    actions: list[Any]
    choose_action: Callable[..., Any]
    update_q: Callable[..., Any]
    alpha: float
    gamma: float
    epsilon: float
    epsilon_decay: float
    min_epsilon: float
    max_steps: int
    sarsa: bool

    q_table: QTable = field(default_factory=dict)
    episodes: list[Episode] = field(default_factory=list)
    steps: int = 0

    def start_episode(self, seed: int | None = None) -> None:
        self.game = Rollout(self.env, seed, self.max_steps)
        self.state = as_state(self.game.observation)
        self.next_action: Any = None  # only SARSA chooses it in advance

    def step(self) -> Step:
        """Act once, and learn from what happened."""
        state = self.state
        action = self.choose(state) if self.next_action is None else self.next_action
        reward = self.game.step(action)
        next_state = GAME_OVER if self.game.terminated else as_state(self.game.observation)
        self.steps += 1

        if self.sarsa:
            self.next_action = action if self.game.terminated else self.choose(next_state)
        look_ahead_to = self.next_action if self.sarsa else list(self.actions)

        self.state = next_state
        if self.game.over:
            self.finish_episode()
        self.update_q(self.q_table, state, action, reward, next_state, look_ahead_to, self.alpha, self.gamma)
        return Step(state, action, reward, next_state)

    def choose(self, state: Any) -> Any:
        return self.choose_action(self.q_table, state, list(self.actions), self.epsilon)

    def finish_episode(self) -> None:
        self.episodes.append(self.game.episode)
        if self.epsilon > self.min_epsilon:
            self.epsilon = max(self.min_epsilon, self.epsilon * self.epsilon_decay)
        self.start_episode()
