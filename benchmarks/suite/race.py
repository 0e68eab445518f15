"""One learner, one task, one seed: how long until it has learned?"""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from examiner import Examiner
from tasks import Task

FIRST_TEST = 0.25  # seconds
GROWTH = 1.1  # of the training time, from one test to the next


class Result(NamedTuple):
    has_learned: bool
    seconds: float
    steps: int
    reward: float

    def __str__(self) -> str:
        if self.has_learned:
            return f"{self.seconds:.1f} s, {self.steps:,} steps"
        return f"gave up at {self.seconds:.0f} s, {self.steps:,} steps, with {self.reward:.3g}"


def race(make_learner: Callable[[], Any], task: Task, seed: int, give_up: float) -> Result:
    """Making the learner is timed, with all that it measures. Loading torch, and the tests, are not."""
    torch.set_num_threads(1)
    torch.optim.Adam([torch.zeros(1)])  # the first optimiser loads more of torch
    examiner = Examiner(task, seed)
    start = time.perf_counter()
    learner = make_learner()
    seconds = time.perf_counter() - start
    test_due = max(FIRST_TEST, task.first_test)
    while True:
        start = time.perf_counter()
        learner.train_a_little()
        seconds += time.perf_counter() - start
        if seconds >= min(test_due, give_up):
            test_due = seconds * GROWTH
            reward = examiner.mean_reward(learner.policy)
            if reward >= task.threshold or seconds >= give_up:
                return Result(reward >= task.threshold, seconds, learner.steps, reward)
