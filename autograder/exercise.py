"""How an answer is judged: run it on small cases, then find the known wrong rule that behaves as it does."""

import copy
import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder import probing, symptoms
from autograder.crashes import recognise_crash, with_its_place
from autograder.mistakes import CHANGES_ARGUMENT as CHANGES_ARGUMENT
from autograder.mistakes import ENDLESS_LOOP as ENDLESS_LOOP
from autograder.mistakes import KEEPS_WAITING as KEEPS_WAITING
from autograder.mistakes import NOT_A_FUNCTION as NOT_A_FUNCTION
from autograder.mistakes import NOT_WRITTEN as NOT_WRITTEN
from autograder.mistakes import RETURNS_NOTHING as RETURNS_NOTHING
from autograder.mistakes import TOO_SLOW as TOO_SLOW
from autograder.mistakes import UNDEFINED_NAME as UNDEFINED_NAME
from autograder.mistakes import WRONG_ARGUMENTS as WRONG_ARGUMENTS
from autograder.mistakes import Mistake as Mistake
from autograder.outcome import Case as Case
from autograder.outcome import Outcome as Outcome
from autograder.outcome import at_random as at_random
from autograder.report import Report, first_difference, show
from autograder.slips import Formula
from autograder.suspects import Evidence, one_of, one_pair_of, one_slip_of
from autograder.values import close, without_zeros
from autograder.values import is_number as is_number
from retro_gamer._support.errors import describe
from retro_gamer._support.time_limit import SLOW, WAITING, OutOfTime, answered, charged


@dataclass
class Progress:
    """The case being tried, so that it can be shown if the answer never comes back."""

    case: Case | None = None
    hidden: bool = False


class Exercise:
    """A function that the student writes. Subclass it, and give:

    - `name`, and the `section` of the lesson to reread;
    - `cases`, by name, smallest first: the first that fails is the one shown;
    - `rule`, the right answer, with keyword arguments that can make it wrong;
    - `mistakes`, each setting some of those keywords.

    docs/checks.md explains the optional `random_cases`, `formulas`, `traits`, `simplifications` and `crash_hints`.
    """

    name: str
    section: str
    cases: Mapping[str, Case]
    mistakes: Sequence[Mistake] = ()
    rule: Callable[..., Any]
    random_cases: Sequence[Case] = ()
    formulas: Sequence[Formula] = ()
    traits: Sequence[symptoms.Trait] = ()
    simplifications: Sequence[probing.Simplification] = ()
    crash_hints: Mapping[str, str] = {}  # a crash's slug -> a hint that suits this exercise better
    parameters: Sequence[str] | None = None  # where they are not simply the keys of a case
    got_label = "you returned"
    tolerance = 1e-6
    seconds = 3.0  # of processor time, for one call of the answer
    endless_loop = ENDLESS_LOOP
    try_pairs = True  # also look for two mistakes at once

    def __init_subclass__(cls) -> None:
        """What was written for one rule and its cases may not suit a subclass that has its own."""
        super().__init_subclass__()
        if "rule" in vars(cls) or "cases" in vars(cls):
            for name in ("random_cases", "formulas", "traits", "simplifications"):
                setattr(cls, name, vars(cls).get(name, ()))

    def diagnose(self, answer: Any, hidden: Sequence[Case], progress: Progress) -> Report:
        if not callable(answer):
            return self.fail(NOT_WRITTEN if answer is None else NOT_A_FUNCTION, {"it is": show(answer)})
        parameters = list(self.parameters or next(iter(self.cases.values())))
        try:
            inspect.signature(answer).bind(*parameters)
        except TypeError:
            yours = f"{self.name}{inspect.signature(answer)}"
            wanted = f"{self.name}({', '.join(parameters)})"
            return self.fail(WRONG_ARGUMENTS, {"yours": yours, "expected": wanted})
        except ValueError:
            pass  # a built-in with no signature: its behaviour will tell
        report = self.judge_visible(answer, progress)
        if not report.passed:
            return report
        if not hidden:
            more = [f"{len(self.random_cases)} more, made at random"] if self.random_cases else []
            return replace(report, evidence={"✓": "\n".join([*self.cases, *more])})
        progress.hidden = True
        report = self.judge(answer, [*hidden], progress)
        if report.passed:
            return replace(report, summary="passed the hidden cases.", hint="")
        hint = "Does it follow the rule for any input, or only for ones like the examples?"
        return self.fail(Mistake("fails-hidden-case", "it passes the visible cases, but not a hidden one.", hint), {})

    def judge_visible(self, answer: Any, progress: Progress) -> Report:
        return self.judge(answer, [*self.cases.values(), *self.random_cases], progress)

    def judge(self, answer: Any, cases: Sequence[Case], progress: Progress) -> Report:
        outcomes = self.ask_all(answer, cases, progress)
        with charged(False):
            report = self.verdict(cases, outcomes)
            if report.passed or report.mistake or progress.hidden or not self.random_cases:
                return report
            if any(outcome.error for outcome in outcomes):
                return report
            mistake = self.look_closer(answer, outcomes)
            return self.fail(mistake, self.evidence_of_wrong_kind(outcomes) or report.evidence) if mistake else report

    def ask_all(self, answer: Any, cases: Sequence[Case], progress: Progress) -> list[Outcome]:
        outcomes = []
        for case in cases:
            progress.case = case
            outcomes.append(replace(self.ask(answer, case), case=case))
        progress.case = None
        return outcomes

    def ask(self, answer: Any, case: Case) -> Outcome:
        with charged(True):
            return self.run(answer, case)

    def verdict(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Report:
        expected = [self.run(self.rule, case) for case in cases]
        for right in expected:
            if right.error:
                raise right.error  # the case is at fault, not the student
        wrong = [i for i, outcome in enumerate(outcomes) if not self.same(outcome, expected[i])]
        if not wrong:
            for case, outcome in zip(cases, outcomes, strict=True):
                if outcome.changed:
                    after = {f"{name} afterwards": show(value) for name, value in outcome.changed.items()}
                    return self.fail(CHANGES_ARGUMENT, self.describe_case(case) | after)
            return Report(self.name, True, summary="passed.")
        first = wrong[0]
        found = self.match_rules(cases, outcomes, wrong)
        if len(found) == 2:  # show a case on which the mistake that is named matters
            first = next((i for i in wrong if not self.same(self.run_wrongly(cases[i], found[:1]), expected[i])), first)
        mistake = found[0] if found else self.recognise(cases[first], outcomes[first], outcomes)
        crashes = [i for i in wrong if outcomes[i].error]
        if mistake is None and crashes:  # a wrong number with no name says less than a crash does
            first = crashes[0]
            mistake = self.recognise(cases[first], outcomes[first], outcomes)
        if mistake is None and outcomes[first].changed:
            mistake = CHANGES_ARGUMENT
        evidence = self.describe_case(cases[first]) | self.describe_outcome(
            cases[first], outcomes[first], expected[first]
        )
        report = self.fail(mistake, evidence, crashed=outcomes[first].error is not None)
        if len(found) == 2:
            report.summary = f"it acts as if it had two mistakes. The first: {found[0].says}"
            report.hint += f" There is a second mistake too: {found[1].says}"
        return report

    def call(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        """Call an answer, and return whatever is to be compared."""
        return function(*arguments.values())

    def copy_of(self, case: Case) -> dict[str, Any]:
        return copy.deepcopy(dict(case))

    def attempt(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Outcome:
        try:
            return Outcome(self.call(function, arguments))
        except (Exception, SystemExit) as error:
            return Outcome(error=error)
        finally:
            answered()

    def run(self, function: Callable[..., Any], case: Case) -> Outcome:
        arguments = self.copy_of(case)
        outcome = self.attempt(function, arguments)
        outcome.case = case
        if outcome.error is None:
            outcome.changed = self.changes(arguments, case)
        return outcome

    def changes(self, left: dict[str, Any], case: Case) -> dict[str, Any]:
        return {name: value for name, value in left.items() if not self.untouched(name, value, case[name])}

    def untouched(self, name: str, after: Any, before: Any) -> bool:
        return close(without_zeros(after), without_zeros(before)) if name == "q_table" else close(after, before)

    def same(self, got: Outcome, expected: Outcome) -> bool:
        if got.error or expected.error:
            return type(got.error).__name__ == type(expected.error).__name__
        return close(got.value, expected.value, self.tolerance)

    def run_wrongly(self, case: Case, mistakes: Sequence[Mistake]) -> Outcome:
        change = {key: value for mistake in mistakes for key, value in mistake.change.items()}
        return self.attempt(lambda *arguments: self.rule(*arguments, **change), self.copy_of(case))

    def suspects(self) -> Iterator[tuple[Mistake, ...]]:
        yield from ((mistake,) for mistake in self.mistakes)
        if self.try_pairs:
            pairs = itertools.combinations(self.mistakes, 2)
            yield from (pair for pair in pairs if pair[0].change.keys().isdisjoint(pair[1].change))

    def match_rules(self, cases: Sequence[Case], outcomes: Sequence[Outcome], wrong: list[int]) -> tuple[Mistake, ...]:
        """The simplest wrong rule that behaves as the answer does: a mistake, a slip, or a pair of mistakes."""
        if all(outcome.error for outcome in outcomes):
            return ()
        evidence = Evidence(cases, outcomes, wrong, self.run_wrongly, self.behaves_alike)
        if fitting := list(filter(evidence.fits, self.mistakes)):
            return one_of(fitting)
        if evidence.wrong_values <= {"None"} or self.plain_symptom(outcomes):
            return ()  # these can come about in too many ways
        for formula in self.formulas:
            if fitting := list(filter(evidence.fits, formula.mistakes)):
                return one_slip_of(fitting)
        if any(outcome.error for outcome in outcomes) and self.random_cases:
            return ()  # the crash says more
        pairs = [pair for pair in self.suspects() if len(pair) == 2 and evidence.fits(*pair)]
        return one_pair_of(list(filter(evidence.needs_both, pairs)))

    def behaves_alike(self, got: Outcome, suspect: Outcome) -> bool:
        return self.same(got, suspect)

    def recognise(self, case: Case, outcome: Outcome, outcomes: Sequence[Outcome]) -> Mistake | None:
        """Name a mistake that is not a wrong rule, such as a crash, from the first failing case."""
        if outcome.error is not None:
            crash = recognise_crash(outcome.error, self.name)
            if crash is None:
                return None
            crash = Mistake(crash.slug, crash.says, self.crash_hints.get(crash.slug, crash.hint))
            return with_its_place(crash, outcome.error, self.name)
        if outcome.value is not None:
            return symptoms.recognise_unfinished(outcome.value)
        if any(other.value is not None for other in outcomes):
            return Mistake(RETURNS_NOTHING.slug, "in some cases it returns nothing.", RETURNS_NOTHING.hint)
        return RETURNS_NOTHING

    def plain_symptom(self, outcomes: Sequence[Outcome]) -> Mistake | None:
        if not self.random_cases or any(outcome.error for outcome in outcomes):
            return None
        return symptoms.recognise_plain([self.compare(outcome) for outcome in outcomes])

    def look_closer(self, answer: Any, outcomes: Sequence[Outcome]) -> Mistake | None:
        """For an answer that never crashed, and that nothing else has named: what do its results have in common?"""
        results = [self.compare(outcome) for outcome in outcomes]
        probe = probing.Probe(results, lambda case: self.compare(replace(self.ask(answer, case), case=case)))
        return (
            probe.memory()
            or symptoms.recognise_plain(results)
            or symptoms.recognise_pattern(results)
            or probe.ignored_argument(self.arguments_to_vary())
            or symptoms.recognise_trait(results, self.traits)
            or probe.faulty_part(self.simplifications)
        )

    def evidence_of_wrong_kind(self, outcomes: Sequence[Outcome]) -> dict[str, str]:
        """That symptom is named first, and may not show in the first case that fails."""
        for outcome in outcomes:
            result = self.compare(outcome)
            if not result.is_right and symptoms.recognise_wrong_kind(result.got, result.expected):
                expected = self.run(self.rule, outcome.case)
                return self.describe_case(outcome.case) | self.describe_outcome(outcome.case, outcome, expected)
        return {}

    def compare(self, outcome: Outcome) -> symptoms.Result:
        expected = self.run(self.rule, outcome.case)
        is_right = expected.error is None and self.same(outcome, expected)  # a probe may make a case that has no answer
        return symptoms.Result(outcome.case, self.result_of(outcome), self.result_of(expected), is_right)

    def result_of(self, outcome: Outcome) -> Any:
        """The number, or list of numbers, in which to look for symptoms. None after a crash."""
        return outcome.value

    def arguments_to_vary(self) -> Sequence[str]:
        return [] if self.parameters else list(self.random_cases[0])

    def describe_case(self, case: Case) -> dict[str, str]:
        """Big arguments on lines of their own, then the call."""
        lines = {name: show(value) for name, value in case.items() if isinstance(value, dict) or len(show(value)) > 24}
        last_big = max((i for i, name in enumerate(case) if name in lines), default=0)
        words = []
        for i, (name, value) in enumerate(case.items()):
            if name in lines:
                words.append(name)
            elif i < last_big:
                words.append(show(value))
            else:
                words.append(f"{name}={show(value)}")
        return lines | {"call": f"{self.name}({', '.join(words)})"}

    def describe_outcome(self, case: Case, got: Outcome, expected: Outcome) -> dict[str, str]:
        line = {"it raised": describe(got.error)} if got.error else {self.got_label: show(got.value)}
        difference = {} if got.error else first_difference(got.value, expected.value, self.tolerance)
        return line | {"expected": show(expected.value)} | difference

    def fail(self, mistake: Mistake | None, evidence: dict[str, str], crashed: bool = False) -> Report:
        if mistake and mistake.slug == NOT_WRITTEN.slug:
            return Report(self.name, False, mistake.slug, mistake.says, {}, mistake.hint)
        reread = f'See "{self.section}" above.'
        if mistake is None:
            summary = "it crashed." if crashed else "it gives the wrong answer."
            hint = f"Work this case out on paper, then follow your code through it line by line. {reread}"
            return Report(self.name, False, None, summary, evidence, hint)
        return Report(self.name, False, mistake.slug, mistake.says, evidence, f"{mistake.hint} {reread}")

    def never_finished(self, progress: Progress) -> Report:
        return self.fail(self.endless_loop, self.describe_progress(progress))

    def out_of_time(self, stop: OutOfTime, progress: Progress) -> Report:
        if stop.reason == WAITING:
            return self.fail(KEEPS_WAITING, self.describe_progress(progress) | {"it waited": f"{stop.seconds:g} s"})
        if stop.reason == SLOW:
            return self.fail(TOO_SLOW, {"it used": f"{stop.seconds:g} s of processor time in all"})
        report = self.never_finished(progress)
        report.evidence["it used"] = f"{stop.seconds:g} s of processor time in one call"
        return report

    def describe_progress(self, progress: Progress) -> dict[str, str]:
        return self.describe_case(progress.case) if progress.case and not progress.hidden else {}
