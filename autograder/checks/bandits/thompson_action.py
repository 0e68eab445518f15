"""Thompson sampling. The answer is random, so it is judged by how often each arm comes back."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.chances import IMPOSSIBLE, mistake_that_fits, surprise
from autograder.checks.bandits.arms import name_stray
from autograder.driven import DrivenExercise
from autograder.drivers.bandits import tally_choices
from autograder.exercise import CHANGES_ARGUMENT, Case, Mistake, Outcome, Progress
from autograder.report import Report, show
from retro_gamer._support.errors import describe

DRAWS = 1200
# Chances from 0 to 1, closer together at the ends, where a belief can be steep.
GRID = np.sin((np.arange(1000) + 0.5) * np.pi / 2000) ** 2

BETA = "An arm's draw is random.betavariate(its wins + 1, its losses + 1). Its losses are its count less its wins."
HIGHEST = "Draw once for every arm, and return the arm whose draw is highest."


def _chances_of_being_highest(beliefs: Sequence[tuple[float, float]]) -> list[float]:
    """For one draw from each of these Beta distributions."""
    logs = np.array([(a - 0.5) * np.log(GRID) + (b - 0.5) * np.log(1 - GRID) for a, b in beliefs])
    masses = np.exp(logs - logs.max(axis=1, keepdims=True))
    masses /= masses.sum(axis=1, keepdims=True)
    below = masses.cumsum(axis=1) - masses / 2
    return [float(mass @ np.delete(below, arm, axis=0).prod(axis=0)) for arm, mass in enumerate(masses)]


def _percentages(shares: Sequence[float]) -> str:
    return ", ".join(f"arm {arm} {share:.0%}" for arm, share in enumerate(shares))


class ThompsonAction(DrivenExercise):
    """An arm with hundreds of pulls draws nearly the same number each time, so it measures the other arm's belief."""

    name = "thompson_action"
    section = "Thompson sampling: act on a guess"
    cases = {
        "one arm looks better": {"wins": [1, 3], "counts": [4, 4]},
        "nothing has been tried": {"wins": [0, 0, 0], "counts": [0, 0, 0]},
        "an untried arm against a good one": {"wins": [850, 0], "counts": [1000, 0]},
        "one win": {"wins": [1, 700], "counts": [1, 1000]},
        "one loss": {"wins": [300, 0], "counts": [1000, 1]},
        "poor arms": {"wins": [0, 10], "counts": [8, 100]},
        "three arms": {"wins": [12, 2, 4], "counts": [20, 6, 7]},
    }

    @staticmethod
    def rule(
        wins: list[int],
        counts: list[int],
        belief: Callable[[int, int], tuple[float, float]] = lambda won, lost: (won + 1, lost + 1),
        untried_first: bool = False,
    ) -> list[float]:
        """How often each arm is chosen."""
        if untried_first and 0 in counts:
            return [float(arm == counts.index(0)) for arm in range(len(counts))]
        return _chances_of_being_highest([belief(won, count - won) for won, count in zip(wins, counts, strict=True)])

    mistakes = [
        Mistake("pulls-as-losses", "it counts every pull as a loss, even one that won.", BETA,
                belief=lambda won, lost: (won + 1, won + lost + 1)),
        Mistake("prefers-losers", "it acts as if it took the lowest draw, or had wins and losses swapped.", f"{BETA} {HIGHEST}",
                belief=lambda won, lost: (lost + 1, won + 1)),
        Mistake("ignores-losses", "its draws do not depend on the losses.", BETA, belief=lambda won, lost: (won + 1, 1)),
        Mistake("ignores-wins", "its draws do not depend on the wins.", BETA, belief=lambda won, lost: (1, lost + 1)),
        Mistake("pulls-as-wins", "it counts every pull as a win, even one that lost.", BETA,
                belief=lambda won, lost: (won + lost + 1, lost + 1)),
        Mistake("all-arms-alike", "it picks every arm equally often, whatever its wins.", BETA, belief=lambda won, lost: (1, 1)),
        Mistake("one-only-for-zero", "it turns a 0 into 1, in place of adding 1 to every number.", BETA,
                belief=lambda won, lost: (max(won, 1), max(lost, 1))),
        Mistake("adds-too-much", "it adds 2 to the wins and the losses.", BETA, belief=lambda won, lost: (won + 2, lost + 2)),
        Mistake("adds-too-much", "it adds 2 to the wins.", BETA, belief=lambda won, lost: (won + 2, lost + 1)),
        Mistake("adds-too-much", "it adds 2 to the losses.", BETA, belief=lambda won, lost: (won + 1, lost + 2)),
        Mistake("adds-too-little", "it adds less than 1 to the wins and the losses.", BETA,
                belief=lambda won, lost: (won + 0.5, lost + 0.5)),
        Mistake("untried-first", "it always picks an untried arm, as UCB does.",
                f"An untried arm has a belief too, and takes its chance with the rest. {HIGHEST}", untried_first=True),
    ]  # fmt: skip

    def judge(self, answer: Any, cases: Sequence[Case], progress: Progress) -> Report:
        outcomes = []
        for case in cases:
            progress.case = case
            outcome = self.drive(tally_choices, answer, case, draws=DRAWS)
            if report := self.report_fault(outcome):
                return report
            outcomes.append(outcome)
        progress.case = None
        wrong = [outcome for outcome in outcomes if self.surprise(outcome) >= IMPOSSIBLE]
        if not wrong:
            return Report(self.name, True, summary="passed.")
        first = wrong[0]
        tally, _ = first.value
        shares = {
            f"in {DRAWS} calls": _percentages([count / DRAWS for count in tally]),
            "expected about": _percentages(self.rule(first.case["wins"], first.case["counts"])),
        }
        return self.fail(self.name_mistake(outcomes), self.describe_case(first.case) | shares)

    def report_fault(self, outcome: Outcome) -> Report | None:
        """For what goes wrong before there is anything to count."""
        call = self.describe_case(outcome.case)
        if outcome.error:
            mistake = self.recognise(outcome.case, outcome, [outcome])
            return self.fail(mistake, call | {"it raised": describe(outcome.error)}, crashed=True)
        if outcome.changed:
            return self.fail(CHANGES_ARGUMENT, call | {"it changed": ", ".join(outcome.changed)})
        _, strays = outcome.value
        if strays:
            return self.fail(name_stray(strays[0]), call | {self.got_label: show(strays[0])})
        return None

    def recognise(self, case: Case, outcome: Outcome, outcomes: Sequence[Outcome]) -> Mistake | None:
        said = str(outcome.error)
        if isinstance(outcome.error, ValueError) and ("gammavariate" in said or said in ("a <= 0", "b <= 0")):
            return Mistake("beta-of-zero", "it asks for a Beta draw with a number that is 0 or less.", BETA)
        return super().recognise(case, outcome, outcomes)

    def surprise(self, outcome: Outcome, **change: Any) -> float:
        tally, _ = outcome.value
        return surprise(tally, self.rule(outcome.case["wins"], outcome.case["counts"], **change))

    def name_mistake(self, outcomes: Sequence[Outcome]) -> Mistake:
        if named := mistake_that_fits(self.mistakes, outcomes, self.surprise):
            return named[0]
        tallies = [outcome.value[0] for outcome in outcomes]
        if all(tally[0] == DRAWS for tally in tallies):
            return Mistake("always-first", "it always picks the first arm.", f"{HIGHEST} Is `return` inside the loop?")
        if all(tally[-1] == DRAWS for tally in tallies):
            hint = f"{HIGHEST} Does it remember the highest draw so far?"
            return Mistake("always-last", "it always picks the last arm.", hint)
        if all(DRAWS in tally for tally in tallies if len(tally) == 2):
            hint = f"Draw afresh in every call, and do not set a seed inside the function. {BETA}"
            return Mistake("not-random", "given the same two arms, it makes the same choice every time.", hint)
        return Mistake("wrong-shares", "it does not pick each arm as often as it should.", f"{BETA} {HIGHEST}")
