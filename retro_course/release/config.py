"""The nbgrader settings that the course's layout needs. nbgrader_config.py calls `configure`."""

from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade, is_solution

NOT_GRADED = "not-graded"  # the tag for training and widget cells


class ForgetLastRun(NbGraderPreprocessor):
    """Keep execution times, the Python version and widget state out of the student version."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        for name in ("widgets", "language_info"):
            nb.metadata.pop(name, None)
        for cell in nb.cells:
            for name in ("execution", "ExecuteTime", "collapsed", "scrolled", "trusted"):
                cell.metadata.pop(name, None)
        return nb, resources


def skip_training(cell: Any, cell_index: int) -> None:
    """Keep stock autograde and Validate out of training cells, which can outlast the time limit.

    Setting `skip_cells_with_tag` instead would stop `skip-execution` working, and give a tagged test its points.
    """
    tags = cell.metadata.get("tags", [])
    if NOT_GRADED in tags and "skip-execution" not in tags and not is_grade(cell) and not is_solution(cell):
        tags.append("skip-execution")


def configure(c: Any, top: Path) -> None:
    top = top.resolve()
    c.CourseDirectory.course_id = "rl"
    c.CourseDirectory.root = str(top / "course")
    c.CourseDirectory.source_directory = "../source_notebooks"
    c.CourseDirectory.release_directory = "../notebooks"
    c.Exchange.root = str(top / "course" / "exchange")
    c.Exchange.cache = str(top / "work" / ".handed_in")
    c.Exchange.assignment_dir = str(top / "work")
    c.Execute.on_cell_start = skip_training
    c.GenerateAssignment.preprocessors = [*GenerateAssignment.preprocessors.default(), ForgetLastRun]
