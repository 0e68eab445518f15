"""What a marker goes through, one thing after another: the answers to a question, or the flags."""

from abc import ABC, abstractmethod
from typing import Any

from retro_course.marks.by_hand.work import Work
from retro_gamer._support.errors import RetroGamerError

Request = dict[str, Any]  # from the screen
Shown = dict[str, Any]  # to it


class Pile(ABC):
    """It holds the gradebook as it was read for one request."""

    name: str
    title: str

    @abstractmethod
    def waiting(self) -> set[str]:
        """The ids of what is still to do."""

    @abstractmethod
    def order(self) -> list[str]:
        """Every id, done or not."""

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def student(self, at: str) -> str: ...

    @abstractmethod
    def state(self, at: str, work: Work) -> Shown:
        """What a key can change. Its "seen" must come back with any request to change that."""

    @abstractmethod
    def exhibits(self, at: str, work: Work) -> Shown:
        """What there is to read."""

    @abstractmethod
    def act(self, request: Request, work: Work) -> str:
        """Returns what to tell the marker."""


def changed_meanwhile(what: str) -> RetroGamerError:
    return RetroGamerError(
        "That was not saved.",
        f"{what} changed while you had it open.",
        "It is shown as it is now. Look, and try again.",
    )
