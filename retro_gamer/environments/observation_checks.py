"""A network needs every observation to be one flat row of finite numbers, always of the same length."""

import math
from numbers import Real
from typing import Any

import numpy as np

from retro_gamer._support.errors import RetroGamerError

Board = tuple[int, int, int]  # (planes, height, width) at the start of an observation
NO_BOARD = (0, 0, 0)


def as_row(given: Any, observer: str) -> np.ndarray:
    """A tuple or a list of numbers will do. `observer` is what to blame."""
    is_numbers = isinstance(given, tuple | list) and all(isinstance(item, Real | np.bool_) for item in given)
    observation = np.array(given) if is_numbers else given
    if not isinstance(observation, np.ndarray) or observation.dtype.kind not in "biuf":
        raise RetroGamerError(
            "The observation is not an array of numbers.",
            f"{observer} returned {observation!r:.80}. A Q-table can use that, but a network needs a row of numbers.",
            "Return np.array(numbers, dtype=np.float32).",
        )
    if observation.ndim != 1 or not observation.size:
        raise RetroGamerError(
            "The observation is not 1-D." if observation.size else "The observation is empty.",
            f"{observer} returned an array of shape {observation.shape}. The trainer needs one flat row of numbers.",
            "Return observation.ravel(). A CNN gets its board back from character_set and board_size.",
        )
    return observation


def require_room_for(board: Board, length: int, observer: str) -> None:
    if length < math.prod(board):
        planes, height, width = board
        raise RetroGamerError(
            "The observation is shorter than its board.",
            f"It has {length} numbers, but a {width}×{height} board of {planes} characters takes {math.prod(board)}.",
            f"Make board_size and character_set describe the board that {observer} encodes, or remove them.",
        )


def require_length(observation: np.ndarray, length: int, observer: str, step: int) -> None:
    if len(observation) != length:
        raise RetroGamerError(
            "The observation changed length during training.",
            f"It had {length} numbers at the start and {len(observation)} on step {step}. A network has a fixed "
            "number of inputs, so every observation must be the same length.",
            f"Look in {observer} for a list that grows or shrinks as the game goes on.",
        )


def require_finite(observations: np.ndarray, observer: str, step: int) -> None:
    if observations.dtype.kind == "f" and not np.isfinite(observations).all():
        row, place = np.argwhere(~np.isfinite(observations))[0]
        raise RetroGamerError(
            "The observation is not finite.",
            f"Number {place} (counting from 0) was {observations[row, place]} on step {step}. "
            "That would spoil every weight.",
            f"Look in {observer} for a division by zero, or an infinite distance.",
        )
