"""The commands that train a DQN and use its run."""

import json
import os
import subprocess

import gymnasium as gym
import numpy as np
import pexpect
import pytest
from support.training import cli, trainer_for, write_endless_game

from retro_gamer import DQNTrainer, GameEnvironment, TrainedPolicy
from retro_gamer.training.run_folder import Run

pytestmark = pytest.mark.slow
FEATURES = (
    "import numpy as np\ndef observe(game):\n    return np.array([game.state['apple_dx'], game.state['apple_dy']])\n"
)


def test_an_edited_observation_function_is_refused_and_fresh_keeps_the_old_run(here):
    def train(*more):
        command = [
            "retro-gamer",
            "train",
            "snake",
            "--run",
            "run",
            "--steps",
            "64",
            "--observation",
            "features:observe",
            *more,
        ]
        return subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        )

    (here / "features.py").write_text(FEATURES)
    assert "MLP: 2 → 128" in train().stdout
    old = Run("run").find().read_bytes()
    (here / "features.py").write_text(FEATURES.replace("])\n", "])[::-1]\n"))
    refused = train()
    assert refused.returncode == 1 and "features.observe" in refused.stderr and "Traceback" not in refused.stderr
    assert train("--fresh").returncode == 0
    assert Run("run.old-1").find().read_bytes() == old


def test_eval_agrees_with_playing_through_the_public_interface(here):
    assert cli("train", "snake", "--run", "run", "--steps", 2000).exit_code == 0
    result = json.loads(cli("eval", "run", "--episodes", 2, "--seed", 7, "--json").stdout)
    policy, env = TrainedPolicy("run"), GameEnvironment.load("snake")
    env.reset(seed=8)
    while env.game.playing:
        env.step(policy.get_action(env.game))
    assert result["returns"][1] == env.game.state["reward"] and result["mean"] == np.mean(result["returns"])
    assert "MLP: 1736 → 128 → 64 → 5" in cli("info", "run").output
    assert cli("plot", "run").exit_code == 0 and (here / "run/curves.png").read_bytes().startswith(b"\x89PNG")
    assert "Reward:" in cli("watch", "run", "--checkpoint", "first").output


def test_tab_hands_control_to_the_agent_in_a_terminal(here, monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    write_endless_game(here)
    trainer_for("run", "game.py").train(steps=64)
    child = pexpect.spawn("retro-gamer play run", encoding="utf-8", timeout=60)
    for said, key in [("You are playing", "\t"), ("The agent is playing", "\t"), ("You are playing", "\x1b")]:
        child.expect(said)
        child.send(key)
    child.expect("Reward:")


def test_train_keeps_a_runs_seed_and_learning_rate(here):
    cli("train", "snake20", "--run", "run", "--steps", 32, "--seed", 7, "--learning-rate", 0.01)
    cli("train", "snake20", "--run", "run", "--steps", 64)
    said = cli("info", "run").output
    assert "96 steps" in said and "seed=7" in said and "learning_rate=0.01," in said


def test_a_gymnasium_run_is_filmed_but_not_played_in_a_terminal(here):
    DQNTrainer(gym.make("CartPole-v1"), "run", quiet=True).save()
    assert "--gif" in cli("watch", "run").output
    assert cli("watch", "run", "--gif", "film.gif").exit_code == 0 and (here / "film.gif").exists()


@pytest.mark.parametrize(
    ("name", "says"), [("Taxi-v4", "a table of 500 states"), ("CartPole-v1", "64 → 2, with waves")]
)
def test_info_names_the_kind_of_network(here, name, says):
    DQNTrainer(gym.make(name), "run", quiet=True).save()
    assert says in cli("info", "run").output
