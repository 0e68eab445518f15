"""The defaults follow what is measured about a task, and learn the classic ones."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from support.small_games import SmallGame
from support.training import mean, trainer_for

from retro_gamer import DQNTrainer, GameEnvironment, RetroGamerError, TrainedPolicy

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("name", "steps", "least"), [
    ("CartPole-v1", 12_000, 200), ("Acrobot-v1", 35_000, -130), ("MountainCar-v0", 50_000, -140), ("Taxi-v4", 35_000, 6),
    ("FrozenLake-v1", 15_000, 0.55), ("CliffWalking-v1", 10_000, -13),
])  # fmt: skip
def test_a_classic_task_is_learned_without_its_name_and_with_no_complaint(tmp_path, name, steps, least):
    def nameless():
        env = gym.make(name).unwrapped
        env.spec = None
        return gym.wrappers.TimeLimit(env, gym.spec(name).max_episode_steps or 200)

    trainer = DQNTrainer(nameless, tmp_path, quiet=True)
    trainer.train(steps=steps)
    assert mean(TrainedPolicy(tmp_path), 30) >= least
    assert trainer.diagnosis is None


@pytest.mark.parametrize(("game", "gamma"), [("retro.examples.nav", 0.95), ("snake", 0.975), ("snake20", 0.975)])
def test_only_a_board_that_pays_for_staying_alive_gets_a_short_horizon(tmp_path, game, gamma):
    settings = trainer_for(tmp_path, game).settings
    assert (settings.gamma, settings.waves, settings.table) == (gamma, False, False)


def test_a_board_starts_blank_only_if_the_first_layer_has_other_weights(tmp_path):
    board_alone = GameEnvironment.load("retro.examples.nav", spatial=False)
    assert DQNTrainer(board_alone, tmp_path / "a", quiet=True).learner.network.first.weight.any()
    with_extras = trainer_for(tmp_path / "b", "snake").learner.network
    assert not with_extras.first.weight[: with_extras.board_length].any()


def test_a_keyword_comes_first_and_a_resumed_run_is_not_measured_again(tmp_path):
    DQNTrainer(gym.make("CartPole-v1"), tmp_path, waves=False, gamma=0.5, quiet=True).train(steps=32)
    settings = DQNTrainer(gym.make("CartPole-v1"), tmp_path, quiet=True).settings
    assert (settings.waves, settings.gamma, settings.longest_hold) == (False, 0.5, 32)
    with pytest.raises(RetroGamerError, match="waves has changed"):
        DQNTrainer(gym.make("CartPole-v1"), tmp_path, waves=True)


@pytest.mark.parametrize("given", [{"learning_rate": 0.001}, {"hidden_sizes": (8,)}, {"network": torch.nn.Linear}])
def test_a_keyword_that_is_meant_for_a_network_gets_one(tmp_path, given):
    settings = DQNTrainer(gym.make("FrozenLake-v1"), tmp_path, quiet=True, **given).settings
    assert not settings.table and settings.optimizer == "adam"


def test_a_table_can_be_asked_for_where_the_states_are_numbered(tmp_path):
    settings = DQNTrainer(SmallGame("1 for ever"), tmp_path / "a", table=True, learning_rate=0.1, quiet=True).settings
    assert (settings.table, settings.optimizer, settings.learning_rate) == (True, "sgd", 0.1)
    with pytest.raises(RetroGamerError, match="needs numbered states"):
        DQNTrainer(gym.make("CartPole-v1"), tmp_path / "b", table=True)


class Signpost(gym.Env):
    """The right action is the sign's number."""

    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Dict(sign=gym.spaces.Discrete(2), view=gym.spaces.Box(0, 1, (2, 2)))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seen = {"sign": self.np_random.integers(2), "view": np.ones((2, 2), np.float32)}
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action == self.seen["sign"]), True, False, {}


def test_a_dict_is_flattened_and_its_policy_takes_it_as_it_comes(tmp_path):
    DQNTrainer(Signpost, tmp_path, quiet=True).train(steps=3000)
    policy = TrainedPolicy(tmp_path)
    assert [policy.get_action({"sign": sign, "view": np.ones((2, 2), np.float32)}) for sign in (0, 1)] == [0, 1]


def test_blackjacks_tuple_is_learned(tmp_path):
    DQNTrainer(gym.make("Blackjack-v1"), tmp_path, quiet=True).train(steps=10_000)
    policy = TrainedPolicy(tmp_path)
    stick, hit = 0, 1
    assert (policy.get_action((20, 10, 0)), policy.get_action((9, 10, 0))) == (stick, hit)


def test_a_dict_that_holds_a_sequence_is_refused(tmp_path):
    env = Signpost()
    env.observation_space = gym.spaces.Dict(signs=gym.spaces.Sequence(gym.spaces.Discrete(2)))
    with pytest.raises(RetroGamerError, match="FilterObservation"):
        DQNTrainer(env, tmp_path)


def test_babysnakes_tuple_of_numbers_is_learned(tmp_path):
    trainer = trainer_for(tmp_path, "babysnake")
    trainer.train(steps=25_000)
    assert np.mean([game.reward for game in TrainedPolicy(tmp_path).evaluate(20, max_steps=100)]) > 33
    assert trainer.diagnosis is None  # although it has stopped dying, and so its curve has stopped
