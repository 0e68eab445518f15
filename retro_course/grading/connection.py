"""What a judge and its worker have in common: they take turns to send one line of JSON.

Plain data is copied. Any other object stays where it is, and the other end gets a stand-in for it. While one end
waits for its reply, it answers the other's requests, so a student's function can call an instructor's.
"""

import json
import sys
from collections.abc import Callable
from typing import IO, Any

from autograder.plain import Codec, is_tensor
from autograder.raised import rebuild_error, record_error
from retro_course.grading.limits import MESSAGE_BYTES
from retro_course.grading.shared_arguments import SharedArguments
from retro_course.grading.stand_ins import OPERATIONS, StandIn
from retro_gamer._support.time_limit import uninterrupted

Message = dict[str, Any]


class Connection(Codec):
    stand_in_types: tuple[type[StandIn], type[StandIn]]  # for an object that cannot be called, and one that can

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader = reader
        self.writer = writer
        self.shared = SharedArguments(self)
        self.lent: dict[int, Any] = {}
        self.lent_numbers: dict[int, int] = {}  # by id()
        self.stand_ins: dict[int, StandIn] = {}

    def request(self, action: str, **content: Any) -> Message:
        with uninterrupted():
            self.send({"action": action, **content})
            while "action" in (message := self.receive()):
                self.send(self.serve(message))
        return message

    def send(self, message: Message) -> None:
        message.setdefault("changes", self.shared.changes())
        self.writer.write(json.dumps(message).encode() + b"\n")
        self.writer.flush()

    def receive(self) -> Message:
        message = json.loads(self.read_line())
        self.shared.apply(message["changes"])
        return message

    def read_line(self) -> bytes:
        line = self.reader.readline(MESSAGE_BYTES)
        if not line:
            raise EOFError
        return line

    def operate(self, operation: str, target: StandIn, /, *arguments: Any, **keywords: Any) -> Any:
        """Do one of OPERATIONS to the object that `target` stands in for."""
        with uninterrupted():
            operands = self.encode_operands([target, *arguments, *keywords.values()])
            reply = self.request("operate", operation=operation, keywords=list(keywords), **operands)
        return self.result_of(reply, may_end_iteration=operation == "__next__")

    def encode_operands(self, operands: list[Any]) -> Message:
        return {"operands": self.encode(operands)}

    def result_of(self, reply: Message, may_end_iteration: bool = False) -> Any:
        if "error" not in reply:
            return self.decode(reply["value"])
        error = rebuild_error(reply["error"], self.find_error_type)
        if "original" in reply:
            original = self.decode(reply["original"])
            if type(original) in self.stand_in_types:
                vars(error).clear()  # where it was raised will be told by this end's traceback
                vars(error)["original"] = original
            elif isinstance(original, BaseException):  # one of ours has come back
                vars(original).update(vars(error))
                error = original
        if isinstance(error, StopIteration) and not may_end_iteration:  # it would quietly end a test's own loop
            raise RuntimeError("it raised StopIteration")
        raise error

    def find_error_type(self, module: str, name: str) -> Any:
        return getattr(sys.modules.get(module), name, None)

    def serve(self, request: Message) -> Message:
        operands = self.decode(request["operands"])
        positions = len(operands) - len(request["keywords"])
        keywords = dict(zip(request["keywords"], operands[positions:], strict=True))
        return self.perform(request["operation"], operands[:positions], keywords)

    def perform(self, operation: str, arguments: list[Any], keywords: dict[str, Any]) -> Message:
        return self.reply_with(lambda: OPERATIONS[operation](*arguments, **keywords))

    def reply_with(self, function: Callable[[], Any]) -> Message:
        try:
            value = function()
        except (Exception, SystemExit) as error:
            return self.error_reply(error)
        number = self.shared.number_of(value)
        return {"value": self.encode(value) if number is None else {"shared": number}}

    def error_reply(self, error: BaseException) -> Message:
        return {"error": record_error(error)}

    def encode_other(self, value: Any, depth: int) -> Any:
        if type(value) in self.stand_in_types and value._connection is self:
            return {"yours": value._number}
        if is_tensor(value) and not value.requires_grad:
            try:
                return {"tensor": self.encode(value.numpy())}
            except (TypeError, RuntimeError):
                pass  # numpy has no such type
        return self.encode_object(value, depth)

    def encode_object(self, value: Any, depth: int) -> Any:
        raise NotImplementedError

    def lend(self, value: Any) -> Any:
        number = self.lent_numbers.setdefault(id(value), len(self.lent_numbers))
        self.lent[number] = value
        return {"mine": [number, callable(value), type(value).__module__, type(value).__name__]}

    def decode_mine(self, content: list[Any]) -> StandIn:
        number, is_callable, module, name = content
        if number not in self.stand_ins:
            plain, calls = self.stand_in_types
            kind = calls if is_callable else plain
            self.stand_ins[number] = kind(self, number, str(module), str(name))
        return self.stand_ins[number]

    def decode_yours(self, number: int) -> Any:
        return self.lent[number]

    def decode_shared(self, number: int) -> Any:
        return self.shared.values[number]

    def decode_tensor(self, content: Any) -> Any:
        import torch

        return torch.from_numpy(self.decode(content))
