"""What the camera sees: the 7 × 7 cells round the climber, turned so that forward is up."""

import numpy as np
from retro.game import Game

from retro_gamer.games.tower.floors import DOOR, KEY, PIT, STAIRS, WALL
from retro_gamer.games.tower.game import MOST_TIME
from retro_gamer.retro_mode import retro_image

RADIUS = 3
TILE = 24
SIDE = 2 * RADIUS + 1
KINDS = {kind: number for number, kind in enumerate(["", WALL, PIT, DOOR, KEY, STAIRS])}


def _tile(*rectangles: tuple[tuple[int, int, int], int, int, int, int]) -> np.ndarray:
    tile = np.zeros((TILE, TILE, 3), np.uint8)
    for colour, left, top, right, bottom in rectangles:
        tile[top:bottom, left:right] = colour
    return tile


GREY = (70, 70, 80)
RED = (210, 50, 20)
PURPLE = (170, 110, 200)
YELLOW = (255, 220, 0)
GREEN = (60, 255, 150)
BLUE = (40, 150, 255)
TILES = np.stack([
    _tile(),
    _tile((GREY, 0, 0, 22, 22)),
    _tile((RED, 2, 2, 22, 22), ((40, 0, 0), 6, 6, 18, 18)),
    _tile((PURPLE, 0, 0, 24, 24), ((0, 0, 0), 10, 8, 14, 16)),
    _tile((YELLOW, 2, 6, 12, 18), (YELLOW, 12, 10, 22, 14), (YELLOW, 18, 14, 22, 18)),
    _tile((GREEN, 2, 16, 22, 22), (GREEN, 8, 10, 22, 16), (GREEN, 14, 2, 22, 10)),
    _tile((BLUE, 10, 4, 14, 8), (BLUE, 8, 8, 16, 12), (BLUE, 4, 12, 20, 20)),
])  # fmt: skip


def _view(game: Game) -> np.ndarray:
    climber = game.get_agent_by_name("climber")
    reach = range(-RADIUS, RADIUS + 1)
    x, y = climber.position
    dx, dy = climber.heading
    cells = climber.cells
    return np.array(
        [
            [KINDS[cells.get((x - back * dx - right * dy, y - back * dy + right * dx), WALL)] for right in reach]
            for back in reach
        ]
    )


def camera_image(game: Game) -> np.ndarray:
    """168 × 168 × 3 bytes."""
    view = _view(game)
    view[RADIUS, RADIUS] = len(TILES) - 1
    return TILES[view].transpose(0, 2, 1, 3, 4).reshape(SIDE * TILE, SIDE * TILE, 3)


def observe(game: Game) -> np.ndarray:
    """The retro-mode picture as a DQN reads it: flat, one colour after another."""
    return (
        retro_image(camera_image(game), game.state["keys_held"], game.state["time"] / MOST_TIME)
        .transpose(2, 0, 1)
        .ravel()
    )


def observe_cells(game: Game) -> np.ndarray:
    """The same view without pixels, for quick experiments: 7 × 7 cells of 5 kinds, then the keys held."""
    planes = _view(game) == np.arange(1, len(KINDS))[:, None, None]
    return np.append(planes, game.state["keys_held"]).astype(np.float32)
