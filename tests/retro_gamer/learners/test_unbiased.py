"""With its defaults, the DQN's values for the actions that it goes on taking are the true ones."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from support.small_games import GAMES, SmallGame, value_iteration

from retro_gamer import DQNTrainer, TrainedPolicy

STEPS = 60_000  # these three are in docs/library.md
ABSOLUTE = 0.25
RELATIVE = 0.1


def lesson_5_loss(batch, network, target_network):
    rows = torch.arange(len(batch.actions))
    predictions = network(batch.states)[rows, batch.actions]
    with torch.no_grad():
        targets = batch.rewards + batch.gamma * target_network(batch.next_states).max(dim=1).values * ~batch.terminated
    return ((predictions - targets) ** 2).mean()


def test_value_iteration_agrees_with_arithmetic():
    assert value_iteration("a bet with a rare large loss", 0.9).tolist() == [[0, pytest.approx(0.49)]]
    assert value_iteration("1 for ever", 0.9)[0, 1] == pytest.approx(10)
    assert value_iteration("a ledge, where exploring is fatal", 0.9)[:, 0] == pytest.approx([0.81, 0.9, 1])


@pytest.mark.slow
@pytest.mark.parametrize("loss", [None, lesson_5_loss])
@pytest.mark.parametrize("name", GAMES)
def test_the_values_are_the_true_ones(tmp_path, name, loss):
    trainer = DQNTrainer(SmallGame(name), tmp_path, loss=loss, quiet=True)
    trainer.train(steps=STEPS)
    policy = TrainedPolicy(tmp_path)
    for state, true_values in enumerate(value_iteration(name, trainer.settings.gamma)):
        best = true_values.argmax()
        assert policy.get_action(state) == best
        assert policy.q_values(state)[best] == pytest.approx(true_values[best], abs=ABSOLUTE, rel=RELATIVE)


class Measured(gym.ObservationWrapper):
    """The state's number, measured with some noise."""

    observation_space = gym.spaces.Box(-np.inf, np.inf, (1,))

    def observation(self, state):
        return np.array([state + self.np_random.uniform(-0.1, 0.1)], np.float32)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_so_they_are_with_the_defaults_for_measurements(tmp_path, name):
    trainer = DQNTrainer(Measured(SmallGame(name)), tmp_path, quiet=True)
    trainer.train(steps=STEPS)
    assert trainer.settings.waves
    policy = TrainedPolicy(tmp_path)
    for state, true_values in enumerate(value_iteration(name, trainer.settings.gamma)):
        best = true_values.argmax()
        learned = np.mean([policy.q_values([state + noise])[best] for noise in np.linspace(-0.1, 0.1, 21)])
        assert learned == pytest.approx(true_values[best], abs=ABSOLUTE, rel=RELATIVE)


@pytest.mark.slow
def test_so_they_are_in_a_table(tmp_path):
    lake = gym.make("FrozenLake-v1")
    trainer = DQNTrainer(lake, tmp_path, quiet=True)
    trainer.train(steps=STEPS)
    assert trainer.settings.table
    values = np.zeros(16)
    for _ in range(1000):
        for state, actions in lake.unwrapped.P.items():
            values[state] = max(
                sum(chance * (reward + 0.99 * values[to] * (not ends)) for chance, to, reward, ends in outcomes)
                for outcomes in actions.values()
            )
    on_the_way = [0, 4, 8, 9, 13, 14]
    learned = [max(TrainedPolicy(tmp_path).q_values(state).values()) for state in on_the_way]
    assert learned == pytest.approx(values[on_the_way], abs=0.05)
