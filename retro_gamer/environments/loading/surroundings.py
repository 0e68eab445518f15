"""What a game's code meets in place of a terminal, a person and a disk."""

import builtins
import importlib
import io
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from retro.game import Game

from retro_gamer._support.guard import Discard
from retro_gamer.environments.loading.disk import Disk
from retro_gamer.environments.loading.file_functions import FILE_FUNCTIONS

Function = Callable[..., Any]
_CURRENT: ContextVar["Surroundings | None"] = ContextVar("surroundings", default=None)
_ENTERED: list["Surroundings"] = []


class Stop(SystemExit):
    """Ends the game's program early. An `except Exception` in the game does not catch it."""


class Surroundings:
    """Inside `run`, nothing is printed or waited for, `answers` reply to input(), and play() hands the game over.

    Each game has a Disk of its own, so training never touches its logs or its high scores.
    """

    def __init__(self, folder: Path, answers: Sequence[str], modules: dict[str, ModuleType]) -> None:
        self.disk = Disk(folder)
        self.answers = iter(answers)
        self.game: Game = None
        self.unanswered: str | None = None
        self.modules = modules

    def run(self, function: Callable[[], Any]) -> Any:
        """The game has a context of its own. So whatever interrupts it, our files are never taken for the game's."""
        return function() if current() is self else copy_context().run(self._run, function)

    def _run(self, function: Callable[[], Any]) -> Any:
        _CURRENT.set(self)
        self.before = [(names, name, names[name]) for names, name, _ in _IN_MODULES]
        self.methods_before = Game.play, logging.Logger.addHandler
        self.hidden: dict[str, ModuleType | None] = {}
        try:
            _ENTERED.append(self)
            _put(_IN_MODULES, _PLAY, _ADD_HANDLER)
            for name, module in self.modules.items():
                self.show(name, module)
            result = function()
            self.leave()  # here too, since Ctrl-C may come while it is leaving
        finally:
            self.leave()
        return result

    def leave(self) -> None:
        if self not in _ENTERED:
            return
        _put(self.before, *self.methods_before)
        for name, module in self.hidden.items():
            if module is None:
                sys.modules.pop(name, None)
            else:
                sys.modules[name] = module
        _ENTERED.remove(self)

    def show(self, name: str, module: ModuleType) -> None:
        """Put one of the game's modules in Python's table for now, since pickle finds classes there."""
        self.hidden.setdefault(name, sys.modules.get(name))
        sys.modules[name] = module

    def play(self, real: Function, game: Game, *arguments: Any, **options: Any) -> None:
        self.game = self.game or game
        raise Stop

    def input(self, real: Function, prompt: object = "") -> str:
        if (answer := next(self.answers, None)) is None:
            self.unanswered = str(prompt) if self.unanswered is None else self.unanswered
            raise Stop
        return answer

    def seed(self, real: Function, a: Any = None, version: int = 2) -> None:
        """A bare random.seed() would undo ours."""
        if a is not None:
            real(a, version)

    def skip(self, real: Function, *arguments: Any, **options: Any) -> int:
        return 0

    def never_call(self, real: Function, function: Function, *arguments: Any, **options: Any) -> Function:
        return function


def _put(in_modules: list[tuple[dict[str, Any], str, Any]], play: Function, add_handler: Function) -> None:
    for names, name, value in in_modules:
        names[name] = value
    Game.play = play
    logging.Logger.addHandler = add_handler  # type: ignore[method-assign]


def current() -> Surroundings | None:
    """None outside a game's own code."""
    return _CURRENT.get()


def leave_abandoned() -> None:
    """Put the real things back, after giving up on a thread that may never come out of its game."""
    for surroundings in reversed(_ENTERED.copy()):
        surroundings.leave()


def outside_the_game(function: Function, /, *arguments: Any, **options: Any) -> Any:
    """Call a function so that every stand-in is the real thing to it."""
    return Context().run(function, *arguments, **options)


def _stand_in(real: Function, method: Function) -> Function:
    """Code that keeps hold of it, or another thread, still gets the real thing."""

    @wraps(real)
    def function(*arguments: Any, **options: Any) -> Any:
        if surroundings := current():
            return method(surroundings, real, *arguments, **options)
        return real(*arguments, **options)

    return function


def _on_disk(file_function: Function) -> Function:
    def method(surroundings: Surroundings, real: Function, /, *arguments: Any, **options: Any) -> Any:
        if options.get("opener"):  # that opens the file, through os.open
            return real(*arguments, **options)
        return outside_the_game(file_function, surroundings.disk, real, *arguments, **options)

    return method


def _stand_ins(methods: dict[str, Function]) -> Iterator[tuple[dict[str, Any], str, Any]]:
    """Each with the names of its module. Those that this system lacks are left out."""
    for full_name, method in methods.items():
        module_name, _, name = full_name.rpartition(".")
        with suppress(ImportError, KeyError):
            names = vars(importlib.import_module(module_name))
            yield names, name, _stand_in(names[name], method)


_METHODS: dict[str, Function] = {
    "random.seed": Surroundings.seed,
    "time.sleep": Surroundings.skip,
    "os.system": Surroundings.skip,  # nearly always "clear"
    "logging.basicConfig": Surroundings.skip,
    "atexit.register": Surroundings.never_call,
    **{name: _on_disk(function) for name, function in FILE_FUNCTIONS.items()},
}
# These go in and out at every turn. A module's dict is several times quicker to change than its attributes are.
_IN_MODULES: list[tuple[dict[str, Any], str, Any]] = [
    *_stand_ins(_METHODS),
    (vars(sys), "argv", ["game"]),
    (vars(sys), "stdin", io.StringIO()),
    (vars(sys), "stdout", Discard()),
    (vars(sys), "__stdout__", Discard()),  # so that a blessed Terminal of its own neither draws nor waits for a key
    (vars(sys), "stderr", Discard()),
]
_PLAY = _stand_in(Game.play, Surroundings.play)
_ADD_HANDLER = _stand_in(logging.Logger.addHandler, Surroundings.skip)  # or each game would leave one behind
BUILT_INS: dict[str, Any] = {
    "open": _stand_in(builtins.open, _METHODS["builtins.open"]),
    "input": _stand_in(input, Surroundings.input),
    "exit": sys.exit,  # Jupyter has taken these two away
    "quit": sys.exit,
}
