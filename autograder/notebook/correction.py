"""The button that takes a correction."""

import time
from pathlib import Path
from typing import Any

import anywidget

from autograder.notebook.copies import CORRECTED, LessonCopy
from retro_gamer._support.errors import RetroGamerError

SAVE_SECONDS = 20


class Correction(anywidget.AnyWidget):
    """The browser saves the notebook, the kernel corrects the saved file, and the browser loads it again."""

    _esm = Path(__file__).with_name("correction.js").read_text(encoding="utf-8")

    def __init__(self, lesson: LessonCopy) -> None:
        super().__init__()
        self.lesson = lesson
        self.saved_at: list[int] = []
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        return f"{CORRECTED} To take it, run this cell in JupyterLab, or `retro-course lab --take-corrections`."

    def _answer(self, widget: Any, message: str, buffers: Any) -> None:
        if message == "pressed":
            self.saved_at = self._times_saved()
            self.send({"next": "save"})
            return
        remarks = []
        try:
            self._wait_for_save()
            for name in self.lesson.corrected():
                remarks += self.lesson.take_correction(name)
        except (OSError, RetroGamerError) as error:
            self.send({"next": "stop", "why": str(error)})
        else:
            self.send({"next": "reload", "remarks": remarks})

    def _times_saved(self) -> list[int]:
        return [path.stat().st_mtime_ns for path in sorted(self.lesson.own.glob("*.ipynb"))]

    def _wait_for_save(self) -> None:
        deadline = time.monotonic() + SAVE_SECONDS
        while self._times_saved() == self.saved_at:
            if time.monotonic() > deadline:
                raise RetroGamerError(
                    "The notebook was not saved.",
                    "So nothing has been changed.",
                    "Save it, close it, and run `retro-course lab --take-corrections --prepare-only` in a terminal.",
                )
            time.sleep(0.1)
        time.sleep(1)  # for the server to finish writing it
