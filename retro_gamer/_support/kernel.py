"""What a notebook's kernel can tell us."""

import os
from typing import Any

from IPython.core.getipython import get_ipython


def kernel_request() -> dict[str, Any]:
    """The message that the kernel is answering, such as one run of a cell. Empty outside a kernel."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent() if kernel else {}


def browser_attached() -> bool:
    """Programs that run a whole notebook unattended tell the kernel that nobody can answer input()."""
    request = kernel_request().get("content", {})
    return "NBGRADER_EXECUTION" not in os.environ and bool(request.get("allow_stdin"))
