"""One seed's run: train on a fixed budget, freeze, and play greedily on games that training never saw."""

import inspect
import random
import statistics
import tempfile
from dataclasses import dataclass, field
from typing import Any

import retro_gamer
from retro_gamer._support.errors import refuse_unknown
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.training.q_trainer import FIRST_TEST_SEED, QTrainer, own_copy


@dataclass
class Trial:
    returns: list[float]  # one for each test game
    curve: list[tuple[float, float]] = field(default_factory=list)  # (training steps, recent reward)

    @property
    def score(self) -> float:
        return statistics.fmean(self.returns)


def _test_seed(seed: int, games: int) -> int:
    """Each seed has test games of its own, and both sides of a comparison share them."""
    return FIRST_TEST_SEED + seed * (games + 1) + 1


def table_trial(
    seed: int,
    env: Any,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    test_games: int = 100,
    **settings: Any,
) -> Trial:
    """`settings` go to QTrainer, `choose_action` and `update_q` among them."""
    refuse_unknown(settings, list(inspect.signature(QTrainer).parameters)[1:])
    trainer = QTrainer(own_copy(env), seed=seed, **settings)
    trainer.train(episodes=episodes, steps=steps)
    curve, done, size = [], 0, max(1, len(trainer.episodes) // 10)
    for start in range(0, len(trainer.episodes), size):
        chunk = trainer.episodes[start : start + size]
        done += sum(episode.steps for episode in chunk)
        curve.append((float(done), statistics.fmean(episode.reward for episode in chunk)))
    return Trial([game.reward for game in trainer.evaluate(test_games, _test_seed(seed, test_games))], curve)


def dqn_trial(
    seed: int,
    env: Any,
    *,
    steps: int,
    test_games: int = 20,
    observation_function: Any = None,
    test_env: Any = None,
    **settings: Any,
) -> Trial:
    """`env` is a GameEnvironment, or a function that makes a Gymnasium environment. `settings` go to DQNTrainer.

    `test_env` is where to play the test games, if not in `env`: say, the same game with its own reward.
    """
    settings = {"device": "cpu", "quiet": True, "seed": seed} | settings
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(env, GameEnvironment):
            env = env if observation_function is None else env.seen_through(observation_function)
            trainer = retro_gamer.DQNTrainer(
                env.create_game, env.metadata, folder, observe_state=env.observe_state, **settings
            )
        else:
            trainer = retro_gamer.DQNTrainer.from_gymnasium(env, folder, **settings)
        trainer.train(steps=steps)
        games = retro_gamer.TrainedPolicy(folder, env=test_env or env).evaluate(
            test_games, _test_seed(seed, test_games)
        )
    curve = [(row["steps"], row["reward"]) for row in trainer.metrics if row["reward"] is not None]
    return Trial([game.reward for game in games], curve)


def random_trial(seed: int, env: GameEnvironment, *, test_games: int = 20, max_steps: int = 2_000) -> Trial:
    """The score to beat."""
    env, keys, returns = env.copy(), random.Random(seed), []
    for game in range(test_games):
        env.reset(_test_seed(seed, test_games) + game)
        returns.append(0.0)
        while env.game.playing and env.steps < max_steps:
            returns[-1] += env.step(keys.choice(env.metadata.choices))[1]
    return Trial(returns)
