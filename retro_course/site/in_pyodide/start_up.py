"""What each of the site's kernels does before a student's first cell."""

import inspect
import sys
import time
from types import ModuleType, TracebackType
from typing import Any

from IPython.core.getipython import get_ipython
from tqdm import tqdm

NOT_IN_A_BROWSER = {"torch", "filelock", "matplotlib", "PIL", "pygame", "safetensors", "scipy"}
MESSAGE = """This needs {module}, which this site does not have.

Here, Python runs inside your browser, with only what the lessons with tables need.

Download this notebook, with File ▸ Download, and run it on your own computer, on Binder, or on your school's
JupyterHub. This site's welcome page says how."""


def prepare() -> None:
    _let_gymnasium_import()
    _sleep_as_a_laptop_does()
    _look_beside_the_notebook_last()
    tqdm.monitor_interval = 0  # or it warns that it cannot start a thread
    shell: Any = get_ipython()
    shell.Completer.use_jedi = False  # it is 5 MB, and Tab works without it
    shell.set_custom_exc((ModuleNotFoundError,), _say_where_to_run)


def _let_gymnasium_import() -> None:
    """It imports this, which Pyodide refuses, for the environments that run in other processes."""
    sys.modules["multiprocessing.synchronize"] = ModuleType("multiprocessing.synchronize")


def _sleep_as_a_laptop_does() -> None:
    """Pyodide's sleep runs other work meanwhile. A time limit would stop that work, and the sleeper never wake."""
    time.sleep = inspect.unwrap(time.sleep)


def _look_beside_the_notebook_last() -> None:
    """Each look there is a slow trip to the browser's storage, and every import would begin with one."""
    sys.path[:] = [*filter(None, sys.path), ""]


def _say_where_to_run(shell: Any, kind: type, error: Any, traceback: TracebackType, tb_offset: Any = None) -> None:
    module = str(error.name).partition(".")[0]
    if module in NOT_IN_A_BROWSER:
        error._render_traceback_ = MESSAGE.format(module=module).splitlines
    shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)
