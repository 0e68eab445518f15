"""Q-learning, ready to use: with its arguments checked, a budget, test games and, if you like, a run folder."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from retro_gamer._support.errors import RetroGamerError, require_amount
from retro_gamer.environments.either_kind import describe_environment, numbered_actions, own_copy, step_limit
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.rollout import Episode
from retro_gamer.environments.states import as_state
from retro_gamer.learners import q_learning
from retro_gamer.learners.q_learning import QLearning, QTable
from retro_gamer.training.evaluation import FIRST_TEST_SEED, evaluate
from retro_gamer.training.progress import Budget
from retro_gamer.training.q_learner import QLearner
from retro_gamer.training.run_folder import Folder, Run
from retro_gamer.training.trainer import Trainer

DEFAULT_MAX_STEPS = 100
FRACTIONS = ("alpha", "gamma", "epsilon", "epsilon_decay", "min_epsilon")


class QTrainer(QLearning):
    """Fills `q_table` by playing a GameEnvironment, or a Gymnasium environment with discrete actions.

    After each episode epsilon is multiplied by `epsilon_decay`, down to `min_epsilon`. `max_steps` is by default the
    environment's own limit or, if it has none, 100. `seed` fixes the games, not the agent's draws: `random.seed` does
    that. With `sarsa`, `update_q` is given the next action in place of `actions`. With `run_dir`, the table is saved
    there, and the same call resumes it.
    """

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
        max_steps: int | None = None,
        seed: int | None = None,
        sarsa: bool = False,
        run_dir: Folder | None = None,
        fresh: bool = False,
    ) -> None:
        built_in_update = q_learning.update_sarsa if sarsa else q_learning.update_q
        super().__init__(
            env=env,
            actions=_actions_of(env),
            choose_action=choose_action or q_learning.choose_action,
            update_q=update_q or built_in_update,
            alpha=alpha,
            gamma=gamma,
            epsilon=epsilon,
            epsilon_decay=epsilon_decay,
            min_epsilon=min_epsilon,
            max_steps=step_limit(env, DEFAULT_MAX_STEPS) if max_steps is None else max_steps,
            sarsa=sarsa,
        )
        self._check_settings()
        self.seed = seed
        self.start_episode(seed)
        if run_dir is None:
            self._trainer = Trainer(QLearner(self))
        else:
            self._trainer = Trainer(QLearner(self), Run(run_dir), self._record())
            self._trainer.open_run(fresh)

    def train(self, *, episodes: int | None = None, steps: int | None = None, seconds: float | None = None) -> None:
        """Go on training for this many more episodes, steps or seconds, whichever runs out first."""
        budget = Budget(seconds, steps, episodes)
        if not budget.limits:
            raise RetroGamerError(
                "train() needs a budget.", "Without one it would never stop.", "Call it as train(episodes=1000)."
            )
        self._trainer.spend(budget)

    def evaluate(self, episodes: int = 100, seed: int = FIRST_TEST_SEED) -> list[Episode]:
        """Play greedily, on games seeded `seed`, `seed + 1`, ..., and learn nothing."""
        q_table = dict(self.q_table)  # a student's choose_action may add entries to the table that it is given

        def policy(observation: Any) -> Any:
            return self._checked_choice(q_table, as_state(observation), 0.0)

        return evaluate(own_copy(self.env), policy, episodes, seed, self.max_steps)

    def get_action(self, game: Any) -> Any:
        """`choose_action` with epsilon 0, in a retro game. For a Gymnasium environment, `game` is an observation."""
        return self._checked_choice(self.q_table, self._state_of(game), 0.0)

    def q_values(self, game: Any) -> dict[Any, float]:
        """The table's row for that game as it stands."""
        state = self._state_of(game)
        return {action: self.q_table.get((state, action), 0.0) for action in self.actions}

    def choose(self, state: Any) -> Any:
        return self._checked_choice(self.q_table, state, self.epsilon)

    def _state_of(self, game: Any) -> Any:
        return as_state(self.env.observe(game) if isinstance(self.env, GameEnvironment) else game)

    def _checked_choice(self, q_table: QTable, state: Any, epsilon: float) -> Any:
        action = self.choose_action(q_table, state, list(self.actions), epsilon)
        if isinstance(action, np.ndarray) or action not in self.actions:
            raise RetroGamerError(
                f"choose_action returned {action!r}, which is not an action.",
                f"It must return one of {self.actions}.",
                'Run check("choose_action", choose_action) to see what is wrong.',
            )
        return self.actions[self.actions.index(action)]  # ours, not a numpy copy of it

    def _check_settings(self) -> None:
        require_amount("max_steps", self.max_steps)
        for name in FRACTIONS:
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise RetroGamerError(
                    f"{name} cannot be {value!r}.", "It is a fraction.", "Choose a value from 0 to 1."
                )

    def _record(self) -> dict[str, Any]:
        identity = {
            "environment": describe_environment(self.env),
            "actions": self.actions,
            "max_steps": float(self.max_steps),
            "sarsa": bool(self.sarsa),
        }
        for name in FRACTIONS:
            identity[name] = float(getattr(self, name))
        return {"learner": "q_learning", "identity": identity}


def _actions_of(env: Any) -> list[Any]:
    actions = env.actions if isinstance(env, GameEnvironment) else numbered_actions(env)
    if not actions:
        raise RetroGamerError(
            "A Q-table needs a list of actions.",
            f"The action space of {env!r:.60} is {getattr(env, 'action_space', None)}.",
            "Pass a GameEnvironment, or a Gymnasium environment whose action space is Discrete.",
        )
    return actions
