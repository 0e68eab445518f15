"""An observation as the name of a row in a Q-table."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from retro_gamer._support.errors import RetroGamerError


def as_state(observation: Any) -> Hashable:
    """An array or a list becomes a tuple."""
    if isinstance(observation, np.ndarray | list):
        observation = tuple(np.ravel(observation).tolist())
    try:
        hash(observation)
    except TypeError as error:
        raise RetroGamerError(
            "This observation cannot be a row of a Q-table.",
            f"{observation!r:.80} can change, so it cannot be part of a dict's key.",
            "Have the observation function return a tuple of numbers or strings.",
        ) from error
    return observation
