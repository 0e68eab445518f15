"""An exercise in two halves: a driver that runs beside the answer, and this, which judges the driver's record."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autograder import drivers, driving
from autograder.exercise import Case, Exercise, Mistake, Outcome, Progress
from autograder.plain import PLAIN
from autograder.raised import rebuild_error
from autograder.report import Report
from autograder.shortcuts import Shortcut, UsedShortcut
from retro_gamer._support.time_limit import charged

USES_LIBRARY = "uses-library"


class DrivenExercise(Exercise):
    """`call` is a function in autograder.drivers. `shortcuts` are the library's functions that would do the work."""

    call: Any = staticmethod(drivers.call_once)
    shortcuts: Sequence[str] = ()

    def diagnose(self, answer: Any, hidden: Sequence[Case], progress: Progress) -> Report:
        try:
            with charged(False):
                return self.diagnose_answer(answer, hidden, progress)
        except UsedShortcut as shortcut:
            hint = "You may read the library, but this function is yours to write."
            mistake = Mistake(USES_LIBRARY, "it hands the work to the course's own code.", hint)
            return self.fail(mistake, {"it calls": str(shortcut)})

    def diagnose_answer(self, answer: Any, hidden: Sequence[Case], progress: Progress) -> Report:
        return super().diagnose(answer, hidden, progress)

    def judge_visible(self, answer: Any, progress: Progress) -> Report:
        judge = partial(super().judge_visible, answer, progress)
        return replace(driving.answers_run_in.verdict_on(self, answer, judge))

    def ask(self, answer: Any, case: Case) -> Outcome:
        if not self.call.__module__.startswith(drivers.__name__):  # a subclass has a `call` of its own
            return super().ask(answer, case)
        return self.drive(self.call, answer, case)

    def drive(self, driver: driving.Driver, answer: Any, case: Case, **options: Any) -> Outcome:
        shortcuts: list[Shortcut] = list(self.shortcuts)
        if hasattr(self, "rule"):
            shortcuts.append(self.rule)
        record = driving.answers_run_in.drive(driver, answer, self.copy_of(case), options, shortcuts)
        if "shortcut" in record:
            raise UsedShortcut(str(record["shortcut"]))
        outcome = Outcome(PLAIN.decode(record["value"]), case=case)
        if "error" in record:
            outcome.error = rebuild_error(record["error"])
        else:
            left = {name: PLAIN.decode(value) for name, value in record["changed"].items()}
            outcome.changed = self.changes(left, case)
        return outcome
