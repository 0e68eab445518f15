"""Temporary folders, each lent to one game for as long as that game exists."""

import gc
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from functools import cache

FOLDERS_BETWEEN_COLLECTIONS = 128
_ALL = list[str]()
_FREE = list[str]()


def lend_folder(borrower: object) -> str:
    """An empty folder. It is emptied when it is next lent, since a game may write to it even as it is collected."""
    if _ALL and not _FREE and len(_ALL) % FOLDERS_BETWEEN_COLLECTIONS == 0:
        gc.collect()  # games that are over may have left files open, and a process may have only so many
    if _FREE:
        folder = _FREE.pop()
        _empty(folder)
    else:
        folder = os.path.join(_root().name, str(len(_ALL)))
        _ALL.append(folder)
        os.makedirs(folder)
    weakref.finalize(borrower, _FREE.append, folder)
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


def _start_afresh() -> None:
    """A forked process must not lend its parent's folders."""
    _root.cache_clear()
    _ALL.clear()
    _FREE.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
