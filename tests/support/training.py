"""What the tests of learners and runs share."""

import gymnasium as gym
import numpy as np
from click.testing import CliRunner

from retro_gamer import DQNTrainer, GameEnvironment
from retro_gamer.cli import main


def trainer_for(folder, game="snake", changes=(), **settings):
    env = GameEnvironment.load(game, **dict(changes))
    return DQNTrainer(env, folder, **{"quiet": True, "device": "cpu", **settings})


def mean(policy, episodes=10):
    return np.mean([game.reward for game in policy.evaluate(episodes)])


class OneState(gym.Env):
    action_space, observation_space = gym.spaces.Discrete(1), gym.spaces.Discrete(1)

    def __init__(self, terminated=False, truncated=False):
        self.flags = terminated, truncated

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 1, *self.flags, {}


def cli(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


ENDLESS = {  # a game that a slow test cannot run out of time in
    "game.py": """from retro.game import Game
class Dot:
    character, position = "o", (0, 0)
    def play_turn(self, game):
        game.state["score"] += 1
def create_game():
    return Game([Dot()], {"score": 0}, board_size=(3, 3), framerate=1)
""",
    "pyproject.toml": '[tool.retro-gamer]\nactions = ["a"]\nreward = "score"\n',
}


def write_endless_game(folder):
    for name, text in ENDLESS.items():
        (folder / name).write_text(text)
