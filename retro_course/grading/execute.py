"""Run a repaired notebook in the sandbox. A cell that hangs or kills Python costs only itself."""

import base64
import json
import os
import secrets
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from retro_course.grading import limits, sandbox
from retro_course.grading.code import definitions
from retro_course.grading.repair import Piece, is_edited

LONGEST_REPLY = 2 * limits.MB
START_SECONDS = 60


@dataclass
class Ran:
    """What happened to one cell. A test has passed only if `passed` says so."""

    passed: bool = False
    credit: float | None = None
    error: str = ""
    line: int = 0
    text: str = ""
    pictures: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    exercise: str = ""  # these four come from a failed `check`
    mistake: str = ""
    says: str = ""
    hint: str = ""
    stopped: bool = False  # its Python had to be started again
    never_ran: bool = False


class Python:
    """One runner process."""

    def __init__(self, files: dict[str, bytes], student_names: set[str], hidden: list[str]) -> None:
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process: Any = subprocess.Popen(
            sandbox.runner_command(hidden),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.home.name,
            env=sandbox.environment(self.home.name if sandbox.why_no_sandbox() else "/tmp"),
            start_new_session=True,
        )
        encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
        if self.exchange({"files": encoded, "student_names": sorted(student_names)}, START_SECONDS).strip() != b"ready":
            self.kill()
            said = self.process.communicate()[1][:2000].decode(errors="replace")
            self.close()
            raise RuntimeError(f"Python did not start for grading: {said}")

    def exchange(self, request: dict[str, Any], seconds: float) -> bytes:
        timer = threading.Timer(seconds, self.kill)
        timer.daemon = True
        timer.start()
        try:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            return self.process.stdout.readline(LONGEST_REPLY)
        except OSError:
            return b""
        finally:
            timer.cancel()

    def run(self, role: str, code: str, seconds: float) -> Ran:
        ticket, start = secrets.token_hex(8), time.monotonic()
        line = self.exchange({"role": role, "code": code, "ticket": ticket}, seconds)
        with suppress(ValueError, TypeError, AttributeError, KeyError):
            reply = json.loads(line)
            kinds = {"credit": float, "pictures": list, "replaced": list, "line": int, "passed": bool}
            if reply.pop("ticket") == ticket and all(isinstance(v, kinds.get(k, str)) for k, v in reply.items()):
                reply.update({k: v.encode(errors="replace").decode() for k, v in reply.items() if isinstance(v, str)})
                return Ran(**reply)
        if time.monotonic() - start >= seconds:
            return Ran(
                stopped=True, error=f"It hung, and was stopped after {seconds:.0f} seconds. Look for an endless loop."
            )
        return Ran(
            stopped=True, error="Python died while running it: it crashed, was told to exit, or ran out of memory."
        )

    def kill(self) -> None:
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL) if hasattr(os, "killpg") else self.process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self.process:
            pass
        self.home.cleanup()


def _role(piece: Piece) -> str:
    if piece.cell is None or (piece.cell.role == "given" and is_edited(piece)):
        return "added"
    return piece.cell.role


def execute(pieces: list[Piece], files: dict[str, bytes], seconds: float, hidden: list[str]) -> dict[Piece, Ran]:
    """`seconds` is the limit for one cell."""
    names = {name for piece in pieces if piece.cell for name in piece.cell.names}
    todo = [piece for piece in pieces if piece.kind == "code" and _role(piece) != "skipped"]
    budget, spent_on_added = seconds * limits.CELLS_PER_SUBMISSION, 0.0
    deadline, python = time.monotonic() + budget, None
    history: list[tuple[str, str]] = []  # what a new Python must run to catch up
    results: dict[Piece, Ran] = {}

    def run(piece: Piece) -> Ran:
        nonlocal python, seconds, spent_on_added
        role, start = _role(piece), time.monotonic()
        if start > deadline or (role == "added" and spent_on_added > budget / 4 and not definitions(piece.source)):
            return Ran(never_ran=True, error="It was not run: the notebook had used up its time.")
        code = TransformerManager().transform_cell(piece.source) if role == "test" else piece.source
        if role == "added" and spent_on_added > budget / 4:
            code = definitions(code)
        while python is None:
            python = Python(files, names, hidden)
            for i, (old_role, old_code) in enumerate(history):
                if python.run(old_role, old_code, max(0.1, min(seconds, deadline - time.monotonic()))).stopped:
                    del history[i]
                    python = python.close()  # type: ignore[func-returns-value]
                    break
        ran = python.run(role, code, seconds / 3 if role == "added" else seconds)
        spent_on_added += (time.monotonic() - start) * (role == "added")
        if ran.stopped:
            python.close()
            python, code = None, "" if role == "test" else definitions(code)
            seconds = seconds if role == "added" else budget / limits.CELLS_PER_SUBMISSION / 3  # more hangs are likely
        if role != "test" or ran.passed:
            history.append((role, code))
        return ran

    try:
        for piece in todo:
            results[piece] = run(piece)
        # A helper or an import in a cell further down worked for the student, who ran it first.
        for piece in todo:
            later = todo[todo.index(piece) :] if "NameError" in results[piece].error and _role(piece) == "test" else []
            if any(_role(other) == "added" for other in later) and (again := run(piece)).passed:
                results[piece] = again
    finally:
        if python:
            python.close()
    return results
