"""Lesson 6's driver."""

from collections.abc import Callable
from typing import Any

import numpy as np

from retro_gamer.games.snake20 import create_game


def observe_position(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    observation = function(create_game(**arguments))
    if isinstance(observation, np.ndarray):
        return observation.tolist()
    return None if observation is None else f"a {type(observation).__name__}"
