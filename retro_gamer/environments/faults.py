"""What an exception in a game means: a bug, or the game's way of ending."""

import re
import traceback
from collections.abc import Container

from retro.errors import AgentNotFoundByName, AgentWithNameAlreadyExists, IllegalMove
from retro.game import Game
from retro.validation import is_mutable

from retro_gamer._support.errors import describe, place_of

FINAL_WORDS = ("over", "die", "dead", "death", "los", "win", "won", "end", "you ", "hit", "caught", "kill", "fell")


def explain(error: BaseException, usual_fix: str) -> tuple[str, str]:
    """What went wrong, and the fix. Some of retro's own complaints crash while they are being made: those are told here."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code is AgentWithNameAlreadyExists.__init__.__code__:
            name = frame.f_locals["name"]
            return (
                f"Two agents share a name, {name!r}.\n  {place_of(error)}",
                f"Give the second a name of its own before it joins the game, such as {f'{name} 2'!r}. "
                "Or give neither a name, and find them in game.agents.",
            )
        if frame.f_code is Game.remove_agent.__code__ and isinstance(error, NameError):
            return (
                f"It removes an agent that is not in the game.\n  {place_of(error)}",
                "The agent may have been removed already, earlier in the turn. Check `if agent in game.agents` first.",
            )
        if frame.f_code is is_mutable.__code__:
            return (
                f"The game's state starts with {frame.f_locals['obj']!r:.60} in it.\n  {place_of(error)}",
                "retro takes only numbers, text, True and False there. Keep anything else on an agent.",
            )
    if isinstance(error, ModuleNotFoundError):
        return describe(error), (
            f"If {error.name} is a library, install it with pip, in the Python that runs this. "
            "If it is one of your files, check its spelling, and that it is in the game's folder."
        )
    return describe(error), usual_fix


def ending_for(error: BaseException, names_so_far: Container[str]) -> str | None:
    """What `ends_on` would need, if the exception looks like the game's way of ending. None for a bug.

    `names_so_far` are those of the agents that have been in this game.
    """
    kind = type(error)
    if isinstance(error, IllegalMove):
        return kind.__name__
    if isinstance(error, AgentNotFoundByName):
        name = str(error).removeprefix("There is no agent named ").removesuffix(" in the game")
        return kind.__name__ if name in names_so_far else None  # it was removed, not misspelt
    if "raise " not in place_of(error):
        return None
    sounds_final = any(word in f"{kind.__name__} {error}".lower() for word in FINAL_WORDS)
    if kind.__module__ != "builtins":
        return kind.__name__ if sounds_final or not kind.__name__.endswith("Error") else None
    if not sounds_final or isinstance(error, NameError | AttributeError):  # a typo on a line that raises
        return None
    start = re.split(r"[\d:\n]", str(error))[0].strip()  # a general exception is told from a bug by this
    return f"{kind.__name__}: {start}" if start else kind.__name__
