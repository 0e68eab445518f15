"""An IPython shell with no kernel round it: magics and display() work, and it starts three times as fast."""

import base64
import re
import sys
import traceback
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from retro_course.grading import limits
from retro_course.grading.output import Output
from retro_gamer._support.errors import describe

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
INSTALLING = re.compile(
    r"\b(pip3?|conda|mamba|micromamba|uv|apt|apt-get)\b.*\b(install|uninstall|add|remove|update|upgrade)\b"
)


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *more: Any, **options: Any) -> None:
        picture = data.get("image/png")
        output = sys.stdout
        has_room = isinstance(output, Output) and len(output.pictures) < limits.PICTURES_KEPT
        if picture and isinstance(output, Output) and has_room and len(picture) < limits.PICTURE_BYTES:
            output.pictures.append(picture if isinstance(picture, str) else base64.b64encode(picture).decode())
        else:
            print(data.get("text/plain", ""))


class Shell(InteractiveShell):
    def system(self, cmd: str) -> None:
        if INSTALLING.search(cmd):
            _refuse_to_install(cmd)
        else:
            self.system_piped(cmd)

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *details: Any, **options: Any) -> None:
        """The reply describes the error instead."""

    showsyntaxerror = showindentationerror = showtraceback

    def run_and_describe(self, source: str) -> dict[str, Any]:
        """Any `error`, and the `line` of the cell that it stopped at."""
        result = self.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        if error is None:
            return {}
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_globals is self.user_ns]
        return {"error": describe(error)[: limits.ERROR_KEPT], "line": lines[0] if lines else 0}


def _refuse_to_install(line: str) -> None:
    print("Nothing is installed while grading.")


def start_shell() -> Shell:
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}), display_pub_class=Publisher)
    for installer in INSTALLERS:
        shell.register_magic_function(_refuse_to_install, "line", installer)
    return shell
