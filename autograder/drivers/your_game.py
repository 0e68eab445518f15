"""Lesson 8's drivers: play the student's game at random, and record what happens."""

import copy
import hashlib
import random
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from autograder.report import show
from autograder.shortcuts import forbidding
from retro_gamer import GameCrashed, GameEnvironment, RetroGamerError
from retro_gamer.observation import read_board

STEPS = 150  # of one random game
KEY_RUNS = (0, 1)  # each seed is played with two runs of keys


def play_at_random(
    functions: Sequence[Callable[..., Any]], arguments: dict[str, Any], shortcuts: Sequence[str], patience: float | None
) -> Iterator[dict[str, Any]]:
    """First the game's actions, then each position of each game. A `problem` ends the trace.

    `functions` is my_game, and perhaps a function to read each position with. No seed is started after `patience`
    seconds of processor time.
    """
    make_game, *readers = functions
    try:
        env = make_game()
        if not isinstance(env, GameEnvironment):
            yield {"problem": "not-an-environment", "got": show(env)}
            return
        yield {"actions": env.actions, "choices": len(env.metadata.choices)}
        start = time.process_time()
        for seed in arguments["seeds"]:
            if patience and time.process_time() - start > patience:
                return
            for keys in KEY_RUNS:
                for game in _play(env.copy(), seed, keys):
                    step = {"seed": seed, "keys": keys, "turn": game.turn_number, "position": _position(game)}
                    yield step | _read(readers[-1], game, shortcuts) if readers else step
    except RetroGamerError as error:
        problem = "game-crashes" if isinstance(error, GameCrashed) else "does-not-load"
        yield {"problem": problem, "got": f"{error.heading}\n{error.explanation}", "fix": error.fix}


def _play(env: GameEnvironment, seed: int, keys: int) -> Iterator[Any]:
    """The game, before each step of random play and after the last."""
    luck = random.Random(f"{seed} {keys}")
    env.reset(seed)
    yield env.game
    while env.game.playing and env.steps < STEPS:
        env.step(luck.choice(env.metadata.choices))
        yield env.game


def _position(game: Any) -> str:
    position = sorted(read_board(game).cells.items()), dict(game.state), game.playing
    return hashlib.sha256(ascii(position).encode()).hexdigest()[:16]


def _read(function: Callable[..., Any], game: Any, shortcuts: Sequence[str]) -> dict[str, Any]:
    with forbidding(shortcuts):  # only here: the game's own observation may be the library's
        value = copy.deepcopy(function(game))
        again = function(game)
    return {"value": value, "again": again, "position afterwards": _position(game)}
