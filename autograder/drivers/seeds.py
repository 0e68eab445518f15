"""Lesson 4's driver."""

import random
from collections.abc import Callable
from typing import Any

from retro_gamer.environments.rollout import Episode


class _Trainer:
    """Stands in for a QTrainer. Its rewards spell out how it was seeded and trained."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.skill = 0.0
        self.luck = 0.0
        self.episodes: list[Episode] = []

    def train(self, *, episodes: int | None = None, steps: int | None = None) -> None:
        self.skill += (episodes or 0) + (steps or 0) / 7
        self.episodes += [Episode(-n - self.seed, 1, True) for n in range(episodes or 0)]
        self.luck = round(random.random(), 2)

    def evaluate(self, episodes: int = 100, seed: int = 0) -> list[Episode]:
        centre = 1000 * self.seed + self.skill + self.luck
        offsets = [-0.5] + [0] * (episodes - 3) + [0.3, 0.2] if episodes > 2 else [-0.5, 0.2][:episodes]
        return [Episode(centre + offset, 7, True) for offset in offsets]


def run_on_stand_ins(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    random.seed("not yours")
    return function(lambda seed: _Trainer(seed), arguments["seeds"], arguments["episodes"])
