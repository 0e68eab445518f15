"""BabySnake: a snake too young to have a tail. Every turn uses energy, and food restores it."""

import random

from blessed.keyboard import Keystroke
from retro.game import Game

FULL_ENERGY = 30
MOVES = {"KEY_LEFT": (-1, 0), "KEY_DOWN": (0, 1), "KEY_RIGHT": (1, 0), "KEY_UP": (0, -1)}


class Food:
    name = "food"
    character = "*"
    color = "orange"
    position = (0, 0)

    def move_to_an_empty_cell(self, game: Game) -> None:
        width, height = game.board_size
        snake = game.get_agent_by_name("snake")
        self.position = random.choice([(x, y) for x in range(width) for y in range(height) if (x, y) != snake.position])


class Snake:
    name = "snake"
    character = "@"
    color = "deepskyblue"

    def __init__(self, position: tuple[int, int]) -> None:
        self.position = position

    def handle_keystroke(self, keystroke: Keystroke, game: Game) -> None:
        dx, dy = MOVES.get(keystroke.name or "", (0, 0))
        x, y = self.position
        if game.on_board((x + dx, y + dy)):  # walking into a wall wastes the turn
            self.position = (x + dx, y + dy)

    def play_turn(self, game: Game) -> None:
        game.state["energy"] -= 1
        food = game.get_agent_by_name("food")
        if self.position == food.position:
            game.state["score"] += 1
            game.state["energy"] = FULL_ENERGY
            food.move_to_an_empty_cell(game)
        if game.state["energy"] == 0:
            game.end()


def create_game(size: int = 4) -> Game:
    snake = Snake((random.randrange(size), random.randrange(size)))
    food = Food()
    game = Game([snake, food], {"score": 0, "energy": FULL_ENERGY}, board_size=(size, size), framerate=5)
    food.move_to_an_empty_cell(game)
    return game


def observe(game: Game) -> tuple[int, int, int, int]:
    """What the agent sees: (agent_x, agent_y, food_x, food_y)."""
    agent_x, agent_y = game.get_agent_by_name("snake").position
    food_x, food_y = game.get_agent_by_name("food").position
    return agent_x, agent_y, food_x, food_y
