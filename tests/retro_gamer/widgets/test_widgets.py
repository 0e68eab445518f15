"""The widgets' logic, without a browser."""

import json

import gymnasium as gym
import pytest
from support.answers import UPDATE_Q, action_value, choose_action, define, update_q
from support.training import trainer_for

from retro_gamer import GameEnvironment, TrainedPolicy
from retro_gamer.pictures import panels
from retro_gamer.widgets import LiveTable, LiveTraining, Play, Replays, Sweeps, Walk


def press(widget, name, ticks=0):
    widget.handle({"type": "button", "name": name})
    for _ in range(ticks):
        widget.handle({"type": "tick"})
    return json.dumps(widget.frame, allow_nan=False, ensure_ascii=False)


def test_news_of_the_goal_takes_six_sweeps_to_reach_the_start():
    widget = Sweeps(gym.make("FrozenLake-v1", is_slippery=False), action_value)
    press(widget, "Run", ticks=5)
    assert widget.values[0] == 0
    press(widget, "One sweep")
    assert widget.values[0] == pytest.approx(0.9**5)


def test_a_slider_restarts_settled_sweeps():
    widget = Sweeps(gym.make("FrozenLake-v1", is_slippery=False), action_value)
    assert "settled" in press(widget, "Run", ticks=10)
    widget.handle({"type": "slider", "name": "reward for a hole", "value": -1})
    widget.handle({"type": "tick"})
    assert widget.q_table[4, 2] == -1


def test_one_update_shows_its_arithmetic():
    widget = LiveTable(gym.make("CliffWalking-v1"), lambda *a: 0, update_q, alpha=0.5)
    shown = press(widget, "One update")
    assert "target = -1 + 0.9 × 0.000 = -1.000" in shown and "from 0.000 to -0.500" in shown


def test_stored_zeros_are_not_drawn_as_learning():
    widget = LiveTable(gym.make("FrozenLake-v1"), choose_action, define(UPDATE_Q, ".get(", ".setdefault("), alpha=0)
    assert "learned: 0" in press(widget, "Run", ticks=2) and widget.trainer.q_table


def test_an_endless_loop_stops_the_widget_and_not_the_kernel():
    widget = LiveTable(GameEnvironment.load("babysnake"), choose_action, define("def f(*a):\n    while True: pass"))
    widget.time_limit = 0.3
    assert "never finished" in press(widget, "Run", ticks=1) and not widget.running


def test_values_that_blow_up_can_still_be_drawn():
    widget = LiveTable(gym.make("FrozenLake-v1"), lambda *a: 0, lambda q, s, a, *r: q.update({(s, a): float("nan")}))
    assert "nan" in press(widget, "Run", ticks=1) and not widget.problem


def test_walking_firm_ice_to_the_goal():
    widget = Walk(gym.make("FrozenLake-v1", is_slippery=False))
    for key in ["DOWN", "DOWN", "RIGHT", "RIGHT", "DOWN", "RIGHT"]:
        widget.handle({"type": "key", "key": f"KEY_{key}"})
    assert widget.frame["panels"][0]["title"] == "Goals: 1 in 1 episodes"


def test_the_widget_plays_the_same_game_as_the_environment():
    env = GameEnvironment.load("babysnake")
    widget, observation = Play(env, seed=5), env.reset(seed=5)
    for key in ["KEY_UP", "KEY_LEFT", "KEY_LEFT", "KEY_DOWN"] * 5:
        widget.handle({"type": "key", "key": key})
        widget.handle({"type": "tick"})
        observation = env.step(key)[0]
        assert widget.observation == observation


def test_a_long_curve_stays_small():
    (line,) = panels.curve("", "", {"": panels.smoothed([2.0] * 100_000)})["lines"]
    assert len(line["points"]) == panels.CURVE_POINTS and {y for _, y in line["points"]} == {2}


def test_the_widgets_pause_save_and_replay(here):
    training, run = LiveTraining(trainer_for("run"), seconds=600), {"type": "button", "name": "Run"}
    replays = Replays("run")
    for message in [run, {"type": "tick"}, run, {"type": "tick"}, run, {"type": "tick"}, run]:
        training.handle(message)
    assert not training.running and TrainedPolicy("run").steps == training.trainer.steps > 0
    replays.handle(run)
    replays.handle({"type": "tick"})
    assert [panel["kind"] for panel in replays.frame["panels"]] == ["grid"] * 3 + ["bars"] * 3
