"""retro-course grade beside stock nbgrader on generated submissions, and then on ten times as many.

    python benchmarks/grading.py [--lesson 3] [--students 100] [--no-large]

The course's settings make stock nbgrader skip the training and widget cells too, so both run the same cells.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from retro_course.demo.notebooks import student_notebook
from retro_course.release.course import EDITION, Course, unpack
from retro_course.release.release import release

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    megabytes: int  # the peak for the command and all its processes, with shared pages counted once


def make_class(top: Path, lesson: str, students: int) -> Course:
    course = unpack(top)
    release(course, lesson)
    for number in range(students):
        folder = top / f"course/submitted/s{number:04}" / lesson
        folder.mkdir(parents=True)
        (folder / f"{lesson}.ipynb").write_text(json.dumps(student_notebook(course, number, lesson)))
    return course


def megabytes_of(process: psutil.Process) -> int:
    total = 0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total // 2**20


def cost_of(course: Course, program: str, *arguments: str) -> Cost:
    start = time.perf_counter()
    peak = 0
    process = subprocess.Popen(
        [BIN / program, *arguments], cwd=course.top, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, megabytes_of(psutil.Process(process.pid)))
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
    assert process.returncode == 0, f"{program} failed"
    return Cost(time.perf_counter() - start, peak)


def scores(course: Course, lesson: str) -> dict[str, float]:
    with course.gradebook() as gradebook:
        return {submission.student_id: submission.score for submission in gradebook.assignment_submissions(lesson)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", default="3")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--no-large", action="store_true")
    options = parser.parse_args()
    lesson = Course(EDITION).lesson(options.lesson)
    os.environ["PATH"] = os.pathsep.join([str(BIN), os.environ["PATH"]])  # nbgrader runs alembic by name
    with tempfile.TemporaryDirectory() as folder:
        ours = make_class(Path(folder, "ours"), lesson, options.students)
        cost = cost_of(ours, "retro-course", "grade", lesson, "course/submitted")
        print(
            f"{options.students} students of {lesson}: ours {cost.seconds:.1f} s and {cost.megabytes} MB.", flush=True
        )

        stock = make_class(Path(folder, "stock"), lesson, options.students)
        seconds = sum(cost_of(stock, "nbgrader", step, lesson).seconds for step in ("autograde", "generate_feedback"))
        print(f"Stock nbgrader {seconds:.0f} s: ours is {seconds / cost.seconds:.1f}× as quick.")
        totals = scores(ours, lesson)
        print(
            f"Same scores: {totals == scores(stock, lesson)} ({len(set(totals.values()))} different totals)", flush=True
        )

        if not options.no_large:
            large = make_class(Path(folder, "large"), lesson, 10 * options.students)
            more = cost_of(large, "retro-course", "grade", lesson, "course/submitted")
            print(
                f"{10 * options.students} students: {more.seconds:.0f} s, {more.seconds / cost.seconds:.1f}× the time "
                f"and {more.megabytes / cost.megabytes:.2f}× the memory."
            )


if __name__ == "__main__":
    main()
