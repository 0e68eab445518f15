"""Import the function that a "module:attr" reference names, and name a function that way."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from retro_gamer._support.errors import RetroGamerError, describe, did_you_mean
from retro_gamer.environments.faults import explain
from retro_gamer.environments.loading.modules import Modules, is_package


@contextmanager
def importable(*folders: Path) -> Iterator[None]:
    """First while we import, and last from then on: a game's queue.py must not be what torch finds."""
    added = [str(folder) for folder in folders]
    sys.path[:0] = added
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for folder in added:
            sys.path.remove(folder)
            if folder not in sys.path:
                sys.path.append(folder)


def load_function(
    reference: str, role: str, folder: Path | None = None, modules: Modules | None = None
) -> Callable[..., Any]:
    """Import "module:attr" from the game's own folder, the working directory or Python.

    With `modules`, the game's files come from that copy of them.
    """
    module_name, colon, attribute = (part.strip() for part in reference.partition(":"))
    heading = f"Cannot load the {role} {reference!r}."
    if not (module_name and colon and attribute) or module_name.endswith(".py") or module_name.startswith("."):
        raise RetroGamerError(
            heading,
            "It must have the form \"module:attr\": a module's name without .py, a colon, then a function's name.",
            'For the function observe in features.py, write "features:observe".',
        )
    top = module_name.partition(".")[0]
    try:
        if modules and modules.files.root_of(module_name):
            found: Any = modules.get(module_name)
        else:
            own = [] if folder is None or modules or top in sys.modules else [folder]
            own = [each.parent if top == each.name and is_package(each) else each for each in own]
            with importable(*own, modules.outside if modules else Path.cwd()):
                found = importlib.import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            nearby = [path.stem for path in (folder or Path.cwd()).glob("*.py")]
            raise RetroGamerError(
                heading,
                f"There is no module called {module_name!r} in the game's folder, the working directory or Python.",
                f"{did_you_mean(module_name, nearby)}Correct the part before the colon.",
            ) from error
        fault, fix = explain(error, f"Fix {module_name} first.")
        raise RetroGamerError(heading, f"Importing it failed. {fault}", fix) from error
    for part in attribute.split("."):
        if not hasattr(found, part):
            raise RetroGamerError(
                heading,
                f"{module_name} has nothing called {attribute!r}.",
                f"{did_you_mean(part, dir(found))}Define it there, or correct the part after the colon.",
            )
        found = getattr(found, part)
    if not callable(found):
        raise RetroGamerError(heading, f"{attribute} is a {type(found).__name__}.", "Name a function.")
    return found


class GameFunction:
    """An observation or a reward function, given as itself or as "module:attr", with its errors explained."""

    def __init__(self, function: str | Callable[[Any], Any], role: str, folder: Path | None) -> None:
        self.given = function
        self.role = role
        self.folder = folder
        self.function = None if isinstance(function, str) else function

    def __reduce__(self) -> tuple[Any, ...]:
        return GameFunction, (self.given, self.role, self.folder)

    def find(self, game: Any) -> Callable[[Any], Any]:
        """A game with its own copy of its modules needs the function from that copy, which knows its classes."""
        if self.function:
            return self.function
        if (modules := getattr(game, "_modules", None)) is None:
            self.function = load_function(str(self.given), self.role, self.folder)
            return self.function
        if self.given not in modules.functions:
            modules.functions[self.given] = load_function(str(self.given), self.role, self.folder, modules)
        return modules.functions[self.given]

    def __call__(self, game: Any) -> Any:
        try:
            return (self.function or self.find(game))(game)
        except RetroGamerError:
            raise
        except Exception as error:
            raise RetroGamerError(
                f"The {self.role} crashed on turn {game.turn_number}.",
                describe(error),
                "It is called with the game before the first turn and after every turn, the last one included.",
            ) from error


def name_of(function: str | Callable[..., Any]) -> str:
    """A function's "module:attr". It may not be importable: a lambda's is not."""
    if isinstance(function, str) or hasattr(function, "reference"):
        return getattr(function, "reference", str(function))
    return f"{getattr(function, '__module__', '?')}:{getattr(function, '__qualname__', '<unnamed>')}"
