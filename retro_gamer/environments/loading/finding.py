"""Find a game by name or path: its folder, what starts it, and its table."""

import importlib.util
import os
import warnings
from pathlib import Path
from typing import Any

from retro_gamer._support.errors import RetroGamerError, did_you_mean
from retro_gamer.environments.loading.functions import importable
from retro_gamer.environments.loading.project import KEYWORDS, NoTable, find_table
from retro_gamer.environments.loading.scripts import (
    HOW_TO_START,
    Script,
    games_in,
    is_same_game,
    named_by_project,
    script_of,
    scripts_in,
)

GAMES = Path(__file__).parents[2] / "games"


class AnotherGamesTable(NoTable):
    """The folder's table is for another of its scripts."""


class FoundGame:
    """`script` is the file that was named, if one was. `table` is empty if the game has none, and `no_table` says why."""

    def __init__(self, folder: Path, script: Script | None = None, module: str = "") -> None:
        self.folder = folder
        self.script = script
        self.module = module
        self.path = folder / "pyproject.toml"
        self.table: dict[str, Any] = {}
        self.no_table: NoTable | None = None
        try:
            path, table = find_table(folder, module)
            self._refuse_another_games(path, table.get("factory"))
        except NoTable as missing:
            self.no_table = missing
        else:
            self.path = path
            self.table = table

    def resolve(self, factory: str) -> tuple[str, Path]:
        """A table's `factory` in full, and the folder that it is in."""
        if factory == "create_game":
            return self._default_factory(), self.folder
        if factory.isidentifier():
            return f"{self.module or self._likeliest().module}:{factory}", self.folder
        return factory, self.path.parent if factory.endswith(".py") else self.folder

    def rivals(self) -> list[str]:
        """The games in the folder besides the likeliest."""
        chosen = self._likeliest()
        others = [each for each in games_in(self.folder) if each.calls_play or each.offers_factory]
        return [each.name for each in others if not is_same_game(each, chosen)]

    def _default_factory(self) -> str:
        if self.script:
            self._require_retro([self.script, *scripts_in(self.folder)])
            return self.script.factory(self.module)
        if named := named_by_project(self.folder):
            return named[1]
        script = self._likeliest()
        return script.factory(script.module)

    def _likeliest(self) -> Script:
        scripts = scripts_in(self.folder)
        if not scripts:
            raise RetroGamerError(
                "There is no game in this folder.",
                f"There are no Python files in {self.folder}, or in the folders just inside it.",
                "Name the game's own folder, or the script that you run to play it.",
            )
        self._require_retro(scripts)
        importers = [script for script in scripts if script.factory(script.module) != script.name]
        games = [*games_in(self.folder), *importers]
        if not games:
            raise RetroGamerError(
                "Nothing in this folder builds a retro Game.",
                f"None of its files ({', '.join(script.name for script in scripts[:8])}) calls Game(...) or play().",
                f"{HOW_TO_START} Add them, or name the script that has them.",
            )
        return games[0]

    def _require_retro(self, scripts: list[Script]) -> None:
        """Running another kind of program could open a window, or take over the terminal."""
        if not any(script.uses_retro or script.has("create_game") for script in scripts):
            raise RetroGamerError(
                "This is not a retro game.",
                f"Nothing in {self.folder} imports retro, so it never builds a retro Game.",
                "Only games that use `from retro.game import Game` can be loaded. "
                "For any other, write a Gymnasium environment, and give that to DQNTrainer.",
            )

    def _refuse_another_games(self, path: Path, factory: object) -> None:
        if self.script is None:
            return
        described = self._described(path, factory)
        if described and not is_same_game(self.script, described):
            raise AnotherGamesTable(
                f"The table describes {described.name}, not {self.script.name}.",
                f"A folder has one table, and the one in {path} is for the other game.",
                f"Give {self.script.name} a folder of its own. "
                f"Or give GameEnvironment.load its keys and score, as in {', '.join(KEYWORDS.values())}.",
            )

    def _described(self, path: Path, factory: object) -> Script | None:
        """The file that a table is for. None if it does not say."""
        if isinstance(factory, str) and factory.endswith(".py"):
            file = path.parent / factory
            return Script(file, path.parent) if file.is_file() else None
        if isinstance(factory, str) and ":" in factory:
            module = factory.partition(":")[0].strip()
            return script_of(module, self.folder) or script_of(module, path.parent)
        if named := named_by_project(self.folder):
            return named[0]
        if self.script and self.script.offers_factory:
            return None
        return next((script for script in games_in(self.folder) if script.offers_factory), None)


def built_in_games() -> list[str]:
    return sorted(path.parent.name for path in GAMES.glob("*/pyproject.toml"))


def find_game(game: str | os.PathLike[str]) -> FoundGame:
    if not isinstance(game, str | os.PathLike):
        raise RetroGamerError(
            "A game is given by its name.",
            f"This is a {type(game).__name__}.",
            'Put quotes round the name of its folder, as in "my_game".',
        )
    name = os.fspath(game)
    path = Path(game).expanduser().resolve()
    if isinstance(game, str) and name in built_in_games():
        built_in = f"retro_gamer.games.{name}"
        own = _own_game(path)
        if own is None:
            return FoundGame(GAMES / name, Script(GAMES / name / "__init__.py", GAMES / name), built_in)
        warnings.warn(f"{name!r} is your own game, {own}. For the built-in one, write {built_in!r}.", stacklevel=4)
        path = own
    if path.is_file() and path.suffix == ".py":
        return FoundGame(path.parent, Script(path, path.parent), path.stem)
    if path.is_file() and path.name == "pyproject.toml":
        path = path.parent
    return FoundGame(path) if path.is_dir() else _find_module(name, path)


def _own_game(path: Path) -> Path | None:
    """A folder of runs, or a file of observation functions, may also be named after a built-in game."""
    if path.is_dir() and not path.is_relative_to(GAMES) and games_in(path):
        return path
    script = Script(path.with_suffix(".py"), path.parent)
    if script.file.is_file() and (script.builds_game or script.calls_play or script.offers_factory):
        return script.file
    return None


def _find_module(name: str, path: Path) -> FoundGame:
    try:
        with importable(Path.cwd()):
            spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is None or spec.origin is None or not spec.origin.endswith(".py"):
        nearby = [str(Path(name).with_name(each.name)) for each in path.parent.glob("*")] if Path(name).name else []
        raise RetroGamerError(
            f"There is no game called {name!r}.",
            f"It is not a folder, a script, a module or a built-in game ({', '.join(built_in_games())}).",
            f"{did_you_mean(name, [*built_in_games(), *nearby])}Check the spelling, and which folder you are in.",
        )
    file = Path(spec.origin)
    return FoundGame(file.parent, Script(file, file.parent), name)
