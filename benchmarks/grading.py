"""retro-course grade beside stock nbgrader on generated submissions of lesson 3, and then on ten times as many.

    python benchmarks/grading.py [--students 100]

The course's settings make stock nbgrader skip the training and widget cells too, so both run the same cells.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from retro_course.demo import LESSON, student_notebook
from retro_course.release.course import Course, unpack
from retro_course.release.release import release

BIN = Path(sys.executable).parent


def make_class(top: Path, students: int) -> Course:
    course = unpack(top)
    release(course, LESSON)
    for number in range(students):
        folder = top / f"course/submitted/s{number:04}" / LESSON
        folder.mkdir(parents=True)
        (folder / f"{LESSON}.ipynb").write_text(json.dumps(student_notebook(course, number)))
    return course


def timed(course: Course, program: str, *arguments: str) -> tuple[float, int]:
    """Seconds, and the peak megabytes of the command's own process."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [BIN / program, *arguments], cwd=course.top, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss // 2**20)
        time.sleep(0.2)
    assert process.returncode == 0, f"{program} failed"
    return time.perf_counter() - start, peak


def scores(course: Course) -> dict[str, float]:
    with course.gradebook() as gradebook:
        return {submission.student_id: submission.score for submission in gradebook.assignment_submissions(LESSON)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    students = parser.parse_args().students
    os.environ["PATH"] = os.pathsep.join([str(BIN), os.environ["PATH"]])  # nbgrader runs alembic by name
    with tempfile.TemporaryDirectory() as folder:
        ours, stock = make_class(Path(folder, "ours"), students), make_class(Path(folder, "stock"), students)
        seconds, peak = timed(ours, "retro-course", "grade", LESSON, "course/submitted")
        stock_seconds = sum(timed(stock, "nbgrader", step, LESSON)[0] for step in ("autograde", "generate_feedback"))
        print(
            f"{students} students: ours {seconds:.0f} s and {peak} MB, stock {stock_seconds:.0f} s: {stock_seconds / seconds:.1f}× as fast."
        )
        print(
            f"Same scores: {scores(ours) == scores(stock)} ({len(set(scores(ours).values()))} different totals)",
            flush=True,
        )
        large = make_class(Path(folder, "large"), 10 * students)
        large_seconds, large_peak = timed(large, "retro-course", "grade", LESSON, "course/submitted")
        print(
            f"{10 * students} students: {large_seconds / seconds:.1f}× the time, {large_peak / peak:.2f}× the memory."
        )


if __name__ == "__main__":
    main()
