"""The replay buffer."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from retro_gamer.learners.replay import Replay

CPU = torch.device("cpu")


@given(st.lists(st.sampled_from(["on", "on", "end"]), min_size=3, max_size=60), st.sampled_from([1, 300]))
def test_replay_matches_a_plain_calculation_after_wrapping(story, length):
    def seen(t):
        return np.eye(1, length, dtype=np.float32) * (t + 1)

    replay = Replay(seen(0), 12, 1, 3, 0.5, False, CPU)
    state = replay.store.add(seen(0))
    for t, event in enumerate(story):
        after, ended = replay.store.add(seen(t + 1)), np.array([event == "end"])
        replay.add(state, np.array([t]), np.array([t + 1.0]), after, ended, ended)
        state = after
    batch = replay.sample(40, np.random.default_rng(0), None)
    for i, t in enumerate(batch.actions.tolist()):
        span = next((k + 1 for k in range(3) if story[t + k] == "end"), 3)
        assert t >= len(story) - 12
        assert batch.rewards[i] == sum(0.5**k * (t + k + 1) for k in range(span))
        assert (batch.states.to_dense()[i, 0], batch.next_states.to_dense()[i, 0]) == (t + 1, t + span + 1)
        assert batch.terminated[i] == (story[t + span - 1] == "end")
