"""Lesson 3's drivers."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.plain import is_tensor
from autograder.values import without_zeros
from retro_gamer._support.time_limit import answered

STRAYS_KEPT = 20
_ACTION_TYPES = (str, int, np.integer)


def choices(function: Callable[..., Any], arguments: dict[str, Any], draws: int) -> tuple[list[int], list[Any]]:
    """Each choice as its position in `actions`, or -1; and the first few choices that were not actions."""
    positions = {action: position for position, action in enumerate(arguments["actions"])}
    values = list(arguments.values())
    picks = []
    strays: list[Any] = []
    for _ in range(draws):
        choice = function(*values)
        answered()
        if is_tensor(choice) and choice.ndim == 0:
            choice = choice.item()
        pick = positions.get(choice, -1) if isinstance(choice, _ACTION_TYPES) else -1
        picks.append(pick)
        if pick == -1 and len(strays) < STRAYS_KEPT:
            strays.append(copy.copy(choice))
    return picks, strays


def table_afterwards(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[Any, Any]:
    function(*arguments.values())
    return without_zeros(arguments["q_table"])
