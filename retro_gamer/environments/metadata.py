"""What a game says about itself, under [tool.retro-gamer] in its pyproject.toml."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from retro_gamer._support.errors import PACKAGES, RetroGamerError, did_you_mean, refuse_unknown
from retro_gamer.environments.engine import Factory, keystrokes
from retro_gamer.environments.loading.finding import GAMES, find_game
from retro_gamer.environments.loading.functions import load_function
from retro_gamer.environments.loading.program import Program
from retro_gamer.environments.loading.project import KEYWORDS

_NEEDED_FOR = {"actions": "which keys an agent may press", "reward": "which key of game.state is the score"}


@dataclass
class GameMetadata:
    """The keys of a game's [tool.retro-gamer] table; docs/library.md explains each."""

    actions: Sequence[str]
    reward: str = ""
    observation_function: str | Callable[[Any], Any] | None = None
    spatial: bool = False
    character_set: Sequence[str] | None = None
    board_size: tuple[int, int] | None = None
    factory: str = "create_game"
    press_nothing: bool = True
    reward_function: str | Callable[[Any], float] | None = None
    answers: Sequence[str] = ()
    turns_per_step: int = 1
    ends_on: Sequence[str] = ()
    folder: Path | None = field(default=None, repr=False, compare=False)  # where "module:attr" is looked for

    def __post_init__(self) -> None:
        self._expect("actions", _distinct_strings(self.actions), 'a list of different keys, such as ["KEY_UP", "a"]')
        self.actions = list(self.actions)
        for action in self.actions:
            keystrokes(action)
        if callable(self.reward):
            self.reward, self.reward_function = "", self.reward
        has_reward = isinstance(self.reward, str) and bool(self.reward or self.reward_function)
        self._expect("reward", has_reward, 'a key of game.state, such as "score", or give a reward_function')
        for name in ("observation_function", "reward_function"):
            self._expect(
                name, isinstance(function := getattr(self, name), str | None) or callable(function), '"module:attr"'
            )
        self._expect("factory", isinstance(self.factory, str), '"module:attr", or a script such as "main.py"')
        self._expect(
            "turns_per_step", type(self.turns_per_step) is int and self.turns_per_step > 0, "a whole number, 1 or more"
        )
        for name, example in [("answers", '["easy", "3"]'), ("ends_on", '["IllegalMove"]')]:
            self._expect(name, isinstance(getattr(self, name), list | tuple), f"a list, such as {example}")
            setattr(self, name, [str(item) for item in getattr(self, name)])
        for name in ("spatial", "press_nothing"):
            self._expect(name, isinstance(getattr(self, name), bool), "true or false, without quotes")
        if self.character_set is not None:
            characters = list(self.character_set) if isinstance(self.character_set, str) else self.character_set
            self._expect("character_set", _distinct_strings(characters), 'different characters, such as ["@", "*"]')
            self.character_set = list(characters)
        if (size := self.board_size) is not None:
            pair = isinstance(size, list | tuple) and len(size) == 2
            self._expect("board_size", pair and all(type(n) is int and n > 0 for n in size), "[width, height]")
            self.board_size = (size[0], size[1])

    def _expect(self, name: str, valid: bool, wanted: str) -> None:
        if not valid:
            raise RetroGamerError(
                f"The game's `{name}` is not valid.", f"It is {getattr(self, name)!r}.", f"Make it {wanted}."
            )

    @classmethod
    def from_pyproject(cls, game: str | os.PathLike[str], **changes: Any) -> "GameMetadata":
        """Read the table of a built-in game, a module, a folder or a script.

        `changes` replace its keys. If they include `actions`, the game need not have a table.
        """
        known = [key.name for key in fields(cls) if key.name != "folder"]
        refuse_unknown(changes, known)
        found = find_game(game)
        if found.no_table and changes.keys().isdisjoint(["actions", "reward"]):
            raise found.no_table
        path = found.path
        table = found.table
        table = table | {"reward_function": None} | changes if "reward" in changes else table | changes
        for key in table:
            if key not in known:
                raise RetroGamerError(
                    f"[tool.retro-gamer] has an unknown key, {key!r}.",
                    f"The keys that {path} may use are {', '.join(known)}.",
                    f"{did_you_mean(key, known)}Correct it or remove it.",
                )
        for key in ("actions", "reward"):
            if key not in table and f"{key}_function" not in table:
                or_in_table = f" Or add it under [tool.retro-gamer] in {path}." if path.is_file() else ""
                raise RetroGamerError(
                    f"The game's description has no `{key}`.",
                    f"That says {_NEEDED_FOR[key]}.",
                    f"Give GameEnvironment.load the game's own, in the form {KEYWORDS[key]}.{or_in_table}",
                )
        metadata = cls(**table)
        metadata.factory, metadata.folder = found.resolve(metadata.factory)
        return metadata

    def load_factory(self) -> Factory:
        """The function that makes the game."""
        is_installed = self.folder is None or any(map(self.folder.is_relative_to, [GAMES, Path(PACKAGES)]))
        if is_installed and not self.factory.endswith(".py"):
            return load_function(self.factory, "factory", self.folder)
        return Program(self.factory, self.folder or Path.cwd(), self.answers)

    @property
    def choices(self) -> list[str | None]:
        """The actions that a network numbers: the keys, then None for "press nothing" unless the game opts out."""
        return [*self.actions, None] if self.press_nothing else [*self.actions]


def _distinct_strings(items: object) -> bool:
    return (
        isinstance(items, list | tuple)
        and all(isinstance(item, str) for item in items)
        and 0 < len(items) == len(set(items))
    )
