"""The same default settings on other games, and memory and step rate as the replay buffer fills.

python benchmarks/dqn_defaults.py [--device cuda]
"""

import argparse
import resource
import statistics
import tempfile
from typing import Any

import gymnasium as gym
import torch

from retro_gamer import DQNTrainer, GameEnvironment, TrainedPolicy
from retro_gamer.dqn import Batch

GAMES = {  # a name -> the game, changes to its table, and seconds
    "nav, CNN (its own table)": ("retro.examples.nav", {}, 90),
    "nav, MLP": ("retro.examples.nav", {"spatial": False}, 90),
    "snake, CNN": ("snake", {"spatial": True}, 40),
}


def report(name: str, trainer: DQNTrainer, seconds: float) -> None:
    trainer.train(seconds=seconds)
    before, after = (
        statistics.fmean(game.reward for game in TrainedPolicy(trainer.run.folder, checkpoint).evaluate(50))
        for checkpoint in ("first", "last")
    )
    print(f"{name}: untrained {before:.0f}, after {seconds} s ({trainer.steps:,} steps) {after:.0f}", flush=True)


def learn_nothing(batch: Batch, network: Any, target_network: Any) -> torch.Tensor:
    """All the work of an update, but the snake stays short, so that the game's own cost stays the same."""
    return 0 * (network(batch.states) - target_network(batch.next_states)).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    settings = {"device": parser.parse_args().device, "quiet": True}
    with tempfile.TemporaryDirectory() as folder:
        env = GameEnvironment.load("snake")
        trainer = DQNTrainer(env, f"{folder}/fill", loss=learn_nothing, min_epsilon=1, **settings)
        rates = []
        for _ in range(6):
            before = trainer.seconds
            trainer.train(steps=50_000)
            rates.append(round(50_000 / (trainer.seconds - before)))
        print(f"Steps a second in each 50,000 (the buffer is full at 200,000): {rates}", flush=True)
        report("snake, MLP", DQNTrainer(env, f"{folder}/snake", **settings), 60)
        print(f"Peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB", flush=True)
        for name, (game, changes, seconds) in GAMES.items():
            env = GameEnvironment.load(game, **changes)
            report(name, DQNTrainer(env, f"{folder}/{name}", **settings), seconds)
        report("CartPole", DQNTrainer(lambda: gym.make("CartPole-v1"), f"{folder}/pole", **settings), 10)
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
