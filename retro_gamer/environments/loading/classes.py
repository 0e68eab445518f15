"""Make `isinstance(agent, Star)` true for a Star that a notebook has imported from the game's files.

Each game has a private copy of its modules, and so of its classes. `isinstance` also believes an object's `__class__`,
so outside the game's own code, that gives the class that Python imported from the same file.
"""

import builtins
import os
import sys
from abc import ABCMeta
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from retro_gamer.environments.loading.surroundings import current


def _class_of(instance: object) -> type:
    own = type(instance)
    if current():
        return own
    imported = tuple(dict.fromkeys(twin for kind in own.__mro__ for twin in _imported_twins(kind)))
    return _one_class_for(own.__name__, imported) if imported else own


class GamesOwn:
    """A base of the classes in a private copy."""

    __slots__ = ()
    __class__ = property(_class_of, vars(object)["__class__"].__set__)


def build_class(body: Callable[[], None], name: str, /, *bases: Any, **keywords: Any) -> Any:
    """What a `class` statement calls. Enums, named tuples and the like take no other base, and are left alone."""
    is_plain = all(type(base) in (type, ABCMeta) for base in bases) and "metaclass" not in keywords
    if not is_plain:
        return builtins.__build_class__(body, name, *bases, **keywords)
    if not any(issubclass(base, GamesOwn) for base in bases):
        bases = (*(base for base in bases if base is not object), GamesOwn)
    made = builtins.__build_class__(body, name, *bases, **keywords)
    made._defined_in = body.__code__.co_filename
    return made


def _imported_twins(kind: type) -> Iterator[type]:
    file = vars(kind).get("_defined_in")
    for name in _import_names(file) if file else ():
        module = sys.modules.get(name)
        twin = getattr(module, kind.__name__, None)
        if isinstance(twin, type) and _is_same_file(getattr(module, "__file__", None), file):
            yield twin


@cache
def _import_names(file: str) -> list[str]:
    """For games/catch/star.py: star, catch.star and games.catch.star."""
    parts = [part for part in Path(file).with_suffix("").parts[1:] if part != "__init__"]
    return [".".join(parts[start:]) for start in range(len(parts))]


@cache
def _is_same_file(one: str | None, other: str) -> bool:
    return one is not None and os.path.realpath(one) == os.path.realpath(other)


@cache
def _one_class_for(name: str, classes: tuple[type, ...]) -> type:
    """A class that counts as all of them."""
    lowest = [kind for kind in classes if not any(kind in other.__mro__[1:] for other in classes)]
    if len(lowest) == 1 and lowest[0].__name__ == name:
        return lowest[0]
    return type(name, tuple(lowest), {})
