"""Go through one notebook: the worker runs the student's cells, and the judge runs the instructor's tests."""

from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace

from autograder import driving
from retro_course.grading import limits
from retro_course.grading.code import definitions_after, module_names
from retro_course.grading.judges_end import StaleStandIn, lesson_modules
from retro_course.grading.launch import Launcher
from retro_course.grading.namespace import Namespace
from retro_course.grading.output import Output
from retro_course.grading.session import Session, WorkerOutOfTime, text_of
from retro_course.grading.task import DIED, NotTheStudents, Ran, Step, Task
from retro_course.grading.testing import run_test
from retro_gamer._support.time_limit import ENDLESS, SLOW, WAITING, OutOfTime, TimeLimit

ADDED_SHARE = 1 / 3  # of a cell's time, for a cell that the student added
OUT_OF_TIME = "the notebook had used up its time"
STOPPED = {
    ENDLESS: "It hung, and was stopped after {seconds:.0f} seconds of processor time. Look for an endless loop.",
    SLOW: "It was too slow, and was stopped after {seconds:.0f} seconds of processor time.",
    WAITING: "It only waited, and was stopped after {wait:.0f} seconds.",
    DIED: "Python died while running it: it crashed, was told to exit, or ran out of memory.",
}
NO_VERDICT = {
    SLOW: "the answer is slow, though not endless, and ran out of time (a larger --timeout gives it more)",
    WAITING: "the answer only waited, and was stopped",
}


class Judge:
    with_checks = False

    def __init__(self, task: Task, launcher: Launcher, folder: str) -> None:
        self.task = task
        self.namespace = Namespace()
        self.session = Session(task, launcher, lesson_modules(self.namespace, folder), self.with_checks)
        self.namespace.fetch = self.session.value_of
        self.added_seconds = 0.0
        self.student_has_run = False

    def run(self) -> list[Ran]:
        """One result for each step."""
        driving.answers_run_in = self.session
        try:
            results = [self.run_step(step) for step in self.task.steps]
            self.try_again_with_later_cells(results)
        finally:
            self.session.close()
        return results

    def run_step(self, step: Step) -> Ran:
        if self.is_out_of_time():
            return Ran(error=f"It was not run: {OUT_OF_TIME}.", unjudged=OUT_OF_TIME)
        output = Output()
        with redirect_stdout(output), redirect_stderr(output):
            ran = self.run_test(step) if step.role == "test" else self.run_cell(step)
        ran.text = text_of(output.getvalue())
        return ran

    def is_out_of_time(self) -> bool:
        most_used = limits.CELLS_PER_SUBMISSION * self.task.seconds
        most_waited = limits.WAITS_PER_SUBMISSION * self.task.wait_seconds
        return self.session.used > most_used or self.session.waited > most_waited

    def run_cell(self, step: Step) -> Ran:
        ran = self.run_added(step.for_worker) if step.role == "added" else self.run_in_worker(step)
        self.student_has_run |= step.role in ("answer", "added")
        self.namespace.give_to_student(step.names)
        if step.for_judge and not self.with_checks:
            self.in_judge(lambda: self.namespace.run_each_statement(step.for_judge))
        return ran

    def run_in_worker(self, step: Step) -> Ran:
        source = step.in_full if self.with_checks and step.in_full else step.for_worker
        ran = self.explained(self.session.run_cell(source, self.task.seconds), self.task.seconds)
        if ran.stopped and step.role == "locked" and not self.student_has_run:
            raise NotTheStudents(f"The lesson's own cell was stopped, before any of the student's had run. {ran.error}")
        if ran.error:
            ran.rescued = self.rescue(source, ran.line)
        return ran

    def run_added(self, source: str) -> Ran:
        """Once the added cells have used a cell's time between them, only what they define is run."""
        if self.added_seconds > self.task.seconds:
            self.rescue(source, 0)
            return Ran(error="Only its definitions were run: the added cells had used up their time.")
        seconds = self.task.seconds * ADDED_SHARE
        ran = self.explained(self.session.run_cell(source, seconds), seconds)
        if ran.stopped:
            self.added_seconds += self.task.wait_seconds if ran.stopped == WAITING else seconds
        if ran.stopped or ran.error.startswith("EOFError"):  # with a person at the keyboard, it may have gone on
            ran.rescued = self.rescue(source, ran.line)
        return ran

    def rescue(self, source: str, line: int) -> bool:
        """Run the definitions below the line at which a cell failed. Says whether there were any."""
        definitions = definitions_after(source, line)
        for definition in definitions:
            if not self.is_out_of_time():
                self.session.run_cell(definition, self.task.seconds * ADDED_SHARE)
        return bool(definitions)

    def run_test(self, step: Step) -> Ran:
        ran = self.judge_test(step)
        if ran.stopped == DIED:  # the machine may have killed it
            ran = self.judge_test(step)
        if step.for_worker:
            self.session.run_cell(step.for_worker, self.task.seconds)
        return ran

    def judge_test(self, step: Step) -> Ran:
        if step.in_worker:
            return Ran()
        ran = self.in_judge(lambda: run_test(step.for_judge, self.namespace))
        if ran.missing_name and ran.missing_name not in self.namespace.students and self.is_lessons(ran.missing_name):
            ran.unjudged = f"the lesson's own cell failed to define {ran.missing_name}"
        return ran

    def is_lessons(self, name: str) -> bool:
        return any(name in module_names(step.for_judge) for step in self.task.steps if step.role != "test")

    def in_judge(self, work: Callable[[], Ran | None]) -> Ran:
        """Run the instructor's code, which calls the student's through stand-ins."""
        seconds = self.task.seconds
        own_limit = TimeLimit(2 * seconds, 2 * seconds, float("inf"))
        ran = Ran()
        with self.session.cell(seconds):
            try:
                ran = own_limit.run(work) or ran
            except StaleStandIn:
                ran.unjudged = "it uses an object that was lost when an earlier cell killed Python"
            except WorkerOutOfTime:
                pass
            except OutOfTime:
                ran.unjudged = "the test's own code ran out of time"
        self.namespace.forget_fetched()
        ran.inexact = self.session.connection.is_inexact
        return self.unless_stopped(ran)

    def unless_stopped(self, ran: Ran) -> Ran:
        """A test that swallows every exception must not pass because the answer hung."""
        stopped = self.session.stopped
        if not stopped:
            return ran
        ran = replace(ran, passed=False, stopped=stopped, unjudged=NO_VERDICT.get(stopped, ""))
        return ran if ran.exercise else self.explained(ran, self.task.seconds)

    def explained(self, ran: Ran, seconds: float) -> Ran:
        if ran.stopped:
            ran.error = STOPPED[ran.stopped].format(seconds=seconds, wait=self.task.wait_seconds)
        return ran

    def try_again_with_later_cells(self, results: list[Ran]) -> None:
        """A helper or an import in a cell further down worked for the student, who ran it first."""
        steps = self.task.steps
        for position, step in enumerate(steps):
            has_later_cell = any(later.role == "added" for later in steps[position:])
            if step.role == "test" and "NameError" in results[position].error and has_later_cell:
                again = self.run_step(step)
                if again.passed:
                    results[position] = again


class JudgeInWorker(Judge):
    """Runs the tests that are marked `in_worker` beside the student's code, which could forge their verdicts."""

    with_checks = True

    def run_test(self, step: Step) -> Ran:
        if not step.in_worker:
            self.session.run_cell(step.for_worker, self.task.seconds)
            return Ran()
        ran = Ran()
        with self.session.cell(self.task.seconds):
            reply = self.session.connection.request("test", source=step.in_full)
            ran = _verdict_in(reply.get("ran"))
        return self.unless_stopped(ran)


def _verdict_in(said: object) -> Ran:
    if not isinstance(said, dict):
        return Ran()
    ran = Ran(passed=said.get("passed") is True)
    for name in ("error", "exercise", "mistake", "says", "hint"):
        setattr(ran, name, text_of(said.get(name)))
    ran.credit = said["credit"] if type(said.get("credit")) is float else None
    ran.line = said["line"] if type(said.get("line")) is int else 0
    return ran
