"""Grade the instructor's own solution, to find the tests that need more than stand-ins can give."""

from dataclasses import replace
from pathlib import Path

from retro_course.grading import limits
from retro_course.grading.cells import Notebook
from retro_course.grading.judges import judge
from retro_course.grading.plan import Plan
from retro_course.grading.task import NotTheStudents, Ran, Step, Task

SOMETHING_MISSING = ("NameError", "FileNotFoundError", "ModuleNotFoundError")  # which a student may hand in


def try_solution(notebook: Notebook, plan: Plan, files: dict[str, bytes], seconds: float, top: Path) -> list[str]:
    """Sets `in_worker` and `solution_fails` in the plan's tests. Returns remarks for the instructor."""
    tests = {name: step for name, step in plan.steps.items() if step.role == "test"}
    if all(step.only_checks and not step.in_worker for step in tests.values()):
        return []
    solutions = {cell.id: cell.solution for cell in notebook.cells if cell.solution}

    def grade(to_move: set[str]) -> dict[str, Ran]:
        steps = [_as_solved(step, solutions.get(name), name in to_move) for name, step in plan.steps.items()]
        task = Task(steps, {}, files, plan.worker_files, plan.imports, [str(top)], seconds, limits.WAIT_SECONDS)
        return dict(zip(plan.steps, judge(task), strict=True))

    try:
        outside = grade(set())
        failed = {name for name in tests if not outside[name].passed}
        inside = grade(failed) if failed else {}
    except NotTheStudents as failure:
        return [f"Your own solution of {notebook.name} could not be graded. {failure}"]
    remarks = []
    for name, step in tests.items():
        if name in failed:
            step.solution_fails = not inside[name].passed
            step.in_worker |= inside[name].passed or inside[name].error.startswith(SOMETHING_MISSING)
        if step.solution_fails:
            remarks.append(f"Your own solution fails the test {name}: {inside[name].error.partition(chr(10))[0]}")
        if step.in_worker:
            remarks.append(
                f"The test {name} needs more than stand-ins can give, so it runs beside the student's code. "
                "Its marks can be forged."
            )
    return remarks


def _as_solved(step: Step, solution: str | None, to_move: bool) -> Step:
    return replace(step, for_worker=solution or step.for_worker, in_worker=step.in_worker or to_move)
