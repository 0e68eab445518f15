"""A run that is not learning is told what was seen, and what to try."""

import gymnasium as gym
import pytest
from support.small_games import GAMES, SmallGame

from retro_gamer import DQNTrainer
from retro_gamer.training import dqn_trainer
from retro_gamer.widgets import LiveTraining

pytestmark = pytest.mark.slow
QUICK = {"hidden_sizes": (8,), "batch_size": 16}


def whatever_it_does(monkeypatch, *outcomes):
    monkeypatch.setitem(GAMES, "hopeless", {(0, 0): outcomes, (0, 1): outcomes})
    return SmallGame("hopeless")


@pytest.mark.parametrize(("outcomes", "max_steps", "says"), [
    ([(1, 0, None)], 50, "No reward yet"),
    ([(1, -1, 0)], 50, "always capped"),
    ([(1, -1, 0)], 2000, "No episode has finished"),
    ([(1, 1, None)], 50, "Check that the observation"),
])  # fmt: skip
def test_it_is_said_once_at_the_end_and_logged(tmp_path, monkeypatch, capsys, outcomes, max_steps, says):
    trainer = DQNTrainer(whatever_it_does(monkeypatch, *outcomes), tmp_path, max_steps=max_steps, **QUICK)
    trainer.train(steps=1000)
    assert trainer.diagnosis is None
    trainer.train(steps=20_000)
    assert capsys.readouterr().out.count(says) == 1
    assert says in (tmp_path / "log.txt").read_text(encoding="utf-8")


def test_values_that_no_rewards_could_add_up_to_are_diverging(tmp_path):
    def forgets_the_discount(batch, network, target_network):
        targets = batch.rewards + 1.3 * target_network(batch.next_states).max(dim=1).values
        return ((network(batch.states)[:, 1] - targets) ** 2).mean()

    trainer = DQNTrainer(
        SmallGame("1 for ever"), tmp_path, loss=forgets_the_discount, gamma=0.5, target_rate=1, n_step=1
    )
    trainer.train(steps=5000)
    assert "values are diverging" in trainer.diagnosis


def test_a_long_run_and_a_live_one_say_so_on_the_way(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(dqn_trainer, "FIRST_CHECKUP", 2500)
    trainer = DQNTrainer(whatever_it_does(monkeypatch, (1, 0, None)), tmp_path, **QUICK)
    trainer.train(steps=4000, save=False)
    assert capsys.readouterr().out.count("No reward yet") == 1
    assert "No reward yet" in LiveTraining(trainer).draw()[-1]["text"]


def test_an_agent_that_is_always_capped_because_it_is_good_is_left_alone(tmp_path):
    trainer = DQNTrainer(gym.make("CartPole-v1", max_episode_steps=40), tmp_path, replay_size=1000, quiet=True)
    trainer.train(steps=21_000)
    assert trainer.metrics[-1]["length"] > 38 and trainer.diagnosis is None
