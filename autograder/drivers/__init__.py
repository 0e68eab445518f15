"""The half of each check that the sandbox may see. A driver holds no rule and no expected value.

It takes the answer and a case's arguments, builds whatever is alive, and returns or yields what the answer did.
"""

from collections.abc import Callable
from typing import Any


def call_once(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    return function(*arguments.values())
