"""The DQN's trainer: settings, devices, seeds and divergence."""

import time

import numpy as np
import pytest
import torch
from support.training import trainer_for

from retro_gamer import RetroGamerError, TrainedPolicy
from retro_gamer.learners.dqn import huber_loss
from retro_gamer.training import devices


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
