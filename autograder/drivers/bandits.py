"""Lesson 9's drivers."""

import copy
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.drivers.loops import Call, Trace
from retro_gamer._support.time_limit import answered

CHOICES = (1, 1, 0, 2, 1, 4, 0, 3, 2, 1, 0)


def is_arm(choice: Any, arms: int) -> bool:
    """Whether it can be used as a position in a list of the arms."""
    return isinstance(choice, int | np.integer) and bool(0 <= choice < arms)


def tally_choices(function: Callable[..., Any], arguments: dict[str, Any], draws: int) -> tuple[list[int], list[Any]]:
    """How often each arm was chosen. It stops at a choice that is not an arm, which comes back in the second list."""
    tally = [0] * len(arguments["counts"])
    for _ in range(draws):
        choice = function(*arguments.values())
        answered()
        if not is_arm(choice, len(tally)):
            return tally, [copy.copy(choice)]
        tally[choice] += 1
    return tally, []


def trace_loop(loop: Callable[..., Any], arguments: dict[str, Any]) -> Iterator[Call]:
    """No two rewards are alike, and nor are two means, so the trace shows where each number came from."""
    trace = Trace(longest=1000)
    choices = itertools.cycle(CHOICES)
    rewards = itertools.count(10.5)
    means = itertools.count(0.125, 0.25)

    def pull(arm: Any) -> float:
        reward = next(rewards)
        trace.record("pull", {"arm": arm}, reward)
        return reward

    def choose(values: Any, counts: Any) -> int:
        arm: int = next(choices) % arguments["arms"]
        trace.record("choose", {"values": values, "counts": counts}, arm)
        return arm

    def running_mean(mean: Any, reward: Any, count: Any) -> float:
        new_mean = next(means)
        trace.record("running_mean", {"mean": mean, "reward": reward, "count": count}, new_mean)
        return new_mean

    yield from trace.follow(lambda: loop(pull, arguments["arms"], choose, running_mean, arguments["steps"]))
