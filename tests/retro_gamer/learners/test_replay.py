"""The replay buffer."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from retro_gamer.environments.vector import VectorStep
from retro_gamer.learners.replay import ReplayBuffer
from retro_gamer.learners.settings import Settings
from retro_gamer.learners.stores import DenseStore, SparseStore

CPU = torch.device("cpu")
CAPPED_AT = 1000  # added to the state where a capped step led


def seen(number):
    return np.array([[number, 0, 0]], np.float32)


def filled(story, store, size):
    """Step t starts in state t + 1 and pays t + 1. Its action is 1 for a "mistake", and otherwise 0."""
    buffer = ReplayBuffer(store, Settings(replay_size=size, games=1, gamma=0.5), CPU)
    buffer.start(seen(1))
    for t, event in enumerate(story):
        rewards = np.array([t + 1.0])
        flags = np.array([event == "end"]), np.array([event == "cap"])
        step = VectorStep(seen(t + 2), rewards, *flags, seen(t + 2 + CAPPED_AT))
        buffer.push(np.array([int(event == "mistake")]), rewards, step)
    return buffer


def prefers_action_0(states):
    return torch.tensor([[1.0, 0.0]]).repeat(len(states), 1)


@given(st.lists(st.sampled_from(["on", "on", "end", "cap", "mistake"]), min_size=3, max_size=60), st.booleans())
def test_a_batch_matches_a_plain_calculation_after_wrapping(story, sparse):
    store = SparseStore(3, 12, 10**4, dense=False) if sparse else DenseStore(seen(0)[0], 12, CPU)
    batch = filled(story, store, 12).sample(40, np.random.default_rng(0), prefers_action_0)
    for i, state in enumerate(batch.states.to_dense()[:, 0].tolist()):
        first = last = int(state) - 1
        while last < first + 2 and story[last] not in ("end", "cap") and story[last + 1] != "mistake":
            last += 1
        assert first >= len(story) - 12
        assert batch.actions[i] == (story[first] == "mistake")
        assert batch.rewards[i] == sum(0.5 ** (t - first) * (t + 1) for t in range(first, last + 1))
        assert batch.next_states.to_dense()[i, 0] == last + 2 + CAPPED_AT * (story[last] == "cap")
        assert batch.terminated[i] == (story[last] == "end")
        assert batch.gamma[i] == 0.5 ** (last - first + 1)


def test_a_death_is_sampled_no_more_often_than_any_other_step():
    buffer = filled(["on"] * 50 + ["end"] + ["on"] * 51, DenseStore(seen(0)[0], 200, CPU), 200)
    buffer.rewards[50] = -50
    states = buffer.sample(100_000, np.random.default_rng(0), prefers_action_0).states[:, 0]
    assert np.bincount(states.long())[1:] == pytest.approx([1000] * 100, rel=0.12)
