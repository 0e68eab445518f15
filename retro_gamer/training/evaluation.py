"""The one evaluation loop: an agent plays games that training never saw, and learns nothing."""

from collections.abc import Callable
from typing import Any

from retro_gamer._support.errors import require_amount
from retro_gamer.environments.rollout import Episode, Rollout

FIRST_TEST_SEED = 1_000_000


def evaluate(env: Any, policy: Callable[[Any], Any], episodes: int, seed: int, max_steps: float) -> list[Episode]:
    """`policy` turns an observation into an action. The games are seeded `seed`, `seed + 1`, ..."""
    require_amount("episodes", episodes)
    require_amount("max_steps", max_steps)
    results = []
    for game_seed in range(seed, seed + episodes):
        rollout = Rollout(env, game_seed, max_steps)
        while not rollout.over:
            rollout.step(policy(rollout.observation))
        results.append(rollout.episode)
    return results
