"""Start a worker: forked into a sandbox where the system allows that, and otherwise as a new Python."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from typing import IO, Any

from retro_course.grading import limits, sandbox
from retro_course.grading.task import NotTheStudents


class NewPython:
    def __init__(self, hidden: list[str]) -> None:
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        is_sandboxed = not sandbox.why_no_sandbox()
        wrapper = sandbox.bubblewrap(hidden) if is_sandboxed else []
        process: Any = subprocess.Popen(
            [*wrapper, *sandbox.python_running("worker")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.home.name,
            env=sandbox.environment("/tmp" if is_sandboxed else self.home.name),
            start_new_session=True,
        )
        self.process = process
        self.pid: int = process.pid
        self.reader: IO[bytes] = self.process.stdout
        self.writer: IO[bytes] = self.process.stdin
        if not self.reader.readline():
            said = self.process.stderr.read()[-500:].decode(errors="replace")
            self.close()
            raise NotTheStudents(f"Python did not start for grading: {said}")

    def kill(self) -> None:
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(self.pid, signal.SIGKILL)
            else:
                self.process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self.process:
            pass
        self.home.cleanup()


class Forked:
    def __init__(self, server: socket.socket, hidden: list[str]) -> None:
        self.server = server
        requests, to_worker = os.pipe()
        from_worker, replies = os.pipe()
        self.reader: IO[bytes] = os.fdopen(from_worker, "rb")
        self.writer: IO[bytes] = os.fdopen(to_worker, "wb")
        try:
            socket.send_fds(server, [json.dumps(sandbox.bubblewrap(hidden)).encode()], [requests, replies])
        finally:
            os.close(requests)
            os.close(replies)
        self.sandbox_pid, self.pid = json.loads(server.recv(100))
        if not self.reader.readline():
            self.close()
            raise OSError("the worker did not start")

    def kill(self) -> None:
        with suppress(OSError):
            os.kill(self.sandbox_pid, signal.SIGKILL)

    def close(self) -> None:
        for end in (lambda: self.server.send(b"."), self.writer.close, self.reader.close):
            with suppress(OSError):
                end()


class Launcher:
    """Keeps a fork server for one lesson's imports at a time."""

    def __init__(self) -> None:
        self.can_fork = not sandbox.why_no_sandbox()
        self.imports: tuple[str, ...] | None = None
        self.process: subprocess.Popen[bytes] | None = None

    def prepare(self, imports: tuple[str, ...]) -> None:
        if not self.can_fork or imports == self.imports:
            return
        self.close()
        self.imports = imports
        self.server, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.server.settimeout(limits.START_SECONDS)
        with theirs:
            self.process = subprocess.Popen(
                [*sandbox.read_only(), *sandbox.python_running("fork_server"), *imports],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=sandbox.environment("/dev/shm"),
            )

    def start(self, imports: tuple[str, ...], hidden: list[str]) -> Forked | NewPython:
        self.prepare(imports)
        if self.can_fork:
            try:
                return Forked(self.server, hidden)
            except (OSError, ValueError):  # some systems allow a sandbox, but not one inside another
                self.can_fork = False
                self.close()
        return NewPython(hidden)

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.server.close()
        self.process = None
        self.imports = None
