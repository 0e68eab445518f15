"""The DQN learns what it should, and each of its additions can be switched off."""

import ast
import re

import gymnasium as gym
import numpy as np
import pytest
import torch
from support.small_games import SmallGame
from support.training import OneState, mean, trainer_for

from retro_gamer import DQNTrainer, TrainedPolicy
from retro_gamer.learners import dqn, networks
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
def test_snake_passes_1000_in_25000_steps(tmp_path):
    trainer_for(tmp_path, steps=25_000).train()
    assert mean(TrainedPolicy(tmp_path), 50) > 1000 > 100 > mean(TrainedPolicy(tmp_path, "first"))
    assert "[INIT] MLP: 1736 → 128 → 64 → 5" in (tmp_path / "log.txt").read_text(encoding="utf-8")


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


SWITCHED_OFF = {
    "games": 1, "min_epsilon": 1, "learning_starts": 0, "n_step": 1, "double": False, "scale_rewards": False, "optimizer": "sgd",
    "weight_decay": 0, "slow_down": False, "target_rate": 1, "scale_inputs": False, "blank_board": False,
    "longest_hold": 1, "waves": False,
}  # fmt: skip


def test_the_additions_that_the_source_names_are_these():
    named = re.findall(r"  (\w+)=(\S+)$", dqn.__doc__ + networks.__doc__, re.MULTILINE)
    assert {name: ast.literal_eval(value) for name, value in named} == SWITCHED_OFF


def values_after_training(folder, **settings):
    all_on = {"learning_starts": 128, "exploration_steps": 200, "longest_hold": 4, "waves": True}
    trainer_for(folder, **all_on | settings).train(steps=320)
    policy = TrainedPolicy(folder)
    policy.env.reset(0)
    return list(policy.q_values(policy.env.game).values())


@pytest.mark.slow
def test_each_switch_changes_what_is_learned_but_sparse_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(dqn, "FULL_RATE_STEPS", 100)
    usual = pytest.approx(values_after_training(tmp_path / "usual"), abs=1e-4)
    assert values_after_training(tmp_path / "dense", sparse=False) == usual
    for name, off in SWITCHED_OFF.items():
        assert values_after_training(tmp_path / name, **{name: off}) != usual, name


def test_with_every_addition_off_it_is_lesson_5s_loop_and_passes_its_probe(tmp_path):
    def linear(inputs, actions):
        return torch.nn.Linear(inputs, actions, bias=False)

    lesson = {"network": linear, "learning_rate": 0.5, "gamma": 0.9, "batch_size": 16, "replay_size": 200}
    DQNTrainer(SmallGame("1 for ever"), tmp_path, quiet=True, **lesson, **SWITCHED_OFF).train(steps=700)
    assert TrainedPolicy(tmp_path, network=linear).q_values(0) == pytest.approx({0: 0, 1: 10}, abs=0.01)


def test_held_actions_leave_epsilon_as_the_share_of_steps_that_explore(tmp_path):
    learner = DQNTrainer(SmallGame("1 for ever"), tmp_path, longest_hold=8, min_epsilon=0.4, quiet=True).learner
    learner.start()
    learner.steps = 10**6
    prefers_action_0 = np.tile([1.0, 0.0], (32, 1))
    actions = np.array([learner.epsilon_greedy(prefers_action_0, 32 * t, learner.rng) for t in range(800)])
    assert actions.mean() == pytest.approx(0.2, abs=0.02)
    assert (np.diff(actions[:, -1].reshape(-1, 8)) == 0).all() and np.diff(actions[:8, :4], axis=0).any()


def test_a_buffer_too_small_for_the_late_start_still_learns(tmp_path):
    trainer = DQNTrainer(SmallGame("1 for ever"), tmp_path, replay_size=100, quiet=True)
    trainer.train(steps=640)
    assert trainer.metrics[-1]["loss"] > 0
