"""The DQN's settings. docs/library.md explains each."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from retro_gamer._support.errors import RetroGamerError, refuse_unknown

FRACTIONS = {"gamma", "min_epsilon", "target_rate"}
DEVICES = ("auto", "cpu", "cuda", "mps")


@dataclass
class Settings:
    # The budget for one call of train(): whichever runs out first. With none, 30 seconds.
    seconds: float | None = None
    steps: int | None = None
    episodes: int | None = None

    hidden_sizes: tuple[int, ...] = (128, 64)
    learning_rate: float = 0.002
    gamma: float = 0.95
    n_step: int = 3
    batch_size: int | None = None  # 256 for an MLP, 64 for a CNN
    target_rate: float = 0.015
    min_epsilon: float = 0.002
    exploration_steps: int = 8_000
    replay_size: int = 200_000
    games: int = 32
    max_steps: int = 2_000

    seed: int = 0
    threads: int = 1
    device: str = "auto"

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> "Settings":
        refuse_unknown(keywords, (field.name for field in fields(cls)))
        return cls(**keywords)

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if value is None and field.default is None:
                continue
            if name == "device":
                valid, wanted = value in DEVICES, f"one of {', '.join(DEVICES)}"
            elif name == "hidden_sizes":
                valid = isinstance(value, list | tuple) and len(value) > 0 and all(_count(size) for size in value)
                value, wanted = valid and tuple(map(int, value)), "a list of layer widths, such as (128, 64)"
            elif name in FRACTIONS or name in ("seconds", "learning_rate"):
                number = float(value) if isinstance(value, Real) else math.nan
                valid = 0 <= number <= 1 if name in FRACTIONS else 0 < number < math.inf
                value, wanted = number, "from 0 to 1" if name in FRACTIONS else "a number above 0"
            else:
                least = 0 if name == "seed" else 1
                valid = _count(value, least)
                value, wanted = valid and int(value), f"a whole number, {least} or more"
            if not valid:
                raise RetroGamerError(
                    f"The setting {name} is not valid.", f"It is {getattr(self, name)!r}.", f"Make it {wanted}."
                )
            setattr(self, name, value)


def _count(value: Any, least: int = 1) -> bool:
    return isinstance(value, Integral) and int(value) >= least
