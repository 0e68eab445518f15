"""The rules. Right and left turn the snake; any other key, or none, goes straight on."""

import random
from collections import deque
from collections.abc import Sequence

from blessed.keyboard import Keystroke
from retro.game import Game

Position = tuple[int, int]
HEADS = {(0, -1): "^", (1, 0): ">", (0, 1): "v", (-1, 0): "<"}
APPLE_REWARD = 1
DEATH_PENALTY = 0.25  # with a heavier one it learns to circle safely before it learns to eat


def turned(heading: Position) -> list[Position]:
    """The directions that straight on, right and left lead in."""
    dx, dy = heading
    return [(dx, dy), (-dy, dx), (dy, -dx)]


class Apple:
    name = "apple"
    character = "@"
    color = "red"
    position = (0, 0)


class Segment:
    character = "o"
    color = "green"

    def __init__(self, position: Position) -> None:
        self.position = position


class Snake:
    name = "snake"
    color = "yellow"

    def __init__(self, cells: Sequence[Position], death_penalty: float) -> None:
        self.position = cells[0]
        self.death_penalty = death_penalty
        self.heading = (cells[0][0] - cells[1][0], cells[0][1] - cells[1][1])
        self.segments = deque(Segment(cell) for cell in cells[1:])
        self.blocked = set(cells[:-1])  # what the head must not enter. The tail is not here: it moves away in time.
        self.hunger = 0

    @property
    def character(self) -> str:
        return HEADS[self.heading]

    @property
    def tail(self) -> Position:
        return self.segments[-1].position

    def handle_keystroke(self, keystroke: Keystroke, game: Game) -> None:
        self.heading = turned(self.heading)[{"KEY_RIGHT": 1, "KEY_LEFT": 2}.get(keystroke.name or "", 0)]

    def play_turn(self, game: Game) -> None:
        ahead = (self.position[0] + self.heading[0], self.position[1] + self.heading[1])
        self.hunger += 1
        starved = self.hunger > game.board_size[0] * game.board_size[1]  # long enough to visit every cell
        if starved or ahead in self.blocked or not game.on_board(ahead):
            game.state["reward"] -= self.death_penalty
            game.end()
            return
        eats = ahead == game.get_agent_by_name("apple").position
        if eats:
            game.add_agent(neck := Segment(self.position))
        else:
            neck = self.segments.pop()  # the tail segment becomes the neck, and the rest stay where they are
        neck.position = self.position
        self.position = ahead
        self.segments.appendleft(neck)
        self.blocked.add(ahead)
        self.blocked.discard(self.tail)
        if eats:
            self.hunger = 0
            game.state["apples"] += 1
            game.state["reward"] += APPLE_REWARD
            place_apple(game)


def place_apple(game: Game) -> None:
    """On an empty cell. With none left, the board is full and the game is won."""
    snake = game.get_agent_by_name("snake")
    apple = game.get_agent_by_name("apple")
    width, height = game.board_size
    taken = snake.blocked | {snake.tail}
    if empty := [(x, y) for y in range(height) for x in range(width) if (x, y) not in taken]:
        apple.position = random.choice(empty)
    else:
        apple.display = False
        game.end()


def create_game(
    size: int = 20, cells: Sequence[Position] = (), apple: Position | None = None, death_penalty: float = DEATH_PENALTY
) -> Game:
    """`cells`, head first, and `apple` set up a particular position."""
    snake = Snake(cells or [(size // 2 - i, size // 2) for i in range(3)], death_penalty)
    game = Game([snake, Apple(), *snake.segments], {"apples": 0, "reward": 0}, board_size=(size, size), framerate=8)
    place_apple(game)
    if apple is not None:
        game.get_agent_by_name("apple").position = apple
    return game
