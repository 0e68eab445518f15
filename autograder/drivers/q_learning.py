"""Lesson 3's drivers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.values import without_zeros

_ACTION_TYPES = (str, int, np.integer)


def choices(function: Callable[..., Any], arguments: dict[str, Any], draws: int) -> Iterator[Any]:
    """Each choice as its position in `actions`. Anything that is not an action comes in a list of its own."""
    positions = {action: position for position, action in enumerate(arguments["actions"])}
    for _ in range(draws):
        choice = function(*arguments.values())
        is_action = isinstance(choice, _ACTION_TYPES) and choice in positions
        yield positions[choice] if is_action else [choice]


def table_afterwards(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[Any, Any]:
    function(*arguments.values())
    return without_zeros(arguments["q_table"])
