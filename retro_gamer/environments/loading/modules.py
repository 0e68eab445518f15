"""A private copy of a game's modules.

They are in Python's own table only while their game runs, so two games can each have a player.py, a game's
numbers.py hides the standard one from that game alone, and each copy has its own global variables.
"""

import builtins
import sys
from collections.abc import Sequence
from contextlib import chdir
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from retro_gamer.environments.loading.classes import build_class
from retro_gamer.environments.loading.surroundings import current, outside_the_game

NEVER_THE_GAMES = {"retro", "retro_gamer", *sys.builtin_module_names}


class Files:
    """Where a game's imports lead. Each file is found and compiled once, for every copy."""

    def __init__(self, *folders: Path) -> None:
        self.folders = folders
        self.root_of = cache(self._root_of)
        self.code = cache(_code)

    def _root_of(self, name: str) -> Path | None:
        """The folder to import this from, if it is one of the game's.

        Both snake/ and snake/snake.py may be called `snake`. The first folder wins, as on Python's path, unless only a
        later one has the rest of a dotted name.
        """
        top, *rest = name.split(".")
        if top in NEVER_THE_GAMES:
            return None
        above = [folder.parent for folder in self.folders if folder.name == top and (rest or is_package(folder))]
        whole = (place for place in [*self.folders, *above] if _holds(place, top, *rest))
        partly = (place for place in self.folders if _holds(place, top))
        return next(whole, None) or next(partly, None)


def _holds(folder: Path, top: str, *rest: str) -> bool:
    """A folder with no __init__.py is a module too, though it hides none of Python's."""
    if top in sys.stdlib_module_names and not _file_of(folder / top):
        return False
    path = folder.joinpath(top, *rest)
    return bool(_file_of(path)) or any(path.glob("*.py"))


def _file_of(path: Path) -> Path | None:
    """`path` is a module's, with no .py, or a script's."""
    files = [path] if path.suffix == ".py" else [path / "__init__.py", path.with_name(f"{path.name}.py")]
    return next((file for file in files if file.is_file()), None)


def _code(path: Path) -> CodeType | None:
    if file := _file_of(path):
        return compile(file.read_bytes(), file, "exec", dont_inherit=True)
    return compile("", path / "__init__.py", "exec") if path.is_dir() else None


def is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


class Modules:
    """`built_ins` replace Python's own, for the game's code."""

    def __init__(self, files: Files, built_ins: dict[str, Any]) -> None:
        self.files = files
        self.loaded = dict[Path, ModuleType]()
        self.by_name = dict[str, ModuleType]()
        self.outside = Path.cwd()
        self.functions: dict[Any, Any] = {}  # by "module:attr", once found
        self.built_ins = vars(builtins) | built_ins | {"__import__": self.import_, "__build_class__": build_class}

    def get(self, name: str) -> ModuleType:
        return self.import_(name, fromlist=["__name__"])

    def load(self, path: Path) -> ModuleType:
        if path not in self.loaded:
            module = self.loaded[path] = ModuleType(f"_game_{path.name}")
            sys.modules[module.__name__] = module  # dataclasses look a class's module up by name
            try:
                self._execute(path, module)
            except Exception:
                del self.loaded[path]
                raise
        return self.loaded[path]

    def run(self, script: Path) -> ModuleType:
        module = ModuleType("__main__")
        try:
            self._execute(script, module)
        finally:  # a later import must not start the game again
            path = script.with_suffix("")
            self.loaded.setdefault(script if path.is_dir() else path, module)
        return module

    def _execute(self, path: Path, module: ModuleType) -> None:
        code = self.files.code(path)
        if code is None:
            raise ModuleNotFoundError(f"No module named {path.name!r}", name=path.name)
        self._name(module.__name__, module)
        vars(module).update(__file__=code.co_filename, __builtins__=self.built_ins)
        exec(code, vars(module))

    def _name(self, name: str, module: ModuleType) -> None:
        self.by_name[name] = module
        if surroundings := current():
            surroundings.show(name, module)

    def import_(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        parts = name.split(".") if name else []
        path = Path(globals["__file__"]).parents[level - 1] if level else self.files.root_of(name)
        if path is None:
            if name in sys.modules:
                return builtins.__import__(name, globals, locals, fromlist)
            return outside_the_game(self._import_library, name, fromlist)
        chain = [] if parts else [self.load(path)]
        for part in parts:
            module = self.load(path := path / part)
            if chain:
                vars(chain[-1]).setdefault(part, module)
            chain.append(module)
        if not level and parts[0] not in sys.stdlib_module_names:  # a file that was saved in real play has these names
            for depth, module in enumerate(chain, 1):
                self._name(".".join(parts[:depth]), module)
        for item in fromlist or ():
            if not hasattr(chain[-1], item) and self.files.code(path / item):
                setattr(chain[-1], item, self.load(path / item))
        return chain[-1] if fromlist else chain[0]

    def _import_library(self, name: str, fromlist: Sequence[str]) -> ModuleType:
        with chdir(self.outside):  # it must not find the game's files
            return builtins.__import__(name, fromlist=fromlist)
