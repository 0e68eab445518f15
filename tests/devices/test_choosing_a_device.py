"""A GPU is chosen where it pays and where it works. Otherwise the CPU is, with the reason."""

import gymnasium as gym
import numpy as np
import pytest
from support.gpu import BUSY, KINDS, TOO_OLD, stand_in_gpu

from retro_course.student import doctor
from retro_gamer import DQNTrainer, RetroGamerError
from retro_gamer.dqn import long_run
from retro_gamer.training import long_run as long_runs

ANOTHER_BUILD = "install a build of torch"
OTHER_KERNELS = "Shut down the other kernels"
UNUSABLE = [
    ("cuda", {"fault": TOO_OLD}, "no kernel image", ANOTHER_BUILD),
    ("cuda", {"fault": BUSY}, "busy or unavailable", OTHER_KERNELS),
    ("mps", {"free_bytes": 0}, "out of memory", OTHER_KERNELS),
]
NEARLY_FULL = ("cuda", {"free_bytes": 2**27}, "out of memory", OTHER_KERNELS)


class Blank(gym.Env):
    action_space = gym.spaces.Discrete(2)

    def __init__(self, *shape):
        self.observation_space = gym.spaces.Box(0, 1, shape, np.float32)

    def reset(self, *, seed=None, options=None):
        return self.observation_space.low, {}

    def step(self, action):
        return self.observation_space.high, 1.0, True, False, {}


PICTURE = Blank(4, 4)
VECTOR = Blank(4)


@pytest.mark.parametrize("kind", KINDS)
def test_auto_takes_a_gpu_only_where_it_pays(tmp_path, kind):
    with stand_in_gpu(kind) as gpu:
        assert DQNTrainer(VECTOR, tmp_path / "small").device.type == "cpu"
        assert not gpu.calls
        assert DQNTrainer(VECTOR, tmp_path / "wide", batch_size=4096).device.type == kind
        assert DQNTrainer(PICTURE, tmp_path / "cnn").device.type == kind


def test_a_device_that_is_not_there_is_refused(tmp_path):
    with stand_in_gpu("cuda"), pytest.raises(RetroGamerError, match="no mps device"):
        DQNTrainer(PICTURE, tmp_path, device="mps")


@pytest.mark.parametrize(("kind", "trouble", "reason", "fix"), [*UNUSABLE, NEARLY_FULL])
def test_auto_trains_on_the_cpu_and_says_why(tmp_path, capsys, kind, trouble, reason, fix):
    with stand_in_gpu(kind, **trouble):
        DQNTrainer(PICTURE, tmp_path).train(steps=64)
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "Device" in line)
    assert f"cpu (torch sees {kind}, but cannot use it" in line and line.endswith(")") and reason in line


@pytest.mark.parametrize(("kind", "trouble", "reason", "fix"), UNUSABLE)
def test_asking_for_a_gpu_that_cannot_be_used_is_explained(tmp_path, kind, trouble, reason, fix):
    with stand_in_gpu(kind, **trouble), pytest.raises(RetroGamerError) as refusal:
        DQNTrainer(PICTURE, tmp_path / "run", device=kind)
    assert refusal.value.heading == f"The {kind} device cannot be used."
    assert reason in refusal.value.explanation and fix in refusal.value.fix
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("kind", "trouble", "reason", "fix"), [UNUSABLE[0], NEARLY_FULL])
def test_a_long_run_says_why_it_is_on_the_cpu(tmp_path, capsys, monkeypatch, kind, trouble, reason, fix):
    monkeypatch.setattr(long_runs, "TRIAL_SECONDS", 0.05)
    with stand_in_gpu(kind, **trouble):
        long_run(lambda: DQNTrainer(PICTURE, tmp_path, quiet=True), steps=10**9)
    said = capsys.readouterr().out
    assert reason in said and fix in said and "even_on_cpu=True" in said and "no GPU" not in said


def test_a_long_run_does_not_deny_a_gpu_that_it_was_told_to_leave(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(long_runs, "TRIAL_SECONDS", 0.05)
    with stand_in_gpu("cuda"):
        long_run(lambda: DQNTrainer(PICTURE, tmp_path, device="cpu", quiet=True), steps=10**9)
    assert "has a GPU, but this run does not use it" in capsys.readouterr().out


@pytest.mark.parametrize(("kind", "trouble", "reason", "fix"), [*UNUSABLE, NEARLY_FULL])
def test_doctor_notes_a_gpu_that_cannot_be_used(capsys, monkeypatch, kind, trouble, reason, fix):
    monkeypatch.setattr(doctor, "CHECKS", [doctor.device])
    with stand_in_gpu(kind, **trouble):
        assert doctor.report() == 0
    said = capsys.readouterr().out
    assert said.startswith("note") and reason in said and fix in said


@pytest.mark.parametrize("kind", KINDS)
def test_doctor_names_a_gpu_that_works(kind):
    with stand_in_gpu(kind):
        assert f"sees {kind}" in doctor.device()
