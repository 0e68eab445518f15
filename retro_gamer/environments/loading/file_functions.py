"""Python's functions on files, made to work on a game's Disk.

Each takes the disk, the real function, and the arguments that the game gave. pathlib, shutil, glob and most libraries
are built on these.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

from retro_gamer.environments.loading.disk import Disk

Function = Callable[..., Any]
DATABASE_ENDINGS = (".db", ".dat", ".dir", ".bak", ".pag", "-journal", "-wal", "-shm")


def _on_paths(**uses: Callable[[Disk, Any], str]) -> Function:
    """For a function whose first parameters are paths. `uses` says, by each one's name, what is done with it."""

    def call(disk: Disk, real: Function, /, *arguments: Any, **options: Any) -> Any:
        rest = list(arguments)
        given = [rest.pop(0) if rest else options.pop(name, None) for name in uses]
        if not all(isinstance(path, str | bytes | os.PathLike) and os.fspath(path) for path in given):
            return real(*given, *rest, **options)  # a file's number, or a mistake
        paths = [use(disk, path) for use, path in zip(uses.values(), given, strict=True)]
        try:
            return real(*paths, *rest, **options)
        except OSError as error:
            if error.filename in paths:
                error.filename = os.fspath(given[paths.index(error.filename)])
            raise

    return call


def _to_database(disk: Disk, path: Any) -> str:
    """A database is several files, which C code opens."""
    for ending in DATABASE_ENDINGS:
        disk.to_change(os.fsdecode(path) + ending)
    return disk.to_change(path)


_read = _on_paths(path=Disk.to_read)
_change = _on_paths(path=Disk.to_change)
_create = _on_paths(path=Disk.to_create)
_database = _on_paths(path=_to_database)
_move = _on_paths(src=Disk.to_change, dst=Disk.to_change)
_copy = _on_paths(src=Disk.to_read, dst=Disk.to_change)


def _open(disk: Disk, real: Function, /, file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
    use = _change if set(mode) & set("wax+") else _read
    return use(disk, real, file, mode, *more, **options)


def _os_open(disk: Disk, real: Function, /, path: Any, flags: int, *more: Any, **options: Any) -> Any:
    writes = flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC)
    use = _change if writes and not os.path.isdir(disk.to_read(path)) else _read
    return use(disk, real, path, flags, *more, **options)


class _Entries(nullcontext[Any]):
    """What os.scandir returns."""

    def __init__(self, entries: Iterator[os.DirEntry[str]]) -> None:
        super().__init__(self)
        self.entries = entries

    def __iter__(self) -> Iterator[os.DirEntry[str]]:
        return self.entries

    def __next__(self) -> os.DirEntry[str]:
        return next(self.entries)

    def close(self) -> None:
        """Nothing is open."""


def _scandir(disk: Disk, real: Function, /, path: Any = ".") -> Any:
    return real(path) if isinstance(path, int) else _Entries(disk.entries(path))


def _listdir(disk: Disk, real: Function, /, path: Any = ".") -> list[str]:
    return [entry.name for entry in _scandir(disk, os.scandir, path)]


def _chdir(disk: Disk, real: Function, /, path: Any) -> None:
    _read(disk, os.stat, path)  # raises if it is not there
    disk.cwd = disk.absolute(path)


def _open_shelf(disk: Disk, real: Function, /, *arguments: Any, **options: Any) -> Any:
    path = arguments[0] if arguments else options.pop("filename", None) or options.pop("file")
    database = _database(disk, real, path, *arguments[1:], **options)
    return disk.cleanup.enter_context(database)  # one that is left open must be written out before its folder goes


def _connect(disk: Disk, real: Function, /, database: Any, *more: Any, **options: Any) -> Any:
    if database == ":memory:":
        return real(database, *more, **options)
    return _database(disk, real, database, *more, **options)


FILE_FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(["builtins.open", "io.open"], _open),
    **dict.fromkeys(["os.stat", "os.lstat", "os.access"], _read),
    **dict.fromkeys(["os.remove", "os.unlink", "os.rmdir", "os.truncate", "os.utime", "os.chmod"], _change),
    **dict.fromkeys(["os.rename", "os.replace", "os.link"], _move),
    **dict.fromkeys(["shutil.copystat", "_winapi.CopyFile2"], _copy),
    **dict.fromkeys(["ntpath.exists", "ntpath.isfile", "ntpath.isdir"] if os.name == "nt" else [], _read),
    **dict.fromkeys(["shelve.open", "dbm.open"], _open_shelf),
    "os.open": _os_open,
    "os.mkdir": _create,
    "os.scandir": _scandir,
    "os.listdir": _listdir,
    "os.chdir": _chdir,
    "os.getcwd": lambda disk, real: disk.cwd,
    "shutil.rmtree": _change,
    "sqlite3.connect": _connect,
    "tempfile.gettempdir": lambda disk, real: disk.temporary_folder(),
}
