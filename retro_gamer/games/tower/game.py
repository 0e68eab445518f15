"""The rules. All the keys of a turn count: the camera turns first, and then the climber moves relative to it."""

import random

from blessed.keyboard import Keystroke
from retro.game import Game

from retro_gamer.games.tower.floors import BOARD_SIZE, DOOR, KEY, PIT, STAIRS, WALL, Position, generate

HEADINGS = {(0, -1): "^", (1, 0): ">", (0, 1): "v", (-1, 0): "<"}
COLOURS = {PIT: "red", DOOR: "violet", KEY: "yellow", STAIRS: "green"}
TOP_FLOOR = 10
MOST_KEYS = 3
START_TIME = 40
TIME_PER_FLOOR = 15
MOST_TIME = 100
FLOOR_REWARD = 1
SMALL_REWARD = 0.1


class Walls:
    position = (0, 0)
    color = "gray50"

    def __init__(self, cells: dict[Position, str]) -> None:
        self.size = (max(x for x, _ in cells) + 2, max(y for _, y in cells) + 2)
        self.character = [
            "".join(" " if (x, y) in cells else WALL for x in range(self.size[0])) for y in range(self.size[1])
        ]


class Thing:
    z = 1

    def __init__(self, position: Position, character: str) -> None:
        self.position = position
        self.character = character
        self.color = COLOURS[character]


class Climber:
    name = "climber"
    color = "deepskyblue"
    z = 2
    position = (1, 1)
    heading = (0, -1)

    def __init__(self) -> None:
        self.held = set[str]()

    @property
    def character(self) -> str:
        return HEADINGS[self.heading]

    def enter(self, game: Game, cells: dict[Position, str], position: Position, heading: Position) -> None:
        self.cells = cells
        self.position = position
        self.heading = heading
        self.show(game)

    def show(self, game: Game) -> None:
        game.agents = [self, Walls(self.cells), *(Thing(cell, kind) for cell, kind in self.cells.items() if kind)]

    def handle_keystroke(self, keystroke: Keystroke, game: Game) -> None:
        # A terminal sends one key at a time, so j stands for the space bar and forward together.
        self.held |= (
            {" ", "KEY_UP"} if keystroke == "j" else {str(keystroke.name if keystroke.is_sequence else keystroke)}
        )

    def play_turn(self, game: Game) -> None:
        held = self.held
        self.held = set()
        dx, dy = self.heading
        if turn := ("d" in held) - ("a" in held):
            dx, dy = self.heading = (-dy * turn, dx * turn)
        forward = ("KEY_UP" in held) - ("KEY_DOWN" in held)
        right = ("KEY_RIGHT" in held) - ("KEY_LEFT" in held)
        for _ in range(2 if " " in held else 1):  # a jump goes two cells, and passes over the first
            ahead = (self.position[0] + forward * dx - right * dy, self.position[1] + forward * dy + right * dx)
            if self.cells.get(ahead) == DOOR and game.state["keys_held"]:
                self.take(game, ahead, keys=-1)
            if self.cells.get(ahead, WALL) not in (WALL, DOOR):
                self.position = ahead
        game.state["time"] -= 1
        underfoot = self.cells[self.position]
        if underfoot == KEY:
            self.take(game, self.position, keys=1)
        elif underfoot == STAIRS:
            self.climb(game)
        if underfoot == PIT or game.state["time"] == 0:
            game.end()

    def take(self, game: Game, cell: Position, keys: int) -> None:
        self.cells[cell] = ""
        game.state["keys_held"] += keys
        game.state["reward"] = round(game.state["reward"] + SMALL_REWARD, 1)
        self.show(game)

    def climb(self, game: Game) -> None:
        game.state["reward"] = round(game.state["reward"] + FLOOR_REWARD, 1)
        if game.state["floor"] == TOP_FLOOR:
            game.end()
            return
        game.state["floor"] += 1
        game.state["time"] = min(MOST_TIME, game.state["time"] + TIME_PER_FLOOR)
        self.enter(game, *generate(game.state["floor"]), random.choice(list(HEADINGS)))


def create_game(floor: int = 1) -> Game:
    climber = Climber()
    game = Game(
        [climber], {"floor": floor, "keys_held": 0, "time": START_TIME, "reward": 0}, board_size=BOARD_SIZE, framerate=2
    )
    climber.enter(game, *generate(floor), random.choice(list(HEADINGS)))
    return game
