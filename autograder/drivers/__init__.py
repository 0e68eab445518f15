"""The half of each check that the sandbox may see. A driver holds no rule and no expected value.

It takes the answer and a case's arguments, builds whatever is alive, and returns or yields what the answer did.
"""

from collections.abc import Callable
from typing import Any

from autograder.plain import is_tensor
from retro_gamer._support.time_limit import answered


def call_once(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    result = function(*arguments.values())
    return result.tolist() if is_tensor(result) else result


def call_many_times(function: Callable[..., Any], arguments: dict[str, Any], times: int) -> list[Any]:
    results = []
    for _ in range(times):
        results.append(call_once(function, arguments))
        answered()
    return results
