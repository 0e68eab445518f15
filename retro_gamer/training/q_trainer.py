"""The training loop for a Q-table. The choosing and the learning are the student's two functions."""

import copy
import random
import time
from collections.abc import Callable, Hashable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.game_environment import GameEnvironment

GAME_OVER = "game over"  # the next_state after a real ending: nothing updates it, so its values stay 0
FIRST_TEST_SEED = 1_000_000
QTable = dict[tuple[Any, Any], float]


class Step(NamedTuple):
    state: Any
    action: Any
    reward: float
    next_state: Any


class Episode(NamedTuple):
    reward: float
    steps: int
    ended: bool  # False when only the step cap stopped it


class QTrainer:
    """Fills `q_table` by playing a GameEnvironment, or a Gymnasium environment with discrete actions.

    After each episode epsilon is multiplied by `epsilon_decay`, down to `min_epsilon`. `seed` fixes the games,
    not the agent's draws: `random.seed` does that. With `sarsa`, `update_q` is given the next action in place of `actions`.
    """

    state: Any
    _episode: Episode
    _planned: Any  # SARSA's next action

    def __init__(
        self,
        env: Any,
        choose_action: Callable[..., Any] | None = None,
        update_q: Callable[..., Any] | None = None,
        *,
        alpha: float = 0.1,
        gamma: float = 0.9,
        epsilon: float = 1.0,
        epsilon_decay: float = 0.998,
        min_epsilon: float = 0.05,
        max_steps: int = 100,
        seed: int | None = None,
        sarsa: bool = False,
    ) -> None:
        rates = {"alpha": alpha, "gamma": gamma, "epsilon": epsilon, "epsilon_decay": epsilon_decay}
        for name, rate in {**rates, "min_epsilon": min_epsilon}.items():
            if not (isinstance(rate, Real) and 0 <= float(rate) <= 1):
                raise RetroGamerError(f"{name} cannot be {rate!r}.", "It is a fraction.", "Choose a value from 0 to 1.")
        self.env, self._world = env, _World(env)
        self.actions = self._world.actions
        self.choose_action, self.update_q = choose_action or _BuiltIn.pick, update_q or _BuiltIn.learn
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.epsilon_decay, self.min_epsilon = epsilon_decay, min_epsilon
        self.max_steps, self.seed, self.sarsa = max_steps, seed, sarsa
        self.q_table: QTable = {}
        self.episodes: list[Episode] = []
        self.steps = 0
        self._start_episode(seed)

    def step(self) -> Step:
        """Act once, and learn from what happened."""
        state = self.state
        action = self._choose(self.q_table, state, self.epsilon) if self._planned is None else self._planned
        next_state, reward, ended, capped = self._world.step(action)
        if ended:
            next_state = GAME_OVER
        if self.sarsa:
            self._planned = action if ended else self._choose(self.q_table, next_state, self.epsilon)
        look_ahead = self._planned if self.sarsa else list(self.actions)
        self.state = next_state
        self.steps += 1
        self._episode = Episode(self._episode.reward + reward, self._episode.steps + 1, ended)
        if ended or capped or self._episode.steps >= self.max_steps:
            self.episodes.append(self._episode)
            if self.epsilon > self.min_epsilon:
                self.epsilon = max(self.min_epsilon, self.epsilon * self.epsilon_decay)
            self._start_episode()
        self.update_q(self.q_table, state, action, reward, next_state, look_ahead, self.alpha, self.gamma)
        return Step(state, action, reward, next_state)

    def train(self, *, episodes: int | None = None, steps: int | None = None, seconds: float | None = None) -> None:
        """Go on training for this many more episodes, steps or seconds, whichever runs out first."""
        if episodes is None and steps is None and seconds is None:
            raise RetroGamerError(
                "train() needs a budget.", "Without one it would never stop.", "Call it as train(episodes=1000)."
            )
        last_episode = np.inf if episodes is None else len(self.episodes) + episodes
        last_step = np.inf if steps is None else self.steps + steps
        deadline = np.inf if seconds is None else time.perf_counter() + seconds
        while len(self.episodes) < last_episode and self.steps < last_step and time.perf_counter() < deadline:
            self.step()

    def evaluate(self, episodes: int = 100, seed: int = FIRST_TEST_SEED) -> list[Episode]:
        """Play greedily, on games seeded `seed`, `seed + 1`, ..., and learn nothing."""
        world, q_table, results = _World(own_copy(self.env)), dict(self.q_table), []
        for game_seed in range(seed, seed + episodes):
            state, total, steps, ended, capped = world.reset(game_seed), 0.0, 0, False, False
            while not (ended or capped) and steps < self.max_steps:
                state, reward, ended, capped = world.step(self._choose(q_table, state, 0.0))
                total, steps = total + reward, steps + 1
            results.append(Episode(total, steps, ended))
        return results

    def get_action(self, game: Any) -> Any:
        """The key to press in a retro game: `choose_action` with epsilon 0."""
        return self._choose(self.q_table, _as_state(self.env.observe(game)), 0.0)

    def q_values(self, game: Any) -> dict[Any, float]:
        """The table's row for a retro game as it stands."""
        state = _as_state(self.env.observe(game))
        return {action: self.q_table.get((state, action), 0.0) for action in self.actions}

    def _start_episode(self, seed: int | None = None) -> None:
        self.state = self._world.reset(seed)
        self._episode = Episode(0.0, 0, False)
        self._planned = None

    def _choose(self, q_table: QTable, state: Any, epsilon: float) -> Any:
        action = self.choose_action(q_table, state, list(self.actions), epsilon)
        if isinstance(action, np.ndarray) or action not in self.actions:
            raise RetroGamerError(
                f"choose_action returned {action!r}, which is not an action.",
                f"It must return one of {self.actions}.",
                'Run check("choose_action", choose_action) to see what is wrong.',
            )
        return self.actions[self.actions.index(action)]  # ours, not a numpy copy of it


class _World:
    """Either kind of environment, with hashable states and with a cap told apart from an ending."""

    def __init__(self, env: Any) -> None:
        self.env, self.is_game = env, isinstance(env, GameEnvironment)
        space: Any = getattr(env, "action_space", None)
        if not self.is_game and type(space).__name__ != "Discrete":
            raise RetroGamerError(
                "A Q-table needs a list of actions.",
                f"The action space of {env!r:.60} is {space}.",
                "Pass a GameEnvironment, or a Gymnasium environment whose action space is Discrete.",
            )
        self.actions: list[Any] = env.actions if self.is_game else list(range(space.start, space.start + space.n))

    def reset(self, seed: int | None) -> Hashable:
        return _as_state(self.env.reset(seed) if self.is_game else self.env.reset(seed=seed)[0])

    def step(self, action: Any) -> tuple[Hashable, float, bool, bool]:
        observation, reward, ended, *rest = self.env.step(action)
        return _as_state(observation), float(reward), bool(ended), bool(rest and rest[0])


def own_copy(env: Any) -> Any:
    """A second environment of either kind, so that playing in it leaves the first as it was."""
    return env.copy() if isinstance(env, GameEnvironment) else copy.deepcopy(env)


def _as_state(observation: Any) -> Hashable:
    if isinstance(observation, np.ndarray | list):
        observation = tuple(np.ravel(observation).tolist())
    try:
        hash(observation)
    except TypeError as error:
        raise RetroGamerError(
            "This observation cannot be a row of a Q-table.",
            f"{observation!r:.80} can change, so it cannot be part of a dict's key.",
            "Have the observation function return a tuple of numbers or strings.",
        ) from error
    return observation


class _BuiltIn:
    """What runs when you bring no functions of your own."""

    @staticmethod
    def ranking(table: QTable, row: Any, columns: Sequence[Any]) -> list[tuple[float, Any]]:
        return sorted([(-table.get((row, column), 0.0), column) for column in columns])

    @classmethod
    def pick(cls, table: QTable, row: Any, columns: Sequence[Any], chance: float) -> Any:
        ranking = cls.ranking(table, row, columns)
        leaders = sum(cost == ranking[0][0] for cost, _ in ranking)
        return ranking[random.randrange(len(ranking) if random.random() < chance else leaders)][1]

    @classmethod
    def learn(cls, table: QTable, *experience: Any) -> None:
        row, column, gain, next_row, columns, rate, discount = experience
        cost, _ = cls.ranking(table, next_row, columns if isinstance(columns, list) else [columns])[0]
        parts = {"kept": (1 - rate) * table.get((row, column), 0.0), "now": rate * gain, "on": -rate * discount * cost}
        table[row, column] = sum(parts.values())
