"""`make lab` leaves torch until later. A lesson that needs it is not graded until then."""

import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec

from retro_course.grading.plan import Plan
from retro_gamer._support.errors import RetroGamerError


def require_torch_if_needed(lesson: str, plans: Iterable[Plan]) -> None:
    with suppress(ModuleNotFoundError):  # which is raised while it is only partly there
        if find_spec("torch"):
            return
    imports = "\n".join(line for plan in plans for line in plan.imports)
    tried = subprocess.run([sys.executable, "-c", imports], capture_output=True)
    if tried.returncode and b"torch" in tried.stderr:
        raise RetroGamerError(
            f"{lesson} needs torch, which is not installed yet.",
            "`make lab` installs it in the background, which takes a few minutes. No mark has been changed.",
            "Wait, and run this again. If it never comes, .venv/torch.log and docs/installing.md say why.",
        )
