"""What Assignment List does, through nbgrader's own plugins for it."""

import os
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.exchange.default import ExchangeList, ExchangeSubmit

from autograder.notebook.stamp import read_notebook
from retro_gamer._support.errors import RetroGamerError

RUNS = "runs"  # checkpoints, which are not marked and would pass nbgrader's limit on size
BLANK = """

Nothing was handed in, because {lesson} has no answers in it.
Only what you have saved in work/{lesson} counts.
Save your notebook, then submit it. To hand it in blank, submit it again as it is."""


class OwnLessons(ExchangeList):
    """Offers nothing to fetch: a lesson arrives by its link, with its check."""

    def list_files(self) -> list[Any]:
        return [lesson for lesson in super().list_files() if lesson["status"] != "released"]


class Submit(ExchangeSubmit):
    """Warns before it hands in a blank notebook, and leaves training runs behind."""

    def start(self) -> None:
        """Assignment List puts a traceback above a refusal, so it is made here, where that is shortest."""
        self.init_src()
        lesson = self.coursedir.assignment_id
        warned = Path(self.cache, f"{lesson}.warned")
        if self._is_blank() and not warned.exists():
            warned.parent.mkdir(parents=True, exist_ok=True)
            warned.touch()
            self.fail(BLANK.format(lesson=lesson))
        warned.unlink(missing_ok=True)
        self.coursedir.ignore = [*self.coursedir.ignore, RUNS, f"{lesson}.zip"]
        super().start()

    def get_size(self, root: str) -> int:
        return super().get_size(root) - super().get_size(os.path.join(root, RUNS))

    def _is_blank(self) -> bool:
        try:
            notebooks = [nbformat.from_dict(read_notebook(path)) for path in Path(self.src_path).glob("*.ipynb")]
        except RetroGamerError:
            return False  # a person may be able to read it
        answers = [cell for notebook in notebooks for cell in notebook.cells if utils.is_solution(cell)]
        if not answers:
            return not notebooks
        return all(utils.compute_checksum(cell) == cell.metadata.nbgrader.get("checksum") for cell in answers)
