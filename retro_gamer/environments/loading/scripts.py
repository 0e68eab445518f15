"""Tell from their text which of a folder's files starts its game."""

import re
from functools import cached_property
from pathlib import Path

from retro_gamer.environments.loading.modules import is_package
from retro_gamer.environments.loading.project import commands

USUAL_NAMES = ("__init__", "__main__", "main", "game", "play", "run")
HOW_TO_START = "A game ends with lines such as `game = Game(agents, state)` and `game.play()`."
_SOUNDS_LEFT_OVER = re.compile(r"^test|example|sample|demo|template|backup|copy|(^|[\W_])old($|[\W_])", re.IGNORECASE)


class Script:
    """A Python file, in or below a game's folder."""

    def __init__(self, file: Path, folder: Path) -> None:
        self.file = file
        self.folder = folder
        self.name = file.relative_to(folder).as_posix()

    @cached_property
    def text(self) -> str:
        return self.file.read_text(encoding="utf-8-sig", errors="replace")

    def has(self, pattern: str) -> bool:
        """Whether a line has it, outside a comment."""
        return bool(re.search(rf"^[^#\n]*?(?:{pattern})", self.text, re.MULTILINE))

    @property
    def offers_factory(self) -> bool:
        """Whether it has a create_game that needs no arguments."""
        return self.has(r"^def create_game\((\s*\)|\s*\w+[^,=)]*=|\*)|^create_game *=")

    @property
    def calls_play(self) -> bool:
        return self.has(r"\.play\(\s*(\)|input_source)")

    @property
    def builds_game(self) -> bool:
        return self.has(r"\bGame\(")

    @property
    def uses_retro(self) -> bool:
        return self.has(r"\b(import|from) +retro(_gamer)?\b")

    def imports(self, other: "Script") -> bool:
        name = other.file.parent.name if other.file.stem == "__init__" else other.file.stem
        return self.has(rf"\b(import|from) .*\b{re.escape(name)}\b(?<!retro\.game)")

    @property
    def module(self) -> str:
        parts = Path(self.name).with_suffix("").parts
        if parts != ("__init__",):
            return ".".join(part for part in parts if part not in ("__init__", "src"))
        is_hidden = (self.folder / f"{self.folder.name}.py").is_file()
        return "__init__" if is_hidden else self.folder.name

    def factory(self, module: str) -> str:
        """Its create_game if it has one, and otherwise the script itself. `module` is the name that it goes by."""
        imports_factory = self.has("create_game") and not self.calls_play
        return f"{module}:create_game" if self.offers_factory or imports_factory else self.name


def scripts_in(folder: Path) -> list[Script]:
    """The likeliest to start the game come first."""
    names = [*USUAL_NAMES, folder.name]

    def unlikeliness(file: Path) -> tuple[bool, bool, int]:
        is_left_over = bool(_SOUNDS_LEFT_OVER.search(file.relative_to(folder).as_posix()))
        return is_left_over, file.parent != folder, [*names, file.stem].index(file.stem)

    files = [file for pattern in ("*.py", "*/*.py", "src/*/*.py") for file in sorted(folder.glob(pattern))]
    shown = [file for file in files if file.is_file() and "/." not in f"/{file.relative_to(folder).as_posix()}"]
    return [Script(file, folder) for file in sorted(shown, key=unlikeliness)]


def script_of(module: str, folder: Path) -> Script | None:
    """The file that a module's name means, if it is in this folder."""
    first, *rest = module.split(".")
    paths = [folder.joinpath(first, *rest), folder.joinpath("src", first, *rest)]
    if first == folder.name and is_package(folder):
        paths.append(folder.joinpath(*rest))
    for path in paths:
        for file in (path / "__init__.py", path.parent / f"{path.name}.py"):
            if file.is_file() and file.is_relative_to(folder):
                return Script(file, folder)
    return None


def named_by_project(folder: Path) -> tuple[Script, str] | None:
    """The game among the project's commands, and its factory."""
    for command in commands(folder):
        module, _, function = (part.strip() for part in command.partition(":"))
        script = script_of(module, folder)
        if script and any(script.file == each.file or script.imports(each) for each in games_in(folder)):
            has_function = script.has(rf"^(def {re.escape(function)}\(|from .* import .*\b{re.escape(function)}\b)")
            return script, command if has_function and not script.offers_factory else script.factory(module)
    return None


def games_in(folder: Path) -> list[Script]:
    """The files that may start a game, the likeliest first."""
    scripts = scripts_in(folder)
    factories = [script for script in scripts if script.offers_factory]
    builders = [script for script in scripts if script.builds_game]
    players = [script for script in scripts if script.calls_play]
    players = [each for each in players if each in builders or each.has(r"[Gg]ame\S*\.play\(")] or players
    starters = players or builders
    launchers = [
        each for each in scripts if each.file.stem in ("__main__", "main") and any(map(each.imports, starters))
    ]
    ranked = [script for script in scripts if script in launchers or script in starters]
    if ranked and ranked[0].file.stem in (*USUAL_NAMES, folder.name):  # a create_game that it ignores is left over
        first = ranked[0]
        factories = [each for each in factories if each is first or first.imports(each) or each.file.stem == "__init__"]
    return list(dict.fromkeys([*factories, *ranked, *builders]))


def is_same_game(named: Script, described: Script) -> bool:
    """Two files are of one game if one only starts the other, or is a part of it."""
    if named.file == described.file:
        return True
    has_its_own = named.builds_game and described.builds_game
    return not has_its_own and (named.imports(described) or described.imports(named))
