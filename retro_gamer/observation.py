"""Read a game's board, crop it, and turn it into numbers."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from retro.game import Game, agent_occupied_positions
from retro.views._util import get_agent_character

__all__ = ["Board", "egocentric_board", "encode_board", "read_board"]
Position = tuple[int, int]


@dataclass(slots=True)
class Board:
    """The characters on a board. `board[x, y]` is one of them, `board[y]` is a row, and `print(board)` shows all."""

    width: int
    height: int
    cells: dict[Position, str]  # only the occupied ones, so that the cost does not grow with the board

    def __getitem__(self, where: Position | int) -> Any:
        if isinstance(where, tuple):
            return self.cells.get(where, " ")
        y = range(self.height)[where]
        return [self[x, y] for x in range(self.width)]

    def __len__(self) -> int:
        return self.height

    def __str__(self) -> str:
        return "\n".join("".join(self[x, y][:1] or " " for x in range(self.width)) for y in range(self.height))


def agents_by_position(game: Game) -> dict[Position, list[Any]]:
    """Game.get_agents_by_position without its cache, which goes stale whenever anything but play_turn moves."""
    positions: dict[Position, list[Any]] = defaultdict(list)
    for agent in game.agents:
        if getattr(agent, "display", True):
            if getattr(agent, "size", None) is None:
                x, y = agent.position
                positions[x, y].append(agent)
            else:
                for position in agent_occupied_positions(agent):
                    positions[position].append(agent)
    return positions


def top_agents(game: Game) -> dict[Position, Any]:
    """The agent that a terminal would show in each occupied cell."""
    width, height = game.board_size
    return {
        position: agents[0] if len(agents) == 1 else max(agents, key=lambda agent: getattr(agent, "z", 0) or 0)
        for position, agents in agents_by_position(game).items()
        if 0 <= position[0] < width and 0 <= position[1] < height
    }


def _characters(game: Game) -> dict[Position, str]:
    """Training reads the board at every step, so the usual case, one plain agent to a cell, takes one pass."""
    width, height = game.board_size
    cells = {}
    for agent in game.agents:
        if getattr(agent, "display", True):
            x, y = agent.position
            if (x, y) in cells or hasattr(agent, "size") or not (0 <= x < width and 0 <= y < height):
                return {position: get_agent_character(top, position) for position, top in top_agents(game).items()}
            cells[x, y] = agent.character
    return cells


def coloured(agent: Any, position: Position) -> str:
    """A character with its colour, as in "o:red"."""
    character = get_agent_character(agent, position)
    colour = getattr(agent, "color", None)
    return f"{character or ' '}:{colour}" if colour else character


def read_board(game: Game | Board | Sequence[Sequence[str]], character_set: Sequence[str] = ()) -> Board:
    """The board of a game as it is now. Rows of characters are read too, which is handy for trying things out.

    Where `character_set` has a character with its colour, such as "o:red", cells like that are read that way.
    """
    if isinstance(game, Board):
        return game
    if isinstance(game, Game) and any(":" in entry[1:] for entry in character_set):
        cells = {
            position: both
            if (both := coloured(agent, position)) in character_set
            else get_agent_character(agent, position)
            for position, agent in top_agents(game).items()
        }
        return Board(game.board_size[0], game.board_size[1], cells)
    if isinstance(game, Game):
        return Board(game.board_size[0], game.board_size[1], _characters(game))
    cells = {(x, y): character for y, row in enumerate(game) for x, character in enumerate(row) if character != " "}
    return Board(max(map(len, game), default=0), len(game), cells)


def egocentric_board(
    board: Game | Board | Sequence[Sequence[str]], center: Position, radius: int, outside: str = " "
) -> Board:
    """The square that reaches `radius` cells each way from `center`. Cells beyond the edge hold `outside`."""
    board = read_board(board)
    left = center[0] - radius
    top = center[1] - radius
    side = 2 * radius + 1
    cells = {
        (x - left, y - top): character
        for (x, y), character in board.cells.items()
        if 0 <= x - left < side and 0 <= y - top < side
    }
    if outside != " ":
        for y in range(side):
            row_is_outside = not 0 <= top + y < board.height
            cells.update({(x, y): outside for x in range(side) if row_is_outside or not 0 <= left + x < board.width})
    return Board(side, side, cells)


def encode_board(board: Game | Board | Sequence[Sequence[str]], character_set: Sequence[str]) -> np.ndarray:
    """One-hot encode a board as a flat float32 array: a height × width plane for each character in turn."""
    board = read_board(board, character_set)
    characters = tuple(character_set)
    planes = _planes(characters)
    width = board.width
    area = board.width * board.height
    encoded = np.zeros(len(characters) * area, dtype=np.float32)
    if " " in planes:
        encoded[planes[" "] * area : (planes[" "] + 1) * area] = 1
        encoded[[planes[" "] * area + y * width + x for (x, y), c in board.cells.items() if c in planes]] = 0
    for (x, y), character in board.cells.items():
        if character in planes:
            encoded[planes[character] * area + y * width + x] = 1
        elif character.strip():
            _warn_once(character, characters)
    return encoded


@cache
def _planes(characters: tuple[str, ...]) -> dict[str, int]:
    return {character: plane for plane, character in enumerate(characters)}


@cache
def _warn_once(character: str, characters: tuple[str, ...]) -> None:
    warnings.warn(
        f"The board shows {character!r}, which is not in the character set {list(characters)}, so the agent "
        "sees an empty cell there. Add it to `character_set` if it matters.",
        stacklevel=3,
    )
