"""Read a game's score so far. A step's reward is its change."""

import re
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from retro.game import Game

from retro_gamer._support.errors import RetroGamerError

_NUMBERS = (int, float, Real, np.bool_)
_NUMBER_IN_TEXT = re.compile(r"\D*?(-?\d+(?:\.\d+)?)\D*")


def as_number(value: Any) -> float | None:
    """A number, or the one number in text such as "Score: 12"."""
    if isinstance(value, _NUMBERS):
        return float(value)
    match = isinstance(value, str) and _NUMBER_IN_TEXT.fullmatch(value.replace(",", ""))
    return float(match[1]) if match else None


def owners(game: Game) -> Iterator[tuple[str, Any]]:
    """What can come before the dot in a name such as "Player.score": "game", an agent's name or class, or a module."""
    yield "game", game
    yield from game.agents_by_name.items()
    yield from ((type(agent).__name__, agent) for agent in game.agents)
    if hasattr(game, "_modules"):
        yield from ((path.name, module) for path, module in game._modules.loaded.items())


def look_up(game: Game, name: str) -> Any:
    """A key of game.state or, failing that, an attribute. None until it appears."""
    if name in game.state:
        return game.state[name]
    owner, dot, attribute = name.rpartition(".")
    if not dot:
        return None
    found = vars(game).setdefault("_owners", {})  # an agent that is removed keeps its last score
    found[name] = next((x for label, x in owners(game) if label == owner and hasattr(x, attribute)), found.get(name))
    return getattr(found[name], attribute, None)


def state_number(game: Game, name: str) -> float:
    """0 until it appears."""
    value = game.state.get(name)
    if type(value) in (int, float):
        return value
    value = look_up(game, name)
    return 0.0 if value is None or value == "" else require_number(value, repr(name), game)


def require_number(value: Any, what: str, game: Game) -> float:
    if (number := as_number(value)) is None:
        raise RetroGamerError(
            f"The value of {what} is not a number.",
            f"It is {value!r:.60} on turn {game.turn_number}. Rewards and observe_state keys must be numbers.",
            "Name another key, or use a reward function that returns the score so far.",
        )
    return number
