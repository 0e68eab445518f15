"""Run many jobs through joblib: on this machine's cores, or on a Dask cluster. A browser runs them in turn."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from retro_gamer._support import cgroups
from retro_gamer._support.browser import IN_A_BROWSER
from retro_gamer._support.errors import RetroGamerError

T = TypeVar("T")
RUN_JOB = Path(__file__).with_name("run_job.py")


def workers_that_fit(megabytes_each: int) -> int:
    """As many as there are cores, unless memory runs out first. Both count a container's or a hub's limits."""
    if IN_A_BROWSER:
        return 1
    import joblib
    import psutil

    cores = min(joblib.cpu_count(), cgroups.cores_allowed())
    used_by_us = psutil.Process().memory_info().rss
    free_bytes = min(psutil.virtual_memory().available, cgroups.bytes_left(used_by_us))
    fit_in_memory = free_bytes / (megabytes_each * 2**20)
    return max(1, int(min(cores, fit_in_memory)))


def run_all(
    function: Callable[[Any], T], jobs: Iterable[Any], workers: int, scheduler: str | None = None, threads: bool = False
) -> Iterator[T]:
    """Yield results as they finish. `jobs` is read only a little ahead, so it can be a generator of big things.

    `threads` says that jobs may share a process.
    """
    if IN_A_BROWSER:
        yield from map(function, jobs)
        return
    import joblib

    if scheduler and not threads:
        function = partial(_in_own_process, function)
    with ExitStack() as stack:
        stack.enter_context(_safe_path())
        if scheduler:
            stack.enter_context(_connect(scheduler))
        stack.enter_context(joblib.parallel_config("dask" if scheduler else "threading" if threads else "loky"))
        parallel = joblib.Parallel(-1 if scheduler else workers, return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(function)(job) for job in jobs)


@contextmanager
def _safe_path() -> Iterator[None]:
    """Otherwise a worker's Python starts by finding a game's numbers.py in the working directory."""
    was_set = "PYTHONSAFEPATH" in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop("PYTHONSAFEPATH", None)


def _in_own_process(function: Callable[[Any], T], job: Any) -> T:
    """A Dask worker's threads, its own timers among them, all draw from one `random`, which would spoil a seed.

    A worker is a daemon, so multiprocessing refuses to start a child from it.
    """
    import cloudpickle  # comes with Dask

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job")
        path.write_bytes(pickle.dumps(sys.path) + cloudpickle.dumps(partial(function, job)))
        if subprocess.run([sys.executable, "-P", RUN_JOB, path]).returncode:
            raise BrokenExecutor
        return pickle.loads(path.read_bytes())


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client

        return Client(scheduler, timeout=10)
    except ImportError as error:
        raise RetroGamerError(
            "Dask is not installed.",
            "A scheduler needs it, here and on every worker.",
            'Run pip install "dask[distributed]".',
        ) from error
    except (OSError, ValueError) as error:
        raise RetroGamerError(
            f"Cannot reach the Dask scheduler at {scheduler}.",
            f"{error}.",
            "Start one with `dask scheduler` and `dask worker ADDRESS`, and give its address, such as tcp://127.0.0.1:8786.",
        ) from error
