"""A judge's own process. It takes one task at a time, and keeps its imports from one student to the next."""

import importlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path

from retro_course.grading.judge import Judge, JudgeInWorker
from retro_course.grading.launch import Launcher
from retro_course.grading.session import text_of
from retro_course.grading.task import NotTheStudents, Ran, Step, Task

DISAGREEMENT = (
    "It fails when judged from outside, but passes beside the student's own code. Either it returns an unusual "
    "kind of object, or it tampers with the test"
)


def judge_task(task: Task, launcher: Launcher) -> list[Ran]:
    launcher.prepare(task.imports)
    with _lesson_folder(task.lesson_files) as folder:
        results = Judge(task, launcher, folder).run()
        steps = [_moved_if_unsure(step, ran) for step, ran in zip(task.steps, results, strict=True)]
        if not any(step.in_worker for step in steps):
            return results
        in_worker = JudgeInWorker(replace(task, steps=steps), launcher, folder).run()
    for position, step in enumerate(task.steps):
        if step.in_worker:
            results[position] = in_worker[position]
        elif steps[position].in_worker and in_worker[position].passed:
            results[position].doubt = DISAGREEMENT
    return results


def _moved_if_unsure(step: Step, ran: Ran) -> Step:
    """A second run in the worker earns no marks. It only shows whether a person should look."""
    is_plain_test = step.role == "test" and not step.only_checks
    is_blank = ran.mistake == "not-written" or ran.error.startswith("NotImplementedError")
    is_settled = ran.passed or ran.stopped or is_blank
    if is_plain_test and ran.inexact and not is_settled:
        return replace(step, in_worker=True)
    return step


@contextmanager
def _lesson_folder(files: dict[str, bytes]) -> Iterator[str]:
    """The instructor's own files, as the working directory. The next student gets them afresh."""
    path = sys.path[:]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as made, chdir(made):
        folder = os.getcwd()
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        sys.path.insert(0, folder)
        already_imported = set(sys.modules)
        try:
            yield folder
        finally:
            sys.path[:] = path
            _forget_modules(set(sys.modules) - already_imported, folder)


def _forget_modules(names: set[str], folder: str) -> None:
    for name in names:
        spec = getattr(sys.modules[name], "__spec__", None)
        is_lessons_file = spec and str(spec.origin).startswith(folder)
        is_lessons_folder = spec and spec.origin is None and Path(*name.split(".")).is_dir()  # with no __init__.py
        if is_lessons_file or is_lessons_folder:
            del sys.modules[name]
    sys.path_importer_cache.clear()
    importlib.invalidate_caches()


def main() -> None:
    """Tasks come from the grade command, so they are pickled. Nothing from a worker ever is."""
    tasks = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(nowhere, stream)
    launcher = Launcher()
    while tasks.peek(1):
        reply: list[Ran] | str
        try:
            reply = judge_task(pickle.load(tasks), launcher)
            for ran in reply:
                for name in ("error", "says", "hint", "mistake", "unjudged"):
                    setattr(ran, name, text_of(getattr(ran, name)))
        except NotTheStudents as failure:
            reply = str(failure)
        except Exception as error:
            reply = f"The judge failed: {type(error).__name__}: {error}"
        pickle.dump(reply, replies)
        replies.flush()
