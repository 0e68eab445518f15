"""The process that runs one student's cells. It reads a JSON request a line, and writes a JSON reply a line.

It is an IPython shell without a kernel round it: magics and display() work, and it starts three times as fast.
"""

import base64
import io
import json
import os
import re
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from retro_course.grading import limits
from retro_course.grading.referee import Referee
from retro_gamer.errors import describe

INSTALLER = re.compile(
    r"\b(pip3?|conda|mamba|micromamba|uv|apt|apt-get)\b.*\b(install|uninstall|add|remove|update|upgrade)\b"
)


class TooMuchOutput(BaseException):
    pass


class Output(io.StringIO):
    """Keeps the start of what a cell prints, and its first few pictures."""

    def __init__(self) -> None:
        super().__init__()
        self.written, self.pictures = 0, list[str]()

    def write(self, text: str) -> int:
        if self.written < limits.OUTPUT_KEPT:
            super().write(text[: limits.OUTPUT_KEPT - self.written])
        self.written += len(text)
        if self.written > limits.OUTPUT_CHARACTERS:
            raise TooMuchOutput(f"it printed more than {limits.OUTPUT_CHARACTERS:,} characters")
        return len(text)


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *more: Any, **options: Any) -> None:
        picture, output = data.get("image/png"), sys.stdout
        if picture and isinstance(output, Output) and len(output.pictures) < 3 and len(picture) < limits.PICTURE_BYTES:
            output.pictures.append(picture if isinstance(picture, str) else base64.b64encode(picture).decode())
        else:
            print(data.get("text/plain", ""))


class Shell(InteractiveShell):
    def system(self, cmd: str) -> None:
        if INSTALLER.search(cmd):
            print("Nothing is installed while grading.")
        else:
            self.system_piped(cmd)

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *details: Any, **options: Any) -> None:
        """The reply describes the error instead."""

    showsyntaxerror = showindentationerror = showtraceback


def set_limits() -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits, and macOS refuses some
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limits.DISK_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES,) * 2)


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    start, encode = json.loads(requests.readline()), json.JSONEncoder().encode
    Path("work").mkdir()
    os.chdir("work")
    for name, content in start.pop("files").items():
        with suppress(OSError):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(base64.b64decode(content))
    set_limits()
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}), display_pub_class=Publisher)
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(lambda line: print("Nothing is installed while grading."), "line", installer)
    sys.path.insert(0, os.getcwd())
    referee = Referee(shell.user_ns, set(start["student_names"]))
    print("ready", file=replies, flush=True)
    for line in requests:
        request, output = json.loads(line), Output()
        with redirect_stdout(output), redirect_stderr(output):
            if request["role"] == "test":
                reply = referee.run_test(request["code"])
            else:
                with referee.watching(request["role"]):
                    result = shell.run_cell(request["code"])
                error = result.error_before_exec or result.error_in_exec
                reply = {} if error is None else {"error": describe(error)[:2000]}
        reply |= {"ticket": request["ticket"], "text": output.getvalue(), "pictures": output.pictures}
        print(encode(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
