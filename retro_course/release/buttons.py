"""Formgrader's buttons that would leak hidden tests, give marks that can be forged, or delete something.

Each refuses, and names our command. nbgrader's own commands are left as they are.
"""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeCollect, ExchangeList, ExchangeReleaseFeedback

REFUSALS = {  # why, and our command
    "GenerateAssignment": ("Generate deletes the student version when it fails.", "release {lesson}"),
    "Collect": ("Collect can replace work that you keep.", "grade {lesson} {exchange}"),
    "Autograde": ("Autograde has no sandbox, and its marks can be forged.", "grade {lesson} PATH"),
    "GenerateFeedback": ("That feedback would show the hidden tests.", "return {lesson}"),
    "ReleaseFeedback": ("That feedback could show the hidden tests.", "return {lesson}"),
}
# Formgrader's dialog is narrow, and does not wrap a line.
REFUSAL = """Nothing has been changed.

{why}
Run this in a terminal, in your course folder:

retro-course {command}"""


def guard_buttons(c: Any) -> None:
    """A setting under the names of an object's parents applies only there."""
    buttons = c.FormgradeExtension.NbGraderAPI
    for converter in ("GenerateAssignment", "Autograde", "GenerateFeedback"):
        buttons[converter].exporter_class = RefusingExporter
    buttons.ExchangeFactory.collect = RefusingCollect
    buttons.ExchangeFactory.release_feedback = RefusingReleaseFeedback
    buttons.ExchangeFactory.list = ListThatKeeps


def _refuse(button: str, step: Any) -> None:
    why, command = REFUSALS[button]
    command = command.format(lesson=step.coursedir.assignment_id, exchange=getattr(step, "root", ""))
    message = REFUSAL.format(why=why, command=command)
    step.log.error(message)
    raise ExchangeError(message)


class RefusingExporter(Exporter):
    """A converter makes its exporter before it removes or writes anything."""

    def __init__(self, parent: Any, config: Any) -> None:
        _refuse(type(parent).__name__, parent)


class RefusingCollect(ExchangeCollect):
    def start(self) -> None:
        _refuse("Collect", self)


class RefusingReleaseFeedback(ExchangeReleaseFeedback):
    def start(self) -> None:
        _refuse("ReleaseFeedback", self)


class ListThatKeeps(ExchangeList):
    """Unrelease still withdraws a lesson, and what was on offer goes to withdrawn/."""

    def remove_files(self) -> list[Any]:
        withdrawn = self.parse_assignments()
        for offered in map(Path, self.assignments):
            kept = Path(self.coursedir.root, "withdrawn", f"{offered.name}-{datetime.now():%Y%m%d-%H%M%S-%f}")
            kept.parent.mkdir(exist_ok=True)
            shutil.move(offered, kept)
            self.log.info(f"Withdrew {offered.name}. What was on offer is kept in {kept}.")
        return withdrawn
