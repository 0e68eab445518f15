"""The process that runs one student's cells, and then only answers the judge's calls.

Nothing here is trusted: the student's code can change all of it. That gains nothing, because it holds no rule.
"""

import base64
import builtins
import math
import os
import pickle
import pkgutil
import random
import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import numpy as np

import autograder
from autograder import checking, driving
from autograder.plain import as_built_in, is_tensor
from retro_course.grading import limits
from retro_course.grading.connection import Connection, Message
from retro_course.grading.output import Output
from retro_course.grading.shell import Shell, start_shell
from retro_course.grading.stand_ins import OPERATIONS, Trusted, TrustedCalls
from retro_course.grading.testing import run_test
from retro_gamer._support.time_limit import OutOfTime, TimeLimit


class Worker(Connection):
    stand_in_types = (Trusted, TrustedCalls)

    def __init__(self, reader: IO[bytes], writer: IO[bytes], shell: Shell) -> None:
        super().__init__(reader, writer)
        self.shell = shell
        self.pid = os.getpid()
        self.limit = TimeLimit(limits.CELL_SECONDS, limits.CELL_SECONDS, math.inf)
        self.limit_number = -1
        self.is_serving = False
        self.is_inexact = False

    def serve_forever(self) -> None:
        self.send({"ready": True})
        with suppress(EOFError):
            while True:
                self.send(self.serve(self.receive()))

    def send(self, message: Message) -> None:
        if os.getpid() != self.pid:  # a cell called os.fork(), and this is the copy
            os._exit(0)
        super().send(message)

    def serve(self, request: Message) -> Message:
        if request["random"]:
            python_state, numpy_state = self.decode(request["random"])
            random.setstate(python_state)
            np.random.set_state(numpy_state)
        serve_action = getattr(self, f"serve_{request['action']}")
        if self.is_serving:  # an instructor's function has called back
            return serve_action(request)
        number, per_call, total = request["limit"]
        if number != self.limit_number:
            self.limit_number = number
            self.limit = TimeLimit(per_call, total, math.inf)  # the judge sees to waiting
        output = Output()
        self.is_serving = True
        self.is_inexact = False
        with ExitStack() as stack:
            stack.enter_context(redirect_stdout(output))
            stack.enter_context(redirect_stderr(output))
            if request["in_check"]:
                stack.enter_context(driving.quietly())
            try:
                reply = serve_action(request)
            except OutOfTime as stop:
                reply = {"stopped": stop.reason}
        self.is_serving = False
        return reply | {"text": output.getvalue(), "pictures": output.pictures, "inexact": self.is_inexact}

    def serve_files(self, request: Message) -> Message:
        for name, content in request["files"].items():
            with suppress(OSError):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(base64.b64decode(content))
        if not request["with_checks"]:
            _switch_checks_off()
        return {}

    def serve_cell(self, request: Message) -> Message:
        return self.limit.run(lambda: self.shell.run_and_describe(request["source"]))

    def serve_test(self, request: Message) -> Message:
        source = self.shell.transform_cell(request["source"])
        return {"ran": asdict(self.limit.run(lambda: run_test(source, self.shell.user_ns)))}

    def serve_name(self, request: Message) -> Message:
        if request["name"] not in self.shell.user_ns:
            return {}
        return self.reply_with(lambda: self.shell.user_ns[request["name"]])

    def serve_drive(self, request: Message) -> Message:
        driver = pkgutil.resolve_name(request["driver"])
        answer, arguments, options = self.decode(request["given"])
        return {
            "record": self.limit.run(lambda: driving.drive(driver, answer, arguments, options, request["shortcuts"]))
        }

    def serve_operate(self, request: Message) -> Message:
        return super().serve(request)

    def receive(self) -> Message:
        message = super().receive()
        if "to_share" in message:
            self.shared.forget_oldest()
            for content in message["to_share"]:
                self.shared.add(self.decode(content))
        return message

    def perform(self, operation: str, arguments: list[Any], keywords: dict[str, Any]) -> Message:
        return self.reply_with(lambda: self._timed(lambda: OPERATIONS[operation](*arguments, **keywords)))

    def _timed(self, function: Callable[[], Any]) -> Any:
        return function() if self.limit.is_charged else self.limit.run(function)

    def error_reply(self, error: BaseException) -> Message:
        reply = super().error_reply(error)
        if "original" in vars(error):
            reply["original"] = self.encode(vars(error)["original"])
        return reply

    def encode_object(self, value: Any, depth: int) -> Any:
        if callable(value):
            return self.lend(value)
        self.is_inexact = True
        if is_tensor(value) and value.requires_grad:
            return self.encode(value.detach(), depth)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return {"named": self.encode([list(value._fields), list(value)], depth)}
        has_own_methods = type(value).__module__ == "__main__" and isinstance(value, list | dict | set | tuple)
        built_in = None if has_own_methods else as_built_in(value)
        return self.lend(value) if built_in is None else self.encode(built_in, depth)

    def decode_pickled(self, content: str) -> Any:
        return pickle.loads(base64.b64decode(content))


def _switch_checks_off() -> None:
    """A student's own `check` and `require` cells do nothing here."""
    nothing: dict[str, Any] = {
        "check": lambda *arguments, **keywords: None,
        "require": lambda **answers: None,
        "diagnose": lambda exercise, *arguments, **keywords: autograder.Report(str(exercise), True),
    }
    vars(autograder).update(nothing)
    vars(checking).update(nothing)
    modules: dict[str, Any] = sys.modules
    modules["autograder.checks"] = None  # where there is no sandbox to hide it


def _set_limits() -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits, and macOS refuses some
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limits.DISK_BYTES, limits.DISK_BYTES))
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))


def work(shell: Shell) -> None:
    """Serve the judge at the other end of standard input and output, which the student's code does not get."""
    reader = os.fdopen(os.dup(0), "rb")
    writer = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    Path("work").mkdir()
    os.chdir("work")
    sys.path.insert(0, os.getcwd())
    _set_limits()
    vars(builtins)["exit"] = vars(builtins)["quit"] = sys.exit
    Worker(reader, writer, shell).serve_forever()


def main() -> None:
    work(start_shell())
