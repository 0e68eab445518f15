"""A replay buffer is a class, so it is judged by a few short stories of pushes and samples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from autograder.driven import DrivenExercise
from autograder.drivers.dqn import OVERWRITTEN, numbered_transition, push_and_sample
from autograder.exercise import RETURNS_NOTHING, Case, Mistake, Progress
from autograder.report import Report, show
from autograder.values import close
from retro_gamer._support.errors import describe

FULL = "When the buffer is full, a new transition pushes out the oldest one, and only that one."
FAIR = "Every stored transition should have the same chance of being in a batch."
WHOLE = "A transition is one tuple: (state, action, reward, next_state, terminated)."
DRAWS = 600  # of at most 12 transitions: the chance that a fair sampler misses one is below 1e-20


class _Found(Exception):
    def __init__(self, slug: str, says: str, hint: str, got: Any, expected: Any) -> None:
        self.mistake, self.evidence = Mistake(slug, says, hint), {"you gave": show(got), "expected": str(expected)}


class ReplayBuffer(DrivenExercise):
    name, section, parameters = "ReplayBuffer", "Remembering", ("capacity",)
    shortcuts = ["retro_gamer.learners.replay:ReplayBuffer.push", "retro_gamer.learners.replay:ReplayBuffer.sample"]
    cases = {
        "one transition": {"capacity": 3, "pushes": 1, "batch_size": 1},
        "too few for a batch": {"capacity": 3, "pushes": 1, "batch_size": 2},
        "an empty buffer": {"capacity": 3, "pushes": 0, "batch_size": 1},
        "a batch from several": {"capacity": 4, "pushes": 3, "batch_size": 2},
        "just full": {"capacity": 2, "pushes": 2, "batch_size": 2},
        "one too many": {"capacity": 3, "pushes": 4, "batch_size": 1},
        "round and round": {"capacity": 4, "pushes": 11, "batch_size": 2},
    }

    def judge(self, answer: Any, cases: Sequence[Case], progress: Progress) -> Report:
        for case in cases:
            progress.case = case
            story = self.describe_case(case)
            outcome = self.drive(push_and_sample, answer, case, draws=DRAWS)
            try:
                self.follow(iter(outcome.value), **case)
            except _Found as found:
                return self.fail(found.mistake, story | found.evidence)
            except StopIteration:  # the story breaks off where the answer crashed
                assert outcome.error
                mistake = self.recognise(case, outcome, [])
                if mistake is None and case["pushes"] < case["batch_size"]:
                    mistake = self.too_early("").mistake
                return self.fail(mistake, story | {"it raised": describe(outcome.error)}, crashed=True)
        return Report(self.name, True, summary="passed.")

    @staticmethod
    def too_early(got: Any) -> _Found:
        return _Found(
            "samples-too-early", "it samples before it holds a whole batch.", "Compare the two sizes first.", got, None
        )

    def follow(self, events: Iterator[Any], capacity: int, pushes: int, batch_size: int) -> None:
        kept = list(range(pushes))[-capacity:]
        length = next(events)
        if length != 0:
            hint = "Each buffer needs an empty list of its own."
            raise _Found("starts-full", "a new buffer is not empty.", hint, length, 0)
        self.check_length(next(events), len(kept), pushes, capacity)
        if len(kept) < batch_size:
            batch, _ = next(events)
            if batch is not None:
                raise self.too_early(batch)
            return
        batches = []
        for _ in range(DRAWS):
            batch, length = next(events)
            batches.append(self.read_batch(batch, batch_size, len(kept)))
            if length != len(kept):
                hint = "Each is meant to be used many times."
                got = f"a length of {length} afterwards"
                raise _Found("sample-removes", "sampling removes transitions.", hint, got, len(kept))
        self.check_draws(batches, kept, batch_size)

    @staticmethod
    def check_length(length: int, expected: int, pushes: int, capacity: int) -> None:
        if length == expected:
            return
        slug, says, hint = "wrong-length", "it holds the wrong number of transitions.", FULL
        if pushes == 1 and length > 1:
            slug, says, hint = "stores-parts", "it stores the five parts separately.", WHOLE
        elif length == 0 and pushes <= capacity - 1:
            slug, says, hint = "stores-nothing", "push stores nothing.", WHOLE
        elif length == pushes:
            slug, says = "over-capacity", "it grows past its capacity."
        elif length == capacity - 1:
            slug, says = "forgets-too-early", "it forgets one transition too early."
        elif length <= 1 and pushes >= capacity:
            slug, says = "clears-when-full", "it empties itself when it is full."
        elif length == 1:
            slug, says, hint = "keeps-one", "it keeps only one transition.", "Does push add to the list, or replace it?"
        raise _Found(slug, says, hint, f"a length of {length}", expected)

    @staticmethod
    def read_batch(batch: Any, batch_size: int, held: int) -> list[int]:
        """Which transitions are in a batch, by the action that each was pushed with."""
        if batch is None and held == batch_size:
            raise _Found("no-batch", "it gives no batch when it holds exactly enough.",
                         "Is `<=` meant to be `<`? Does `sample` return what it picks?", None, "a list")  # fmt: skip
        if batch is None:
            raise _Found(RETURNS_NOTHING.slug, RETURNS_NOTHING.says, RETURNS_NOTHING.hint, None, "a list")
        if not isinstance(batch, list | tuple) or not all(isinstance(t, list | tuple) and len(t) == 5 for t in batch):
            raise _Found(
                "not-transitions", "its batch is not a list of transitions.", WHOLE, batch, "a list of 5-tuples"
            )
        if len(batch) != batch_size:
            raise _Found(
                "wrong-batch-size",
                "its batch is the wrong size.",
                "Use batch_size.",
                f"{len(batch)} transitions",
                batch_size,
            )
        for item in batch:
            right = numbered_transition(next((part for part in item if type(part) is int), 0))
            if any(close(part, [OVERWRITTEN]) for part in item):
                hint = "Games often reuse one array for every observation. Store a copy of both states."
                raise _Found(
                    "keeps-reference",
                    "it keeps the caller's array, which was changed afterwards.",
                    hint,
                    item,
                    show(right),
                )
            if close(item[3], right[0]) or close(item[0], right[3]):
                raise _Found("states-mixed-up", "it mixes up the state and the next state.", WHOLE, item, show(right))
            if not close(item, right):
                raise _Found(
                    "wrong-parts", "a transition's parts are changed or out of order.", WHOLE, item, show(right)
                )
        return [item[1] for item in batch]

    @staticmethod
    def check_draws(batches: list[list[int]], kept: list[int], batch_size: int) -> None:
        counts = Counter(n for batch in batches for n in batch)
        seen, expected = f"batches with actions {sorted(counts)}", f"actions {kept}"
        if not counts.keys() <= set(kept):
            if kept[-1] not in counts:
                raise _Found("forgets-newest", "when full, it forgets the newest transition.", FULL, seen, expected)
            raise _Found(
                "forgets-wrong-one",
                "when full, it keeps an old transition and forgets a later one.",
                FULL,
                seen,
                expected,
            )
        if len(kept) > batch_size and len({frozenset(batch) for batch in batches}) == 1:
            raise _Found("not-random", "it gives the same batch every time.", FAIR, seen, expected)
        if len(counts) < len(kept):
            raise _Found(
                "never-samples-some", "some transitions are never sampled.", f"{FAIR} Check both ends.", seen, expected
            )
        if batch_size > 1 and all(len(set(batch)) == 1 for batch in batches):
            raise _Found("repeats-one", "its batch is one transition, repeated.", FAIR, seen, expected)
        if len(kept) > batch_size > 1 and all(max(batch) - min(batch) == batch_size - 1 for batch in batches):
            raise _Found(
                "neighbours-only",
                "its batch is a run of neighbours.",
                "Neighbours are alike: mix them up.",
                seen,
                expected,
            )
        # By Hoeffding's bound, a fair share is this far out with a chance below 2 exp(-2 × 600 × 0.135²) = 6e-10.
        if any(abs(count / (DRAWS * batch_size) - 1 / len(kept)) > 0.135 for count in counts.values()):
            raise _Found(
                "uneven-sampling", "it favours some transitions.", FAIR, dict(counts), "similar counts for each action"
            )

    def describe_case(self, case: Case) -> dict[str, str]:
        return {
            "make": f"buffer = ReplayBuffer({case['capacity']})",
            "push": f"{case['pushes']} in all, with actions {list(range(case['pushes']))}",
            "then": f"len(buffer) and buffer.sample({case['batch_size']})",
        }
