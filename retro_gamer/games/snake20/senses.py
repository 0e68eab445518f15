"""What the snake can see. Both observations use the very set of cells that the collision rule uses."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from retro.game import Game

from retro_gamer.games.snake20.game import HEADS, Position, turned

ADDITIONS = ("distances", "space", "tail")


def observe_11(game: Game) -> np.ndarray:
    """Danger ahead, right and left; heading (4); the apple's direction (4)."""
    return observe(game, ())


def observe_19(game: Game) -> np.ndarray:
    """Clear distances in place of dangers; then free space after each move (3), the tail's direction (4) and length."""
    return observe(game, ADDITIONS)


def observe(game: Game, additions: Sequence[str]) -> np.ndarray:
    """The 11 numbers, with any of ADDITIONS.

    Space is given as the share of the free cells that a move cuts off: 0 in the open, 1 for a wall, and nearly 1 for
    a small pocket. What a short snake learns about walls then keeps a long one out of pockets.
    """
    snake = game.get_agent_by_name("snake")
    width, height = game.board_size
    x, y = snake.position
    blocked = snake.blocked
    moves = turned(snake.heading)
    reach = max(width, height) if "distances" in additions else 1
    clear = []
    for dx, dy in moves:
        n = 1
        while (
            n <= reach
            and 0 <= x + n * dx < width
            and 0 <= y + n * dy < height
            and (x + n * dx, y + n * dy) not in blocked
        ):
            n += 1
        clear.append(n - 1)
    numbers: list[float] = [1 / (1 + n) if "distances" in additions else n == 0 for n in clear]
    numbers += [snake.heading == heading for heading in HEADS]
    numbers += directions(snake.position, game.get_agent_by_name("apple").position)
    if "space" in additions:
        spaces = free_spaces([(x + dx, y + dy) for dx, dy in moves], blocked, width, height)
        numbers += [1 - space / (width * height - len(blocked)) for space in spaces]
    if "tail" in additions:
        numbers += [*directions(snake.position, snake.tail), (len(blocked) + 1) / (width * height)]
    return np.array(numbers, dtype=np.float32)


def directions(start: Position, end: Position) -> list[bool]:
    """Whether `end` is above, right of, below and left of `start`."""
    return [end[1] < start[1], end[0] > start[0], end[1] > start[1], end[0] < start[0]]


def free_spaces(starts: Iterable[Position], blocked: Iterable[Position], width: int, height: int) -> list[int]:
    """How many cells can be reached from each start.

    The board is one integer with a bit for each cell, and a spare bit at each row's end so that nothing wraps.
    Four shifts then grow a whole region by a step at once.
    """
    row = width + 1
    free = _every_cell(width, height) & ~sum(
        {1 << (y * row + x) for x, y in blocked if 0 <= x < width and 0 <= y < height}
    )
    region = 0
    counts = []
    for x, y in starts:
        start = free & (1 << (y * row + x)) if 0 <= x < width and 0 <= y < height else 0
        if start and not start & region:
            region = start
            before = 0
            while region != before:
                before = region
                region = free & (region | region << 1 | region >> 1 | region << row | region >> row)
        counts.append(region.bit_count() if start else 0)
    return counts


@cache
def _every_cell(width: int, height: int) -> int:
    return sum(((1 << width) - 1) << (y * (width + 1)) for y in range(height))
