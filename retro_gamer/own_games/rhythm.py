"""Find out how many of a game's turns make one step for an agent."""

import math
from collections.abc import Sequence

from retro_gamer.own_games.tryout import Key, Tryout

TURNS_WATCHED = 130
STEPS_PER_MOVE = 5
FEWEST_GAPS = 3


def turns_per_step(tryout: Tryout, keys: Sequence[str]) -> int:
    """If only the world is slow, the agent gets a few steps to each of its moves."""
    if (turns := _rhythm(tryout, [*keys, None])) > 1:
        return turns
    return max(1, _rhythm(tryout, [None, None]) // STEPS_PER_MOVE)


def _rhythm(tryout: Tryout, keys: Sequence[Key]) -> int:
    """How many turns apart things move, while any one of these keys is held."""
    gaps = list[int]()
    for seed, key in enumerate(keys):
        before = None
        last_move = None
        for game in tryout.play(seed, [key] * TURNS_WATCHED):
            places = [getattr(agent, "position", None) for agent in game.agents]
            if before is not None and places != before:
                if last_move is not None:
                    gaps.append(game.turn_number - last_move)
                last_move = game.turn_number
            if math.gcd(*gaps) == 1:
                return 1
            before = places
    return math.gcd(*gaps) if len(gaps) >= FEWEST_GAPS else 1
