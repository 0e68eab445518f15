"""What a cell shows."""

import io

from retro_course.grading import limits


class Output(io.StringIO):
    """Keeps the start of what a cell prints, and its first few pictures."""

    def __init__(self) -> None:
        super().__init__()
        self.room = limits.OUTPUT_KEPT
        self.pictures: list[str] = []

    def write(self, text: str) -> int:
        if self.room:
            self.room -= super().write(text[: self.room])
        return len(text)
