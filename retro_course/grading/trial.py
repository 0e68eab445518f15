"""Grade the instructor's own solution, to find what it fails, and the tests that need more than stand-ins can give."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from retro_course.grading import limits
from retro_course.grading.cells import Cell, Notebook
from retro_course.grading.code import module_names
from retro_course.grading.judges import judge
from retro_course.grading.plan import Plan
from retro_course.grading.students_files import is_missing_students_file, looks_for_students_file
from retro_course.grading.task import NotTheStudents, Ran, Step, Task

SOMETHING_MISSING = ("NameError", "FileNotFoundError", "ModuleNotFoundError")  # which a student may hand in


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)  # a lesson with one is not released
    remarks: list[str] = field(default_factory=list)  # some may explain a fault
    forgeable: list[str] = field(default_factory=list)


@dataclass
class Trial:
    notebook: Notebook
    plan: Plan
    findings: Findings  # which it adds to
    lacks_students_file: bool = False  # a cell so far has failed for want of one
    names_left_unset: set[str] = field(default_factory=set)  # by the cells so far that were skipped, or that failed
    answers_left_unset: set[str] = field(default_factory=set)  # of those, the names that a student's answer would set

    def run(self, files: dict[str, bytes], seconds: float, top: Path) -> None:
        """Sets `in_worker` and `solution_fails` in the plan's tests."""
        plan = self.plan
        for name in sorted(plan.shared_names):
            self.findings.remarks.append(
                f'check("{name}", ...) uses the course\'s exercise of that name. To use yours, pass the exercise itself.'
            )
        solutions = {cell.id: cell.solution for cell in self.notebook.cells if cell.solution}

        def grade(to_move: set[str]) -> dict[str, Ran]:
            steps = [_as_solved(step, solutions.get(name), name in to_move) for name, step in plan.steps.items()]
            task = Task(steps, {}, files, plan.worker_files, plan.imports, [str(top)], seconds, limits.WAIT_SECONDS)
            return dict(zip(plan.steps, judge(task), strict=True))

        try:
            outside = grade(set())
            failed = {name for name, step in plan.steps.items() if step.role == "test" and not outside[name].passed}
            inside = grade(failed) if failed else outside
        except NotTheStudents as failure:
            self.findings.faults.append(f"Your own solution of {self.notebook.name} could not be graded. {failure}")
            return
        for cell in self.notebook.cells:
            if cell.role == "test":
                self.look_at_test(cell, outside[cell.id], inside[cell.id])
            elif cell.role == "skipped":
                self.names_left_unset |= module_names(cell.source)
            elif cell.id in outside and outside[cell.id].error:
                self.look_at_failed_cell(cell, outside[cell.id])

    def look_at_failed_cell(self, cell: Cell, ran: Ran) -> None:
        """A solution may run well in JupyterLab, and not here: it may train, ask for input, or use a skipped cell."""
        lacks_file = is_missing_students_file(ran.error, self.notebook)
        lacks_name = _unset_name(ran) in self.names_left_unset
        self.lacks_students_file |= lacks_file
        self.names_left_unset |= module_names(cell.solution or cell.source)
        self.answers_left_unset |= self.plan.steps[cell.id].names
        if "raises-exception" in cell.released.metadata.get("tags", []):
            return
        said = f"Your own cell {cell.id} fails when it is graded: {_first_line(ran.error)}"
        may_run_elsewhere = lacks_file or lacks_name or ran.stopped or ran.error.startswith("EOFError")
        if cell.role == "answer" and not may_run_elsewhere:
            self.findings.faults.append(said)
        else:
            self.findings.remarks.append(said)

    def look_at_test(self, cell: Cell, outside: Ran, inside: Ran) -> None:
        step = self.plan.steps[cell.id]
        if outside.passed:
            self.look_at_credit(cell, outside)
        elif inside.passed:
            step.in_worker = True
            self.look_at_credit(cell, inside)
        else:
            self.look_at_failed_test(cell, step, inside)
        if step.in_worker:
            self.findings.forgeable.append(
                f"The test {cell.id} needs more than stand-ins can give, so it runs beside the student's code. "
                "Its marks can be forged."
            )

    def look_at_credit(self, cell: Cell, ran: Ran) -> None:
        """A test that ends with a number gives that many marks."""
        if ran.credit is None or ran.credit == cell.points:
            return
        said = (
            f"The test {cell.id} ends with a number, and so gives your own solution {ran.credit:g} of {cell.points:g}."
        )
        if ran.credit > 0:
            self.findings.remarks.append(said)
        else:
            self.findings.faults.append(said)

    def look_at_failed_test(self, cell: Cell, step: Step, ran: Ran) -> None:
        line = _failing_line(cell, ran)
        looks_for_file = looks_for_students_file(cell, line)
        is_knock_on = self.lacks_students_file and "NameError" in ran.error
        solution_crashed = _unset_name(ran) in self.answers_left_unset
        lacks_something = ran.error.startswith(SOMETHING_MISSING) and not solution_crashed
        if not step.only_checks and (looks_for_file or lacks_something):
            step.in_worker = True  # only there are the student's files
        said = f"Your own solution fails the test {cell.id}: {_first_line(ran.error)}"
        if line and not ran.exercise:
            said += f", at `{line}`"
        if looks_for_file or is_knock_on or is_missing_students_file(ran.error, self.notebook):
            self.findings.remarks.append(f"{said}. Students can pass it only if they hand in the file that it needs.")
        else:
            step.solution_fails = True
            self.findings.faults.append(said)


def _as_solved(step: Step, solution: str | None, to_move: bool) -> Step:
    return replace(step, for_worker=solution or step.for_worker, in_worker=step.in_worker or to_move)


def _first_line(error: str) -> str:
    return error.partition("\n")[0].removesuffix(".")


def _unset_name(ran: Ran) -> str:
    found = re.match(r"NameError: name '(\w+)'", ran.error)
    return found[1] if found else ""


def _failing_line(test: Cell, ran: Ran) -> str:
    lines = test.source.splitlines()
    return lines[ran.line - 1].strip() if 0 < ran.line <= len(lines) else ""
