"""The judge's end of a connection. It trusts nothing that it reads, and lends only what is safe to call."""

import base64
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from types import FunctionType, MethodType
from typing import IO, Any

import numpy as np

from autograder import Exercise
from autograder.raised import built_in
from retro_course.grading.connection import Connection, Message
from retro_course.grading.limits import REPLY_BYTES
from retro_course.grading.shared_arguments import can_change
from retro_course.grading.stand_ins import Calls, StandIn, is_askable

Lookup = Callable[[str], dict[str, Any] | None]  # a module's name -> its globals, if the instructor wrote it


class WorkerLost(BaseException):
    """It died, was killed, or sent something that is not a reply."""


class StaleStandIn(BaseException):
    """The object that it stood for was in a worker that has since been lost."""


class NamedTuple(tuple[Any, ...]):
    """A student's namedtuple, with its fields."""


class JudgesEnd(Connection):
    stand_in_types = (StandIn, Calls)

    def __init__(self, reader: IO[bytes], writer: IO[bytes], instructors: Lookup) -> None:
        super().__init__(reader, writer)
        self.instructors = instructors
        self.is_lost = False
        self.bytes_read = 0
        self.is_inexact = False  # something has crossed that a copy or a stand-in may not do justice to
        self.with_requests: Callable[[], Message] = dict  # what every request also says
        self.on_reply: Callable[[Message], None] = lambda reply: None
        self._random_state: Any = None

    def request(self, action: str, **content: Any) -> Message:
        if self.is_lost:
            raise StaleStandIn
        try:
            reply = super().request(action, **content, **self.with_requests(), random=self._random_state_if_new())
        except Exception as error:
            self.is_lost = True
            raise WorkerLost from error
        self.is_inexact |= bool(reply.get("inexact"))
        self.on_reply(reply)
        return reply

    def _random_state_if_new(self) -> Any:
        """A test that seeds `random` or numpy means to seed the student's code."""
        if self._generators() == self._random_state:
            return None
        state = self.encode([random.getstate(), np.random.get_state()])
        random.random()  # so that the same seed again is noticed
        np.random.random()
        self._random_state = self._generators()
        return state

    @staticmethod
    def _generators() -> Any:
        numpy_state: Any = np.random.get_state()
        return random.getstate(), numpy_state[1].tobytes(), numpy_state[2]

    def read_line(self) -> bytes:
        line = super().read_line()
        self.bytes_read += len(line)
        if self.bytes_read > REPLY_BYTES:
            raise ValueError("the worker has sent too much")
        return line

    def encode_operands(self, operands: list[Any]) -> Message:
        self.shared.forget_oldest()
        changes = self.shared.changes()
        encoded = []
        new = []
        for operand in operands:
            if not can_change(operand):
                encoded.append(self.encode(operand))
                continue
            if self.shared.number_of(operand) is None:
                self.shared.add(operand)
                new.append(self.shared.as_last_seen[self.shared.count])
            encoded.append({"shared": self.shared.number_of(operand)})
        return {"operands": encoded, "to_share": new, "changes": changes}

    def is_instructors(self, value: Any) -> bool:
        owner = value if isinstance(value, FunctionType | MethodType | type) else type(value)
        return self.instructors(str(owner.__module__)) is not None

    def encode_object(self, value: Any, depth: int) -> Any:
        """The instructor's own objects are lent. A library's could reach anything, so the worker gets a copy."""
        if isinstance(value, StandIn):
            raise StaleStandIn
        self.is_inexact = True
        if isinstance(value, Exercise):
            return {"opaque": [type(value).__name__, "an exercise", False]}
        if self.is_instructors(value) or isinstance(value, Iterator):
            return self.lend(value)
        try:
            return {"pickled": base64.b64encode(pickle.dumps(value)).decode()}
        except Exception:
            return {"opaque": [type(value).__name__, f"a {type(value).__name__}", False]}

    def decode_named(self, content: list[Any]) -> NamedTuple:
        fields, values = self.decode(content)
        row = NamedTuple(values)
        vars(row).update({field: value for field, value in zip(fields, row, strict=True) if is_askable(field)})
        return row

    def perform(self, operation: str, arguments: list[Any], keywords: dict[str, Any]) -> Message:
        target = arguments[0]
        if id(target) not in self.lent_numbers or isinstance(target, BaseException):
            raise ValueError("only a lent object can be asked")
        if operation in ("getattr", "__setattr__") and not self._is_public(target, arguments[1], operation):
            return self.error_reply(
                AttributeError(f"{type(target).__name__!r} object has no attribute {arguments[1]!r}")
            )
        return super().perform(operation, arguments, keywords)

    def _is_public(self, target: Any, name: str, operation: str) -> bool:
        if isinstance(target, FunctionType | MethodType | type) and operation == "__setattr__":
            return False
        return self.is_instructors(target) and (not name.startswith("_") or name == "__name__")

    def error_reply(self, error: BaseException) -> Message:
        reply = super().error_reply(error)
        reply["error"]["place"] = ""  # it could be a line of a hidden test
        return reply | {"original": self.lend(error)}

    def find_error_type(self, module: str, name: str) -> Any:
        instructors = self.instructors(module)
        if instructors is not None:
            return instructors.get(name)
        return built_in(module, name)


def lesson_modules(namespace: dict[str, Any], folder: str) -> Lookup:
    """The instructor wrote the notebook, the files in the lesson's folder, and the checks."""

    def globals_of(name: str) -> dict[str, Any] | None:
        if name == "__main__":
            return namespace
        module = vars(sys.modules[name]) if name in sys.modules else {}
        is_instructors = name.startswith("autograder.checks.") or str(module.get("__file__")).startswith(folder)
        return module if is_instructors else None

    return globals_of
