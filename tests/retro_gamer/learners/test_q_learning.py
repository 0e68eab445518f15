"""The built-in Q-learning is the textbook's."""

import random
from collections import Counter

import pytest

from retro_gamer.learners.q_learning import choose_action, update_q, update_sarsa

TABLE = {("s", "left"): 2, ("t", "left"): 3, ("t", "right"): 5}


def test_q_learning_looks_ahead_to_the_best_action_and_sarsa_to_the_next():
    q_table = dict(TABLE)
    update_q(q_table, "s", "left", 1, "t", ["left", "right"], alpha=0.5, gamma=0.9)
    assert q_table == TABLE | {("s", "left"): 3.75}
    q_table = dict(TABLE)
    update_sarsa(q_table, "s", "left", 1, "t", "left", alpha=0.5, gamma=0.9)
    assert q_table == TABLE | {("s", "left"): 2.85}


def test_exploring_is_uniform_and_ties_are_broken_at_random():
    random.seed(0)
    counts = Counter(choose_action({(0, "c"): -1}, 0, ["a", "b", "c"], 0.3) for _ in range(10_000))
    assert counts == pytest.approx({"a": 4500, "b": 4500, "c": 1000}, abs=150)
