"""The marking screen, as a widget. Nothing of a student's is in its state, so nothing is saved with the notebook."""

from pathlib import Path
from threading import Lock

import anywidget

from retro_course.marks.by_hand.desk import Desk
from retro_course.marks.by_hand.pile import Request
from retro_course.release.course import Course

HERE = Path(__file__).parent


class Marking(anywidget.AnyWidget):
    """Mark a lesson's written answers, and go through its flags. Make it anywhere in the course folder."""

    _esm = (HERE / "widget.js").read_text(encoding="utf-8")
    _css = (HERE / "widget.css").read_text(encoding="utf-8")

    def __init__(self, lesson: str | int) -> None:
        desk = Desk(Course.here(), str(lesson))
        super().__init__()
        self._desk = desk
        self._one_at_a_time = Lock()  # JupyterLab gives each window a thread of its own
        self.on_msg(self._answer)

    def _answer(self, widget: object, request: Request, buffers: object) -> None:
        screen = {"problem": "The marking screen failed, and nothing was saved.\n\nView ▸ Show Log Console has why."}
        try:
            with self._one_at_a_time:
                screen = self._desk.handle(request)
        finally:
            self.send({"marker": request["marker"], "screen": screen})
