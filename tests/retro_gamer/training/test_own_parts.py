"""A student's own network, exploration rule and loss."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from support.small_games import SmallGame
from support.training import cli, mean, trainer_for
from torch import nn

from retro_gamer import DQNTrainer, RetroGamerError, TrainedPolicy
from retro_gamer.experiments import dqn_trial
from retro_gamer.learners.replay import Batch
from retro_gamer.training.own_parts import as_in_lesson_5
from retro_gamer.widgets import Replays

pytestmark = pytest.mark.slow
LEDGE = "a ledge, where exploring is fatal"


def small(inputs, actions):
    return nn.Sequential(nn.Linear(inputs, 16), nn.ReLU(), nn.Linear(16, actions))


def moody(inputs, actions):
    return nn.Sequential(nn.LazyLinear(8), nn.BatchNorm1d(8), nn.Dropout(0.3), nn.Linear(8, actions))


def test_an_own_network_learns_resumes_and_must_be_given_again(here):
    for _ in range(2):
        DQNTrainer(SmallGame(LEDGE), "run", network=small, quiet=True).train(steps=3200)
    policy = TrainedPolicy("run", network=small)
    assert policy.steps == 6400 and mean(policy) == 1 and policy.q_values(2)[1] < -10
    for opening in (TrainedPolicy, Replays, lambda run: DQNTrainer(SmallGame(LEDGE), run)):
        with pytest.raises(RetroGamerError, match=r"(?s)a network of your own.*network="):
            opening("run")
    with pytest.raises(RetroGamerError, match="shape of 0.weight was"):
        TrainedPolicy("run", network=nn.Linear)
    assert "your own" in cli("info", "run").output and "network=" in cli("eval", "run").output


def test_an_own_network_is_handed_the_observations_as_they_are(here):
    handed = []

    class Watching(nn.Linear):
        def forward(self, states):
            handed.append(states)
            return super().forward(states)

    trainer_for("run", network=Watching).train(steps=700)
    assert {(states.layout, states.dtype, states.shape[1]) for states in handed} == {
        (torch.strided, torch.float32, 1736)
    }
    assert set(torch.cat(handed)[:, :1734].unique().tolist()) == {0, 1}
    assert len(Replays("run", network=Watching).rollouts) == 2


def test_a_seed_repeats_a_network_that_draws_random_numbers_and_leaves_torchs_own_alone():
    before = torch.get_rng_state()
    first, second = (dqn_trial(1, gym.make("CartPole-v1"), steps=900, test_games=3, network=moody) for _ in range(2))
    assert first == second and torch.equal(before, torch.get_rng_state())


def test_an_exploration_rule_chooses_the_actions(here):
    given = []

    def always_the_second(q_values, steps, rng):
        given.append((q_values.shape, steps, type(rng)))
        return torch.ones(len(q_values), dtype=torch.int64)

    points = []
    DQNTrainer(SmallGame(LEDGE), "run", explore=always_the_second, on_point=points.append, quiet=True).train(steps=64)
    assert given == [((32, 2), 0, np.random.Generator), ((32, 2), 32, np.random.Generator)]
    assert [(point["episodes"], point["reward"], point["epsilon"]) for point in points] == [(64, 0, None)]
    with pytest.warns(UserWarning, match="your own explore="):
        DQNTrainer(SmallGame(LEDGE), "run", quiet=True)


def test_an_own_loss_gets_ordinary_tensors_one_gamma_and_targets_with_no_gradient(here):
    seen = set()

    def loss(batch, network, target_network):
        boards = batch.states[:, :1734].reshape(-1, 6, 17, 17)
        seen.add((boards.shape, type(batch.gamma), target_network(batch.next_states).requires_grad, len(batch)))
        return network(batch.states[::2].flip(0)).mean() + network(batch.states[0]).mean()

    trainer_for("run", loss=loss).train(steps=700)
    assert seen == {((256, 6, 17, 17), float, False, 6)}


def test_lesson_5s_targets_come_out_as_the_n_step_ones():
    def target_network(states):
        return torch.tensor([[8.0, 0.0]]).repeat(3, 1)

    rewards = torch.tensor([1.0, 2.0, 4.0])
    batch = Batch(torch.rand(3, 4), torch.tensor([1, 0, 0]), rewards, torch.rand(3, 4), torch.zeros(3, dtype=bool), 0.5)
    given = as_in_lesson_5(batch, torch.tensor([True, True, False]), target_network, n_step=3)
    assert (given.rewards + given.gamma * 8).tolist() == [1 + 1 + 1 + 1, 2 + 2 + 2, 4 + 4]


@pytest.mark.parametrize(("parts", "says"), [
    ({"network": nn.Linear(3, 2)}, "needs a function that makes the network"),
    ({"network": lambda: nn.Linear(3, 2)}, "could not be made"),
    ({"network": lambda inputs, actions: None}, "did not return a network"),
    ({"network": lambda inputs, actions: nn.Linear(9, actions)}, r"(?s)stopped with an error.*\(B, 3\)"),
    ({"network": lambda inputs, actions: nn.Linear(inputs, 1)}, "one value for each action"),
    ({"explore": lambda q_values, steps, rng: q_values.argmax()}, "an action for each game"),
    ({"explore": lambda q_values, steps, rng: [2] * 32}, "from 0 to 1"),
    ({"explore": 0.1}, "must be a function"),
    ({"loss": lambda batch, network, target: network(batch.states)}, "did not return one number"),
    ({"loss": lambda batch, network, target: target(batch.states).mean()}, "no gradient"),
])  # fmt: skip
def test_a_part_that_is_wrong_is_told_how(here, parts, says):
    with pytest.raises(RetroGamerError, match=says):
        DQNTrainer(SmallGame(LEDGE), "run", quiet=True, **parts).train(steps=700)
