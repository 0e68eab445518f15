"""A function of tensors, judged by its numbers first, and then by the gradient that passes back through it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.driven import DrivenExercise
from autograder.drivers.tensors import NOT_CALLED, call_on_tensors
from autograder.exercise import Case, Mistake, Outcome, Progress
from autograder.report import Report, show
from autograder.values import close

LOSES_IT = "`.item()`, `.detach()`, `.tolist()`, `torch.tensor(...)` and `torch.no_grad()` all lose a gradient."

NO_GRADIENT = Mistake(
    "no-gradient", "its numbers are right, but they have no gradient, so nothing can learn.", LOSES_IT
)
WRONG_GRADIENT = Mistake(
    "wrong-gradient", "its numbers are right, but their gradient is not.", f"Is a part of it cut off? {LOSES_IT}"
)
CALLS_BACKWARD = Mistake("calls-backward", "it calls backward itself.", "Leave that to the training loop.")
RETURNS_A_METHOD = Mistake(
    "returns-a-method", "it returns a method, without calling it.", "`.mean()` and `.sum()` need their round brackets."
)


def _alike(got: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and all(_alike(a, b, tolerance) for a, b in zip(got, expected, strict=True))
    if isinstance(expected, float) and not math.isfinite(expected):
        return isinstance(got, float) and str(got) == str(expected)
    return close(got, expected, tolerance)


class TensorExercise(DrivenExercise):
    """Its driver gives what `drivers.tensors.with_gradient` does."""

    tolerance = 1e-4
    tensor_hint = f"Work with tensors throughout. {LOSES_IT}"
    shape_hint: str | None = None  # with one, a result of the wrong shape is named as such
    last_case: tuple[Case, Mistake] | None = None  # tried once the rest pass, since its mistake would hide any other

    def judge(self, answer: Any, cases: Sequence[Case], progress: Progress) -> Report:
        report = super().judge(answer, cases, progress)
        if not report.passed or progress.hidden or self.last_case is None:
            return report
        case, mistake = self.last_case
        last = super().judge(answer, [case], progress)
        return report if last.passed else self.fail(mistake, last.evidence)

    def verdict(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Report:
        report = super().verdict(cases, outcomes)
        if not report.passed:
            return report
        for case, outcome in zip(cases, outcomes, strict=True):
            if outcome.value["calls backward"]:
                return self.fail(CALLS_BACKWARD, self.describe_case(case))
            got, expected = outcome.value["gradient"], self.run(self.rule, case).value["gradient"]
            if not close(got, expected, self.tolerance):
                evidence = self.describe_case(case) | {"your gradient": show(got), "expected": show(expected)}
                return self.fail(NO_GRADIENT if got is None else WRONG_GRADIENT, evidence)
        return report

    def same(self, got: Outcome, expected: Outcome) -> bool:
        """By the numbers alone. Here, nan and inf are the same as themselves, since some wrong rules give them."""
        if got.value is None or expected.value is None:
            return super().same(got, expected)
        return _alike(self.result_of(got), self.result_of(expected), self.tolerance)

    def recognise(self, case: Case, outcome: Outcome, outcomes: Sequence[Outcome]) -> Mistake | None:
        result = self.result_of(outcome)
        if result == NOT_CALLED:
            return RETURNS_A_METHOD
        if isinstance(result, str):
            return Mistake("not-a-tensor", f"it returns {result}, not a tensor.", self.tensor_hint)
        if self.shape_hint and result is not None:
            shape, right_shape = np.shape(result), np.shape(self.result_of(self.run(self.rule, case)))
            if shape != right_shape:
                return Mistake("wrong-shape", f"its result has shape {shape}, not {right_shape}.", self.shape_hint)
        return super().recognise(case, outcome, outcomes)

    def result_of(self, outcome: Outcome) -> Any:
        return outcome.value and outcome.value["result"]

    def describe_outcome(self, case: Case, got: Outcome, expected: Outcome) -> dict[str, str]:
        result, right = self.result_of(got), self.result_of(expected)
        if isinstance(result, str):
            return {self.got_label: result, "expected": f"a tensor of {show(right)}"}
        return super().describe_outcome(case, Outcome(result, error=got.error), Outcome(right))


class TensorFunction(TensorExercise):
    """For an instructor's own lesson: it needs no driver. Each list in a case is given as a tensor."""

    learned: Sequence[str] = ()  # the arguments whose gradients are judged too
    dtypes: Mapping[str, str] = {}  # torch's name for it, by argument, where it is not float32
    shape_hint = "Print the shape of each tensor on the way."

    def call(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        return call_on_tensors(function, arguments, self.learned, dtypes=self.dtypes)

    def ask(self, answer: Any, case: Case) -> Outcome:
        return self.drive(call_on_tensors, answer, case, learned=list(self.learned), dtypes=dict(self.dtypes))
