"""What an agent sees: the board that is encoded in its observation, decoded again, and whatever comes after it."""

from typing import Any

import numpy as np

from retro_gamer.environments.rollout import Rollout
from retro_gamer.pictures import panels

TITLE = "What the agent sees"
PAPER = "#263238"
NUMBERS_SHOWN = 40


def what_the_agent_sees(rollout: Rollout) -> tuple[list[panels.Panel], str]:
    """A picture, if there is one to draw, and words for the rest."""
    seen = rollout.observation
    if not isinstance(seen, np.ndarray):
        return [], f"{seen!r:.300}"
    metadata = rollout.env.metadata
    if not rollout.is_retro or not metadata.board_size:
        return [], _numbers(seen)
    width, height = metadata.board_size
    if metadata.spatial and seen.dtype == np.uint8 and seen.size == 3 * width * height:
        pixels = seen.reshape(3, height, width).transpose(1, 2, 0)
        return [panels.image(TITLE, pixels)], "that picture"
    characters = metadata.character_set or ()
    length = len(characters) * width * height
    if not characters or seen.ndim != 1 or len(seen) < length:
        return [], _numbers(seen)
    planes = seen[:length].reshape(len(characters), height, width)
    cells = [
        {"x": x, "y": y, "text": characters[plane][:1], "ink": "#ffffff", "fill": PAPER}
        for plane, y, x in np.argwhere(planes).tolist()
    ]
    return [panels.grid(TITLE, width, height, cells, paper=PAPER)], f"that board and {_numbers(seen[length:])}"


def _numbers(seen: np.ndarray) -> str:
    words = [shortened(value) for value in seen.ravel()[:NUMBERS_SHOWN].tolist()]
    if seen.size > NUMBERS_SHOWN:
        words.append("...")
    return f"[{', '.join(words)}]"


def shortened(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) and abs(value) < 100 else f"{value!s:.60}"
