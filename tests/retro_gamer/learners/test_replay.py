"""The replay buffer."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from retro_gamer.environments.vector import VectorStep
from retro_gamer.learners.dqn import n_step_targets
from retro_gamer.learners.replay import ReplayBuffer
from retro_gamer.learners.settings import Settings
from retro_gamer.learners.stores import DenseStore, SparseStore

CPU = torch.device("cpu")
CAPPED_AT = 1000  # added to the state where a capped step led


def seen(number):
    return np.array([[number, 0, 0]], np.float32)


def filled(story, store, size):
    """Step t starts in state t + 1 and pays t + 1. Its action is 1 for a "mistake", and otherwise 0."""
    buffer = ReplayBuffer(store, Settings(replay_size=size, games=1, gamma=0.5, n_step=3), CPU)
    buffer.start(seen(1))
    for t, event in enumerate(story):
        rewards = np.array([t + 1.0])
        flags = np.array([event == "end"]), np.array([event == "cap"])
        step = VectorStep(seen(t + 2), rewards, *flags, seen(t + 2 + CAPPED_AT))
        buffer.push(np.array([int(event == "mistake")]), rewards, step)
    return buffer


@given(st.lists(st.sampled_from(["on", "on", "end", "cap", "mistake"]), min_size=1, max_size=60), st.booleans())
def test_targets_match_a_plain_calculation_after_wrapping(story, sparse):
    """The best action is always 0, and a state's value is its number."""
    store = SparseStore(3, 12, 10**4, dense=False) if sparse else DenseStore(seen(0)[0], 12, CPU)
    batch, carries_on = filled(story, store, 12).sample(41, np.random.default_rng(0))
    best_next = batch.next_states.to_dense()[:, 0]
    targets = n_step_targets(batch, carries_on, best_next, torch.zeros(41, dtype=torch.int64), n_step=3)
    for i, state in enumerate(batch.states.to_dense()[:, 0].tolist()):
        first = last = int(state) - 1
        rows_left_in_run = min(2 - i % 3, 40 - i)
        furthest = min(first + rows_left_in_run, len(story) - 1)
        while last < furthest and story[last] not in ("end", "cap") and story[last + 1] != "mistake":
            last += 1
        rewards = sum(0.5 ** (t - first) * (t + 1) for t in range(first, last + 1))
        value = 0 if story[last] == "end" else last + 2 + CAPPED_AT * (story[last] == "cap")
        assert first >= len(story) - 12
        assert batch.actions[i] == (story[first] == "mistake")
        assert targets[i] == rewards + 0.5 ** (last - first + 1) * value


def test_a_death_is_sampled_no_more_often_than_any_other_step_and_nor_are_the_oldest_and_newest():
    buffer = filled(["on"] * 50 + ["end"] + ["on"] * 49, DenseStore(seen(0)[0], 200, CPU), 200)
    buffer.rewards[50] = -50
    batch, _ = buffer.sample(100_000, np.random.default_rng(0))
    assert np.bincount(batch.states[:, 0].long())[1:] == pytest.approx([1000] * 100, rel=0.12)
