"""The tower, retro mode and the action interpreter."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from retro_gamer import GameEnvironment, RetroGamerError
from retro_gamer.environments.engine import OwnRandom, new_game, play_step
from retro_gamer.games.tower import camera_image, create_game, describe_action, keys_for
from retro_gamer.games.tower.floors import DOOR, KEY, PIT, STAIRS
from retro_gamer.games.tower.views import KINDS, TILES
from retro_gamer.retro_mode import RetroActions, RetroObservation, retro_mode
from retro_gamer.tower import TowerEnv, baselines
from retro_gamer.widgets import ActionInterpreter

CLOCKWISE = [(0, -1), (1, 0), (0, 1), (-1, 0)]  # on the screen: up, right, down, left
FORWARD, JUMP = (1, 0, 0, 0), (1, 0, 1, 0)


def hall(heading=(0, -1), **things):
    """An open room, with the climber at (3, 3)."""
    game = new_game(create_game)
    game.board_size = (7, 7)
    cells = {(x, y): "" for x in range(1, 6) for y in range(1, 6)} | things.get("cells", {})
    game.agents[0].enter(game, cells, (3, 3), heading)
    return game, game.agents[0]


@pytest.mark.parametrize("facing", range(4))
def test_all_54_sentences_say_what_the_game_does(facing):
    actions, interpreter = RetroActions(TowerEnv()), ActionInterpreter()
    for number in range(54):
        interpreter.slide("number", number)
        words = describe_action(interpreter.action).lower()
        assert words in interpreter.draw()[-1]["text"].lower()
        game, climber = hall(CLOCKWISE[facing])
        play_step(game, keys_for(actions.action(number)))
        now = facing + (-1 if "counter-clockwise" in words else "clockwise" in words)
        steps = [
            CLOCKWISE[(now + turn) % 4] for turn, way in enumerate(["forward", "right", "back", "left"]) if way in words
        ]
        assert climber.heading == CLOCKWISE[now % 4]
        assert climber.position == tuple(3 + (1 + ("jump" in words)) * np.sum([(0, 0), *steps], axis=0))
        interpreter.slide("side", interpreter.action[3])
        assert interpreter.sliders["number"].value == number
    assert [tuple(actions.action(n)) for n in (1, 3, 6, 18)] == [(0, 0, 0, 1), (0, 0, 1, 0), (0, 1, 0, 0), FORWARD]


def test_the_picture_turns_with_the_camera():
    game, _ = hall((1, 0), cells={(5, 3): STAIRS, (3, 4): KEY})
    tiles = camera_image(game).reshape(7, 24, 7, 24, 3)
    assert (tiles[1, :, 3] == TILES[KINDS[STAIRS]]).all() and (tiles[3, :, 4] == TILES[KINDS[KEY]]).all()


@pytest.mark.parametrize("thing, action, keys, position, playing, keys_after", [
    (PIT, FORWARD, 0, (3, 2), False, 0), (PIT, JUMP, 0, (3, 1), True, 0),
    (DOOR, FORWARD, 0, (3, 3), True, 0), (DOOR, JUMP, 0, (3, 3), True, 0), (DOOR, FORWARD, 1, (3, 2), True, 0),
    (KEY, FORWARD, 0, (3, 2), True, 1), (KEY, JUMP, 0, (3, 1), True, 0),
])  # fmt: skip
def test_pits_doors_and_keys(thing, action, keys, position, playing, keys_after):
    game, climber = hall(cells={(3, 2): thing})
    game.state["keys_held"] = keys
    play_step(game, keys_for(action))
    assert (climber.position, game.playing, game.state["keys_held"]) == (position, playing, keys_after)


@given(st.integers(0, 10**6), st.integers(1, 10))
def test_every_floor_can_be_climbed_in_time(seed, floor):
    with OwnRandom(seed):
        game = new_game(lambda: create_game(floor))
        climber = game.agents[0]
        edge, seen = [(climber.position, climber.cells, 0, game.state["time"])], set()
        for position, cells, keys, time in edge:
            for action in [(move, 0, jump, side) for move in range(3) for jump in range(2) for side in range(3)]:
                climber.position, climber.cells, game.playing = position, dict(cells), True
                game.state.update({"keys_held": keys, "time": time, "reward": 0})
                play_step(game, keys_for(action))
                if game.state["reward"] >= 1:
                    return
                if game.playing and (now := (climber.position, *climber.cells.values())) not in seen:
                    seen.add(now)
                    edge.append((climber.position, climber.cells, game.state["keys_held"], game.state["time"]))
    pytest.fail("no way up")


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_the_spaces_pass_check_env_and_training_sees_the_retro_picture():
    check_env(TowerEnv())
    check_env(env := retro_mode(TowerEnv()))
    assert env.action_space == spaces.Discrete(54) and env.unwrapped.observation_space[0].shape == (168, 168, 3)
    assert (env.reset(seed=3)[0].transpose(2, 0, 1).ravel() == GameEnvironment.load("tower").reset(3)).all()
    with pytest.raises(RetroGamerError, match="not one of the tower's actions"):
        env.unwrapped.step((3, 0, 0, 0))


def test_the_wrappers_serve_another_environment():
    class Other(gym.Env):
        action_space = spaces.MultiDiscrete([2, 5], start=[0, -2])
        observation_space = spaces.Dict(
            time_left=spaces.Discrete(11), keys=spaces.Discrete(5), view=spaces.Box(0, 1, (100, 200, 3))
        )

    env = retro_mode(Other())
    picture = env.env.observation({"time_left": 5, "keys": 2, "view": np.ones((100, 200, 3), np.float32)})
    assert picture in env.observation_space and (picture[6:] == 255).all()
    assert picture[0].any(axis=1).sum() == 42 and picture[3].any(axis=1).sum() == 12
    assert env.action(6).tolist() == [1, -1]
    for wrapper in (RetroObservation, RetroActions):
        with pytest.raises(RetroGamerError, match="Retro mode needs"):
            wrapper(gym.make("CartPole-v1"))


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["DQN", "PPO", "Rainbow"])
def test_each_baseline_runs(learner, monkeypatch, request):
    monkeypatch.syspath_prepend(request.config.rootpath / "benchmarks")
    import tower_baselines

    monkeypatch.setattr(tower_baselines, "TEST_GAMES", 2)
    trial = tower_baselines.trial(0, learner, 1600, "cpu")
    assert len(trial.returns) == 2 and trial.curve and len(baselines()[learner].scores) >= 3
