"""The other programs that build a site."""

import shutil
import subprocess
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from retro_course.release.course import EDITION, PACKAGE
from retro_gamer._support.errors import RetroGamerError

LINES_SHOWN = 8


def require_tools() -> None:
    if not find_spec("jupyterlite_core"):
        is_a_clone = PACKAGE.parent == EDITION
        project = f'--editable "{EDITION}[site]"' if is_a_clone else '"PATH-TO-CLONE[site]"'
        raise RetroGamerError(
            "JupyterLite is not installed.",
            "A site needs it, and nothing else in the course does. Nothing has been changed.",
            f"Run pip install {project}",
        )
    if not shutil.which("npm") or not shutil.which("node"):
        raise RetroGamerError(
            "Node.js is not installed.",
            "Its npm fetches the Python that browsers run, and node tries your lessons in that. Students need neither.",
            "Install Node.js 18 or newer, with npm, and run this again.",
        )


def run(command: Sequence[str | Path], folder: Path, heading: str, fix: str) -> None:
    """`heading` and `fix` are for the error, if it fails."""
    program = shutil.which(command[0]) or command[0]  # on Windows, npm is npm.cmd
    finished = subprocess.run([program, *command[1:]], cwd=folder, capture_output=True, text=True, errors="replace")
    if finished.returncode:
        last_lines = (finished.stderr or finished.stdout).strip().splitlines()[-LINES_SHOWN:]
        raise RetroGamerError(heading, "\n".join(last_lines), f"Nothing has been changed. {fix}")
