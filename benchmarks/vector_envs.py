"""Microseconds for one step of 32 games: Gymnasium's SyncVectorEnv against a loop of our own, on both kinds of game.

    python benchmarks/vector_envs.py

Our loop for Gymnasium's environments is the one in release 5f9e082, which today's library does without.
"""

import json
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from snake_speed import child, unpack_release

from retro_gamer import GameEnvironment

GAMES = 32
STEPS = 300
ROUNDS = 5


def microseconds(envs: Any, start: Any) -> int:
    rng = np.random.default_rng(0)
    times = []
    for seed in range(ROUNDS):
        start(GAMES, seed, 2000)
        began = time.perf_counter()
        for _ in range(STEPS):
            envs.step(rng.integers(len(envs.actions), size=GAMES))
        times.append(time.perf_counter() - began)
    return round(statistics.median(times) / STEPS * 1e6)


def today() -> dict[str, int]:
    from retro_gamer.training.dqn_setup import vector_env

    snake = GameEnvironment.load("snake")
    sources = {
        "Snake, our loop": snake.copy,
        "Snake, SyncVectorEnv": snake.to_gymnasium,
        "CartPole-v1, SyncVectorEnv": partial(gym.make, "CartPole-v1"),
        "FrozenLake-v1, SyncVectorEnv": partial(gym.make, "FrozenLake-v1"),
    }
    vectors = {name: vector_env(make(), make) for name, make in sources.items()}
    return {name: microseconds(envs, envs.reset) for name, envs in vectors.items()}


def first_release() -> dict[str, int]:
    from retro_gamer.dqn.worlds import GymnasiumEnvs

    vectors = {name: GymnasiumEnvs(partial(gym.make, name)) for name in ("CartPole-v1", "FrozenLake-v1")}
    return {f"{name}, our loop": microseconds(envs, envs.start) for name, envs in vectors.items()}


def main() -> None:
    if "--first-release" in sys.argv:
        print(json.dumps(first_release()))
        return
    with tempfile.TemporaryDirectory() as folder:
        unpack_release(Path(folder))
        results = today() | child([sys.executable, Path(__file__).resolve(), "--first-release"], Path(folder))
    for name in sorted(results):
        print(f"{name}: {results[name]} µs")


if __name__ == "__main__":
    main()
