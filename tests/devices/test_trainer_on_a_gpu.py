"""The DQN's trainer, on the stand-in and on any real GPU."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from support.gpu import real_gpus, stand_in_gpu

from retro_gamer import DQNTrainer, GameEnvironment, RetroGamerError, TrainedPolicy
from retro_gamer.experiments import run_seeds

pytestmark = pytest.mark.slow

BRIEF = {"quiet": True, "games": 8, "learning_starts": 64, "batch_size": 16, "replay_size": 400}
ON_EVERY_KIND = pytest.mark.parametrize("device", ["stand-in cuda", "stand-in mps", *real_gpus()], indirect=True)


class Noise(gym.Env):
    """Its rewards are numpy's float64, and some of its episodes are capped."""

    action_space = gym.spaces.Discrete(2)

    def __init__(self, observation_space):
        self.observation_space = observation_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(int(self.np_random.integers(1000)))
        return self.observation_space.sample(), {}

    def step(self, action):
        ends, is_capped = self.np_random.random(2) < 0.1
        return self.observation_space.sample(), np.float64(action), bool(ends), bool(is_capped), {}


def doubles():
    return Noise(gym.spaces.Box(-1, 1, (3,), np.float64))


def with_dropout(inputs, actions):
    layers = [torch.nn.Linear(inputs, 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(), torch.nn.Linear(8, actions)]
    return torch.nn.Sequential(*layers)


def loss_written_on_a_cpu(batch, network, target_network):
    """It makes tensors from nothing, and names no device."""
    targets = torch.zeros(len(batch.rewards))
    with torch.no_grad():
        best_next = target_network(batch.next_states).max(dim=1).values
        targets += batch.rewards + batch.gamma * torch.where(batch.terminated, torch.zeros(len(targets)), best_next)
    return ((network(batch.states)[torch.arange(len(targets)), batch.actions] - targets) ** 2).mean()


def explore(q_values, steps, rng):
    return (q_values + rng.normal(size=q_values.shape)).argmax(axis=1)


RUNS = {
    "a board that is mostly zeros": (lambda: GameEnvironment.load("snake"), {}),
    "float64 observations, and SGD": (doubles, {"optimizer": "sgd"}),
    "numbered states": (lambda: Noise(gym.spaces.Discrete(300)), {}),
    "a CNN on bytes": (lambda: Noise(gym.spaces.Box(0, 255, (6, 8, 3), np.uint8)), {}),
    "a network of your own": (doubles, {"network": with_dropout}),
    "a loss and an exploration rule of your own": (doubles, {"loss": loss_written_on_a_cpu, "explore": explore}),
}


def weights_of(folder, network=None):
    return torch.cat([weights.flatten() for weights in TrainedPolicy(folder, network=network).network.parameters()])


@pytest.mark.parametrize("run", RUNS)
def test_a_run_trains_resumes_on_either_device_and_plays_on_the_cpu(tmp_path, device, run):
    make_env, settings = RUNS[run]
    network = settings.get("network")
    weights = []
    for place in (device, "cpu", device):
        trainer = DQNTrainer(make_env(), tmp_path, device=place, **BRIEF, **settings)
        trainer.train(steps=160)
        assert trainer.device.type == place
        weights.append(weights_of(tmp_path, network))
    assert not torch.equal(weights[0], weights[1]) and not torch.equal(weights[1], weights[2])
    policy = TrainedPolicy(tmp_path, env=make_env(), network=network)
    assert weights[-1].is_cpu and policy.steps == trainer.steps >= 480
    assert len(policy.evaluate(1, max_steps=5)) == 1


def test_the_sums_are_done_on_the_gpu_and_come_out_as_on_the_cpu(tmp_path):
    DQNTrainer(doubles(), tmp_path / "cpu", device="cpu", **BRIEF).train(steps=160)
    with stand_in_gpu("mps") as gpu:
        DQNTrainer(doubles(), tmp_path / "mps", device="mps", **BRIEF).train(steps=160)
    assert gpu.calls["backward"] >= 5
    assert torch.allclose(weights_of(tmp_path / "mps"), weights_of(tmp_path / "cpu"), atol=1e-4)


@pytest.mark.parametrize(("fault", "says"), [
    (lambda batch: torch.ones(len(batch.rewards), device="cpu"), "same device"),
    (lambda batch: batch.rewards.numpy(), "to numpy"),
    (lambda batch: batch.rewards.double(), "float64"),
])  # fmt: skip
def test_the_stand_in_catches_a_fault_in_the_middle_of_training(tmp_path, fault, says):
    def loss(batch, network, target_network):
        return (network(batch.states)[:, 0] * fault(batch)).mean()

    with stand_in_gpu("mps"), pytest.raises(Exception, match=says):
        DQNTrainer(doubles(), tmp_path, device="mps", loss=loss, **BRIEF).train(steps=160)


@ON_EVERY_KIND
def test_a_seed_covers_the_gpus_random_numbers_and_leaves_the_notebooks_alone(tmp_path, device):
    def weights_after(name, slices):
        trainer = DQNTrainer(doubles(), tmp_path / name, device=device, network=with_dropout, **BRIEF)
        for steps in slices:
            torch.rand(1, device=device)
            before = torch.get_device_module(device).get_rng_state()
            trainer.train(steps=steps)
            assert torch.equal(torch.get_device_module(device).get_rng_state(), before)
        return weights_of(tmp_path / name, with_dropout)

    assert torch.allclose(weights_after("whole", [192]), weights_after("sliced", [96, 96]), atol=1e-5)


@ON_EVERY_KIND
def test_an_experiment_seeds_the_gpu_and_leaves_the_notebooks_alone(device):
    draws = []

    def trial(seed):
        draws.append(torch.rand(1, device=device).item())
        return draws[-1]

    before = torch.get_device_module(device).get_rng_state()
    for _ in range(2):
        run_seeds(trial, [1, 2], workers=1)
    assert draws[:2] == draws[2:] and draws[0] != draws[1]
    assert torch.equal(torch.get_device_module(device).get_rng_state(), before)


@pytest.mark.parametrize("network", [None, with_dropout])
def test_a_notebooks_default_device_changes_nothing(tmp_path, device, network):
    DQNTrainer(doubles(), tmp_path / "usual", network=network, **BRIEF).train(steps=160)
    with torch.device(device):
        DQNTrainer(doubles(), tmp_path / "run", network=network, **BRIEF).train(steps=160)
        assert len(TrainedPolicy(tmp_path / "run", env=doubles(), network=network).evaluate(1)) == 1
        assert torch.equal(weights_of(tmp_path / "run", network), weights_of(tmp_path / "usual", network))


def test_a_gpu_with_little_memory_takes_a_small_run_and_explains_a_big_one(tmp_path):
    with stand_in_gpu("cuda", free_bytes=2**24):
        DQNTrainer(doubles(), tmp_path / "small", device="cuda", **BRIEF).train(steps=160)
        with pytest.raises(RetroGamerError, match="(?s)out of memory.*replay_size"):
            DQNTrainer(GameEnvironment.load("snake"), tmp_path / "big", device="cuda")


def test_a_gpu_that_fills_up_during_training_is_explained(tmp_path):
    with stand_in_gpu("mps") as gpu:
        trainer = DQNTrainer(doubles(), tmp_path, device="mps", **BRIEF)
        gpu.free_bytes = 0
        with pytest.raises(RetroGamerError, match="(?s)out of memory.*batch_size"):
            trainer.train(steps=160)
