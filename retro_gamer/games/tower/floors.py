"""A floor is a row of rooms. Between two rooms lies a line of pits, or a wall with a locked door."""

import random

Position = tuple[int, int]
WALL = "#"
PIT = "O"
DOOR = "+"
KEY = "k"
STAIRS = "%"
WIDTH = 4
BOARD_SIZE = (6, 13)


def barriers(floor: int) -> list[str]:
    """The first floors bring in one thing at a time."""
    if floor <= 4:
        return {3: [PIT], 4: [DOOR]}.get(floor, [])
    return random.choices([PIT, DOOR], k=2 if floor < 8 else 3)


def generate(floor: int) -> tuple[dict[Position, str], Position]:
    """What is in each cell ("" for bare floor), and where to start. Cells that are left out are wall."""
    between = barriers(floor)
    depth = 2 if between else 3 + floor
    cells = {}
    places = []
    for n, barrier in enumerate([*between, None]):
        top = 1 + n * (depth + 1)
        room = [(x, y) for y in range(top, top + depth) for x in range(1, WIDTH + 1)]
        cells.update(dict.fromkeys(room, ""))
        places.append(random.sample(room, 2))
        if barrier == PIT:
            cells.update({(x, top + depth): PIT for x in range(1, WIDTH + 1)})
        elif barrier == DOOR:
            cells[random.randint(1, WIDTH), top + depth] = DOOR
            cells[places[-1][1]] = KEY
    cells[places[-1][1]] = STAIRS
    return cells, places[0][0]
