"""The DQN learns what it should, and objects to what it cannot read."""

import itertools
import time

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from test_tabular import OneState

from retro_gamer import DQNTrainer, GameEnvironment, RetroGamerError, TrainedPolicy
from retro_gamer.learners.dqn import huber_loss
from retro_gamer.learners.replay import Replay
from retro_gamer.learners.sparse import FirstLayer, SparseStore
from retro_gamer.training import devices

CPU = torch.device("cpu")


def trainer_for(folder, game="snake", changes=(), **settings):
    env = GameEnvironment.load(game, **dict(changes))
    return DQNTrainer(env.create_game, env.metadata, folder, **{"quiet": True, "device": "cpu", **settings})


def mean(policy, episodes=10):
    return np.mean([game.reward for game in policy.evaluate(episodes)])


@pytest.mark.parametrize(("flags", "max_steps", "value"), [
    ({}, 1, 5), ({}, 2, 5), ({}, 50, 5), ({"truncated": True}, 50, 5), ({"terminated": True}, 50, 1),
])  # fmt: skip
@pytest.mark.slow
def test_a_cap_is_not_an_ending(tmp_path, flags, max_steps, value):
    settings = {
        "gamma": 0.8,
        "max_steps": max_steps,
        "games": 4,
        "batch_size": 16,
        "target_rate": 0.2,
        "hidden_sizes": [16],
    }
    DQNTrainer.from_gymnasium(lambda: OneState(**flags), tmp_path, learning_rate=0.01, quiet=True, **settings).train(
        steps=2000
    )
    assert TrainedPolicy(tmp_path).q_values(0) == {0: pytest.approx(value, rel=0.05)}


@pytest.mark.slow
def test_snake_passes_1000_in_40000_steps(tmp_path):
    trainer_for(tmp_path, steps=40_000).train()
    assert mean(TrainedPolicy(tmp_path)) > 1000 > 100 > mean(TrainedPolicy(tmp_path, "first"))
    assert "[INIT] MLP: 1736 → 128 → 64 → 5" in (tmp_path / "log.txt").read_text(encoding="utf-8")


@pytest.mark.slow
def test_cartpole_learns(tmp_path):
    DQNTrainer.from_gymnasium(lambda: gym.make("CartPole-v1"), tmp_path, quiet=True).train(steps=40_000)
    assert mean(TrainedPolicy(tmp_path)) > 120


class Lamp(gym.Env):
    """An image whose red or green plane is lit. The right action says which."""

    action_space, observation_space = gym.spaces.Discrete(2), gym.spaces.Box(0, 255, (8, 10, 3), np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.lit, image = self.np_random.integers(2), np.zeros((8, 10, 3), np.uint8)
        image[..., self.lit] = 255
        return image, {}

    def step(self, action):
        return self.observation_space.low, float(action == self.lit), True, False, {}


def needs(device):
    return pytest.param(
        device, marks=pytest.mark.skipif(device not in devices.accelerators(), reason=f"needs a {device} GPU")
    )


@pytest.mark.parametrize("device", ["cpu", needs("cuda"), needs("mps")])
def test_a_cnn_learns_from_images_and_its_run_opens_on_the_cpu(tmp_path, device):
    DQNTrainer.from_gymnasium(Lamp, tmp_path, device=device, quiet=True).train(steps=3000)
    assert mean(TrainedPolicy(tmp_path), 20) == 1
    assert "CNN: 3×8×10" in (tmp_path / "log.txt").read_text(encoding="utf-8")
    DQNTrainer.from_gymnasium(Lamp, tmp_path, device="cpu", quiet=True).train(steps=1000)


def test_a_seed_repeats_a_run_however_it_is_sliced(tmp_path):
    def weights(name, seed, slices):
        trainer = trainer_for(tmp_path / name, seed=seed)
        for steps in slices:
            trainer.train(steps=steps)
        return TrainedPolicy(tmp_path / name).network.first.weight

    assert torch.equal(weights("a", 1, [1280]), weights("b", 1, [640, 640]))
    assert not torch.equal(TrainedPolicy(tmp_path / "a").network.first.weight, weights("c", 2, [1280]))


def test_a_slow_machine_saves_more_often_but_draws_the_same_curve(tmp_path):
    def slow_loss(*arguments):
        time.sleep(0.02)
        return huber_loss(*arguments)

    trainer = trainer_for(tmp_path, "snake20", loss=slow_loss)
    trainer.train(steps=1600)
    assert [row["steps"] for row in trainer.run.metrics()] == [512, 1024, 1536, 1600]
    assert len(trainer.run.checkpoints()) > 2


def test_a_students_loss_is_used_and_its_targets_carry_no_gradient(tmp_path):
    seen = []

    def loss(batch, network, target_network):
        seen.append((target_network(batch.next_states).requires_grad, batch.terminated.dtype, batch.states.shape))
        return network(batch.states).mean()

    trainer_for(tmp_path, loss=loss).train(steps=600)
    assert set(seen) == {(False, torch.bool, (256, 1736))}


@given(st.integers(0, 1000))
def test_the_sparse_first_layer_matches_a_dense_one(seed):
    random = np.random.default_rng(seed)
    rows = (random.normal(size=(6, 300)) * (random.random((6, 300)) < random.choice([0, 0.01, 0.3]))).astype(np.float32)
    store, layer, scale = SparseStore(300, 8, 10**5, dense=False), FirstLayer(300, 5), torch.rand(300)
    torch.nn.init.normal_(layer.weight)
    outputs = [layer(x, scale) for x in (store.get(store.add(rows)), torch.from_numpy(rows))]
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=1e-4)
    gradients = [torch.autograd.grad(output.sin().sum(), layer.weight)[0] for output in outputs]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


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


def test_the_sparse_store_forgets_when_its_memory_is_used_up():
    store = SparseStore(10, capacity=100, memory=8 * 25, dense=True)
    for n in range(1, 8):
        store.add(np.full((1, 10), n, np.float32))
    assert store.oldest == 5 and store.get(np.array([5, 6])).tolist() == [[6] * 10, [7] * 10]


def after(calls, value):
    count = itertools.count()
    return lambda game: value if next(count) > calls else np.ones(3)


@pytest.mark.parametrize(("changes", "says"), [
    ({}, "not an array"),
    ({"observation_function": lambda game: np.ones((2, 2))}, "not 1-D"),
    ({"observation_function": lambda game: np.ones(3), "character_set": "ab", "board_size": (2, 2)}, "shorter than its board"),
    ({"observation_function": lambda game: np.ones(3), "spatial": True}, "where the board is"),
    ({"observation_function": after(2500, np.array([1, np.inf, 1]))}, "(?s)not finite.*Number 1"),
    ({"observation_function": after(2500, np.ones(4))}, "(?s)changed length.*3 numbers at the start and 4 on step"),
])  # fmt: skip
def test_a_bad_observation_is_explained(tmp_path, changes, says):
    with pytest.raises(RetroGamerError, match=says):
        trainer_for(tmp_path, "babysnake", changes).train(steps=2000)


@pytest.mark.parametrize("settings", [{"learning_rate": 1000}, {"loss": lambda b, n, t: n(b.states).mean() * np.nan}])
def test_divergence_is_reported_and_never_saved(tmp_path, settings):
    with pytest.raises(RetroGamerError, match="diverged"):
        trainer_for(tmp_path, **settings).train(steps=5000)
    assert TrainedPolicy(tmp_path).network.first.weight.abs().max() < 10


@pytest.mark.parametrize(("settings", "says"), [
    ({"learning_rat": 1}, "Did you mean 'learning_rate'"), ({"gamma": 2}, "from 0 to 1"), ({"steps": 0.5}, "whole number"),
])  # fmt: skip
def test_a_bad_setting_writes_nothing(tmp_path, settings, says):
    with pytest.raises(RetroGamerError, match=says):
        trainer_for(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_auto_takes_an_accelerator_only_where_it_pays(monkeypatch):
    monkeypatch.setattr(devices, "accelerators", lambda: ["cuda"])
    chosen = [devices.choose_device("auto", *job)[0].type for job in [(True, 64), (False, 4096), (False, 256)]]
    assert chosen == ["cuda", "cuda", "cpu"]
    with pytest.raises(RetroGamerError, match="no mps device"):
        devices.choose_device("mps", True, 64)
