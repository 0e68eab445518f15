"""An exception as plain data, and an exception made again from that."""

import builtins
import dis
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder.plain import PLAIN
from retro_gamer._support.errors import PACKAGES, place_of

LONGEST_TEXT = 2000


def function_that_raised(error: BaseException) -> str:
    if hasattr(error, "raised_in"):
        return str(error.raised_in)
    frames = list(traceback.walk_tb(error.__traceback__))
    return frames[-1][0].f_code.co_name if frames else ""


def is_deliberate(error: BaseException) -> bool:
    """Whether it comes from a `raise` or an `assert` in the user's own code, as a blank answer's does."""
    if hasattr(error, "is_deliberate"):
        return bool(error.is_deliberate)
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return False
    code = last.tb_frame.f_code
    is_a_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    is_installed = code.co_filename.startswith(PACKAGES)
    return is_a_raise and not is_installed and place_of(error).startswith(f"in {code.co_name}, line {last.tb_lineno}")


def record_error(error: BaseException) -> dict[str, Any]:
    return {
        "types": [[kind.__module__, kind.__name__] for kind in type(error).__mro__],
        "args": PLAIN.encode(error.args),
        "text": str(error)[:LONGEST_TEXT],
        "place": place_of(error),
        "function": function_that_raised(error),
        "is deliberate": is_deliberate(error),
    }


def built_in(module: str, name: str) -> Any:
    return vars(builtins).get(name) if module == "builtins" else None


def rebuild_error(record: dict[str, Any], find_type: Callable[[str, str], Any] = built_in) -> BaseException:
    """It reads as the first did, and has the nearest of its types that `find_type` knows."""
    known = [find_type(module, name) for module, name in record["types"]]
    usable = [kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception | SystemExit)]
    kind = usable[0] if usable and not issubclass(usable[0], BaseExceptionGroup) else Exception
    name = str(record["types"][0][1])
    text = str(record["text"])
    error: Any = _instance(kind, record)
    if kind.__name__ != name or _text_of(error) != text:
        error = _instance(type(name, (kind,), {"__str__": lambda self: text}), record)
    error.place = str(record["place"])
    error.raised_in = str(record["function"])
    error.is_deliberate = bool(record.get("is deliberate"))
    return error


def _instance(kind: type[BaseException], record: dict[str, Any]) -> BaseException:
    error = kind.__new__(kind)
    error.args = tuple(PLAIN.decode(record["args"]))
    return error


def _text_of(error: BaseException) -> str | None:
    with suppress(Exception):  # its __init__ was never run
        return str(error)
    return None
