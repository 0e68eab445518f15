"""Judge something random by how often each of its results comes back."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.driven import DrivenExercise
from autograder.drivers import call_many_times
from autograder.exercise import CHANGES_ARGUMENT, Case, Mistake, Outcome
from autograder.report import Report, show
from autograder.suspects import one_of
from retro_gamer._support.errors import describe

# By Chernoff's bound, a right answer's count is this surprising with a chance below exp(-IMPOSSIBLE) on each side.
# So a check with under 40 counts fails one with a chance below 80 × exp(-20): less than one in six million.
IMPOSSIBLE = 20.0
UNLIKELY = 10.0  # a wrong rule is named only if no count is this surprising under it
RESULTS_SHOWN = 8


def surprise(tally: Sequence[int], chances: Sequence[float]) -> float:
    """How strongly the oddest count speaks against its chance: the number of draws × the KL divergence."""
    draws = sum(tally)
    surprises = []
    for count, chance in zip(tally, np.clip(chances, 1e-9, 1 - 1e-9), strict=True):
        sides = [(count, chance), (draws - count, 1 - chance)]
        surprises.append(sum(seen * math.log(seen / (draws * share)) for seen, share in sides if seen))
    return max(surprises)


def mistake_that_fits(
    mistakes: Sequence[Mistake], outcomes: Sequence[Outcome], surprise_at: Callable[..., float]
) -> tuple[Mistake, ...]:
    """`surprise_at` takes an outcome, and a mistake's keywords. Empty if none fits, or too many do."""
    fitting = []
    for mistake in mistakes:
        if all(surprise_at(outcome, **mistake.change) < UNLIKELY for outcome in outcomes):
            fitting.append(mistake)
    return one_of(fitting)


class RandomFunction(DrivenExercise):
    """A function with a few possible results. Its `rule` is not random: it returns a dict of each result's chance."""

    draws = 4000  # for each case: enough to notice a chance that is out by about 0.05

    def ask(self, answer: Any, case: Case) -> Outcome:
        return self.drive(call_many_times, answer, case, times=self.draws)

    def verdict(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Report:
        for outcome in outcomes:
            call = self.describe_case(outcome.case)
            if outcome.error:
                mistake = self.recognise(outcome.case, outcome, outcomes)
                return self.fail(mistake, call | {"it raised": describe(outcome.error)}, crashed=True)
            if outcome.changed:
                return self.fail(CHANGES_ARGUMENT, call | {"it changed": ", ".join(outcome.changed)})
        wrong = [outcome for outcome in outcomes if self.surprise(outcome) >= IMPOSSIBLE]
        if not wrong:
            return Report(self.name, True, summary="passed.")
        first = wrong[0]
        shares = {result: count / self.draws for result, count in _tally(first).items()}
        evidence = {f"in {self.draws} calls": _in_words(shares), "expected about": _in_words(self.chances(first.case))}
        return self.fail(self.name_mistake(first, outcomes), self.describe_case(first.case) | evidence)

    def chances(self, case: Case, **change: Any) -> dict[str, float]:
        """By each result as it is shown, so that 1, 1.0 and numpy's 1 are one result."""
        chances = self.rule(*self.copy_of(case).values(), **change)
        if not isinstance(chances, Mapping) or not math.isclose(sum(chances.values()), 1, abs_tol=1e-6):
            raise ValueError(
                f"the rule of {self.name} must give a dict of chances that add up to 1, not {show(chances)}"
            )
        return {show(result): chance for result, chance in chances.items() if chance > 0}

    def surprise(self, outcome: Outcome, **change: Any) -> float:
        tally = _tally(outcome)
        chances = self.chances(outcome.case, **change)
        if tally.keys() - chances.keys():
            return math.inf
        return surprise([tally[result] for result in chances], list(chances.values()))

    def name_mistake(self, first: Outcome, outcomes: Sequence[Outcome]) -> Mistake | None:
        if named := mistake_that_fits(self.mistakes, outcomes, self.surprise):
            return named[0]
        draws = [Outcome(result) for result in first.value]
        return self.recognise(first.case, draws[0], draws)

    def look_closer(self, answer: Any, outcomes: Sequence[Outcome]) -> Mistake | None:
        """Symptoms are those of a function that always gives the same result."""
        return None


def _tally(outcome: Outcome) -> Counter[str]:
    return Counter(map(show, outcome.value))


def _in_words(shares: Mapping[str, float]) -> str:
    commonest = sorted(shares, key=shares.__getitem__, reverse=True)[:RESULTS_SHOWN]
    words = [f"{result} in {shares[result]:.1%}" for result in sorted(commonest)]
    return ", ".join(words) + (", ..." if len(shares) > RESULTS_SHOWN else "")
