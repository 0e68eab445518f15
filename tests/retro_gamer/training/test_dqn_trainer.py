"""The DQN's trainer: settings, seeds and divergence."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from support.small_games import GAMES, SmallGame
from support.training import OneState, trainer_for

from retro_gamer import DQNTrainer, GameEnvironment, RetroGamerError, TrainedPolicy

pytestmark = pytest.mark.slow


def test_a_seed_repeats_a_run_however_it_is_sliced(tmp_path):
    def weights(name, seed, slices):
        trainer = trainer_for(tmp_path / name, seed=seed)
        for steps in slices:
            trainer.train(steps=steps)
        return TrainedPolicy(tmp_path / name).network.first.weight

    assert torch.equal(weights("a", 1, [1280]), weights("b", 1, [640, 640]))
    assert not torch.equal(TrainedPolicy(tmp_path / "a").network.first.weight, weights("c", 2, [1280]))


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


def test_every_way_to_give_a_retro_game_keeps_its_observe_state(here):
    table = GameEnvironment.load("babysnake", observation_function=None)
    env = GameEnvironment(table.create_game, table.metadata, observe_state=["energy"])
    DQNTrainer(env, "run").train(steps=32)
    DQNTrainer(lambda: env, run_dir="run").train(steps=32)
    DQNTrainer(env.create_game, env.metadata, "run", observe_state=["energy"]).train(steps=32)
    DQNTrainer(create_game=env.create_game, metadata=env.metadata, run_dir="run", observe_state="energy").train(
        steps=32
    )
    policy = TrainedPolicy("run")
    assert policy.steps == 128 and policy.network.sizes[0] == 2 * 4 * 4 + 1


def test_every_way_to_give_a_gymnasium_environment_trains_the_same(tmp_path):
    env = gym.make("CartPole-v1")
    curves = []
    for i, given in enumerate([env, lambda: gym.make("CartPole-v1"), lambda: env]):
        trainer = DQNTrainer(given, tmp_path / str(i), quiet=True)
        trainer.train(steps=700)
        curves.append([(point["reward"], point["loss"]) for point in trainer.metrics])
    assert curves[0] == curves[1] == curves[2]


@pytest.mark.parametrize(("env", "cap"), [(OneState(), 2000), (gym.wrappers.TimeLimit(OneState(), 5000), 5000)])
def test_the_step_cap_is_the_environments_own(tmp_path, env, cap):
    assert DQNTrainer(env, tmp_path, quiet=True).settings.max_steps == cap


def test_a_resumed_run_keeps_its_settings_but_not_its_budget(here):
    chosen = {
        "learning_rate": 0.01,
        "n_step": 2,
        "games": 8,
        "seed": 4,
        "double": False,
        "optimizer": "sgd",
        "max_steps": 9,
    }
    trainer_for("run", "snake20", steps=16, **chosen).train()
    settings = trainer_for("run", "snake20", n_step=1).settings
    assert {name: getattr(settings, name) for name in chosen} == chosen | {"n_step": 1} and settings.steps is None


def test_a_huge_rare_reward_is_not_divergence(tmp_path, monkeypatch):
    jackpot = [(0.99, 1, None), (0.01, 10**7, None)]
    monkeypatch.setitem(GAMES, "jackpot", {(0, 0): jackpot, (0, 1): jackpot})
    trainer = DQNTrainer(SmallGame("jackpot"), tmp_path, scale_rewards=False, quiet=True)
    trainer.train(steps=1500)
    assert max(point["loss"] or 0 for point in trainer.metrics) > 10**6


def test_an_observation_function_is_not_called_once_the_game_is_over(here):
    env = GameEnvironment.load("snake20", observation_function=lambda game: np.ones(2) * (1 / game.playing))
    DQNTrainer(env, "run", quiet=True).train(steps=640)
    assert [game.ended for game in TrainedPolicy("run").evaluate(2)] == [True, True]
