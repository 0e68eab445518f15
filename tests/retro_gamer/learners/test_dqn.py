"""The DQN learns what it should, and objects to what it cannot read."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from support.training import OneState, mean, trainer_for

from retro_gamer import DQNTrainer, TrainedPolicy
from retro_gamer.training import devices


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


def test_a_students_loss_is_used_and_its_targets_carry_no_gradient(tmp_path):
    seen = []

    def loss(batch, network, target_network):
        seen.append((target_network(batch.next_states).requires_grad, batch.terminated.dtype, batch.states.shape))
        return network(batch.states).mean()

    trainer_for(tmp_path, loss=loss).train(steps=600)
    assert set(seen) == {(False, torch.bool, (256, 1736))}
