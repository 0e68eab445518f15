"""Temporary folders, each lent to one game for as long as that game exists."""

import gc
import os
import shutil
import tempfile
import weakref
from collections import defaultdict
from contextlib import suppress
from functools import cache

FOLDERS_BETWEEN_COLLECTIONS = 128
_ALL = list[str]()
_FREE = defaultdict[int, list[str]](list)  # by process, so that a forked one never lends its parent's


def lend_folder(borrower: object) -> str:
    """An empty folder. It is emptied when it is next lent, since a game may write to it even as it is collected."""
    free = _FREE[os.getpid()]
    if _ALL and not free and len(_ALL) % FOLDERS_BETWEEN_COLLECTIONS == 0:
        gc.collect()  # games that are over may have left files open, and a process may have only so many
    if free:
        folder = free.pop()
        _empty(folder)
    else:
        folder = os.path.join(_root().name, f"{os.getpid()}-{len(_ALL)}")
        _ALL.append(folder)
        os.makedirs(folder)
    weakref.finalize(borrower, free.append, folder)
    return folder


def _empty(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path, ignore_errors=True)
        else:
            with suppress(PermissionError):  # Windows, if it is still open
                os.remove(entry.path)


@cache
def _root() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="retro-gamer-", ignore_cleanup_errors=True)
