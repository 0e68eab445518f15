"""A game that is over keeps its files open until Python collects it, and macOS lets a process have only 256."""

import gc
import os

LIST_OF_OPEN_FILES = "/dev/fd"  # Windows has none, and allows thousands
FILES_BETWEEN_COLLECTIONS = 100


class OpenFiles:
    """A collection takes as long as making many games, so there is one only when open files have piled up."""

    def __init__(self) -> None:
        self.in_use = 0

    def close_those_of_old_games(self) -> None:
        if _count() > self.in_use + FILES_BETWEEN_COLLECTIONS:
            gc.collect()
            self.in_use = _count()


def _count() -> int:
    return len(os.listdir(LIST_OF_OPEN_FILES)) if os.path.isdir(LIST_OF_OPEN_FILES) else 0
