"""Check the DQN's settings as they were typed, and turn them into plain Python values."""

import math
from collections.abc import Callable
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from retro_gamer._support.errors import RetroGamerError, refuse_unknown
from retro_gamer.learners.settings import Settings


class Kind(NamedTuple):
    wanted: str
    is_valid: Callable[[Any], bool]
    convert: Callable[[Any], Any]


def _whole_number(least: int) -> Kind:
    return Kind(f"a whole number, {least} or more", lambda value: _is_whole(value, least), int)


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and int(value) >= least


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _are_widths(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(_is_whole(width, 1) for width in value)


def _one_of(*words: str) -> Kind:
    return Kind(f"one of {', '.join(words)}", lambda value: value in words, str)


COUNT = _whole_number(1)  # for any setting that is not in KINDS
FRACTION = Kind("from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1, float)
POSITIVE = Kind("a number above 0", lambda value: _is_number(value) and value > 0, float)
SWITCH = Kind("True or False", lambda value: isinstance(value, bool | np.bool_), bool)
KINDS = {
    "seconds": POSITIVE,
    "hidden_sizes": Kind(
        "a list of layer widths, such as (128, 64)", _are_widths, lambda sizes: tuple(map(int, sizes))
    ),
    "learning_rate": POSITIVE,
    "gamma": FRACTION,
    "min_epsilon": FRACTION,
    "learning_starts": _whole_number(0),
    "double": SWITCH,
    "scale_rewards": SWITCH,
    "optimizer": _one_of("adam", "sgd"),
    "weight_decay": Kind("a number, 0 or more", lambda value: _is_number(value) and value >= 0, float),
    "slow_down": SWITCH,
    "target_rate": FRACTION,
    "scale_inputs": SWITCH,
    "blank_board": SWITCH,
    "waves": SWITCH,
    "table": SWITCH,
    "sparse": SWITCH,
    "seed": _whole_number(0),
    "device": _one_of("auto", "cpu", "cuda", "mps"),
}
MAY_BE_NONE = ("seconds", "steps", "episodes", "batch_size", "max_steps")  # which is the same as leaving them out


def checked(keywords: dict[str, Any]) -> dict[str, Any]:
    refuse_unknown(keywords, [field.name for field in fields(Settings)])
    values = {}
    for name, value in keywords.items():
        if value is None and name in MAY_BE_NONE:
            continue
        kind = KINDS.get(name, COUNT)
        if not kind.is_valid(value):
            raise RetroGamerError(f"The setting {name} is not valid.", f"It is {value!r}.", f"Make it {kind.wanted}.")
        values[name] = kind.convert(value)
    return values
