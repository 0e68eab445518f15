"""One seed's run: train on a fixed budget, freeze, and play greedily on games that training never saw."""

import inspect
import random
import statistics
import tempfile
from dataclasses import dataclass, field
from typing import Any

from retro_gamer._support.errors import RetroGamerError, refuse_unknown
from retro_gamer.environments.either_kind import own_copy, own_environment
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.training.evaluation import FIRST_TEST_SEED, evaluate
from retro_gamer.training.q_trainer import QTrainer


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
    curve = []
    done = 0
    size = max(1, len(trainer.episodes) // 10)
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
    """`env` and `settings` go to DQNTrainer.

    `test_env` is where to play the test games, if not in `env`: say, the same game with its own reward.
    An `observation_function` is used in both.
    """
    from retro_gamer.training.dqn_trainer import DQNTrainer  # these two load torch
    from retro_gamer.training.policy import TrainedPolicy

    test_env = test_env or env
    if observation_function is not None:
        env = _seen_through(env, observation_function)
        test_env = _seen_through(test_env, observation_function)
    network = settings.get("network")
    settings = {"device": "cpu", "quiet": True, "seed": seed} | settings
    with tempfile.TemporaryDirectory() as folder:
        trainer = DQNTrainer(env, folder, **settings)
        trainer.train(steps=steps)
        policy = TrainedPolicy(folder, env=test_env, network=network)
    games = policy.evaluate(test_games, _test_seed(seed, test_games))
    curve = [(point["steps"], point["reward"]) for point in trainer.metrics if point["reward"] is not None]
    return Trial([game.reward for game in games], curve)


def _seen_through(given: Any, observation_function: Any) -> GameEnvironment:
    env = own_environment(given)
    if not isinstance(env, GameEnvironment):
        raise RetroGamerError(
            "An observation_function needs a retro game.",
            "It is called with the game, and a Gymnasium environment has none.",
            "Wrap the environment in gymnasium.wrappers.TransformObservation instead.",
        )
    return env.seen_through(observation_function)


def random_trial(seed: int, env: GameEnvironment, *, test_games: int = 20, max_steps: int = 2_000) -> Trial:
    """The score to beat."""
    rng = random.Random(seed)

    def policy(observation: Any) -> str | None:
        return rng.choice(env.metadata.choices)

    games = evaluate(env.copy(), policy, test_games, _test_seed(seed, test_games), max_steps)
    return Trial([game.reward for game in games])
