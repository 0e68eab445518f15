"""nbgrader's settings for a student. A student edition's nbgrader_config.py calls `configure`."""

import os
from pathlib import Path
from typing import Any

from nbgrader.utils import is_grade, is_solution

from retro_course.student.exchange import OwnLessons, Submit

NOT_GRADED = "not-graded"  # the tag for training and widget cells


def configure(c: Any, top: Path, course_id: str, exchange: str = "") -> None:
    """`exchange` is the hub's. Anywhere else, Assignment List has an empty one."""
    top = top.resolve()
    configure_work(c, top)
    c.CourseDirectory.course_id = course_id
    c.Exchange.root = exchange if os.path.isdir(exchange) else str(top / "work" / ".exchange")
    c.ExchangeFactory.list = OwnLessons


def configure_work(c: Any, top: Path) -> None:
    """What both editions share: Assignment List hands in the copies in work/, and Validate does no training."""
    c.Exchange.assignment_dir = str(top / "work")
    c.ExchangeFactory.submit = Submit
    c.Execute.on_cell_start = skip_training


def skip_training(cell: Any, cell_index: int) -> None:
    """Keep stock autograde and Validate out of training cells, which can outlast the time limit.

    Setting `skip_cells_with_tag` instead would stop `skip-execution` working, and give a tagged test its points.
    """
    tags = cell.metadata.get("tags", [])
    if NOT_GRADED in tags and "skip-execution" not in tags and not is_grade(cell) and not is_solution(cell):
        tags.append("skip-execution")
