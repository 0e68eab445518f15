"""Run folders: resuming, refusing, and surviving crashes."""

import json
import os
import resource
import signal
import subprocess
import time

import gymnasium as gym
import numpy as np
import pytest
import safetensors.numpy
from support.training import cli, trainer_for

from retro_gamer import DQNTrainer, GameEnvironment, RetroGamerError, TrainedPolicy
from retro_gamer.training.run_folder import FORMAT, MOST_CHECKPOINTS, Run

pytestmark = pytest.mark.slow


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_moved_run_resumes_with_a_new_learning_rate(here):
    trainer_for("a", hidden_sizes=[8]).train(steps=640)
    os.rename("a", "b")
    trainer_for("b", learning_rate=1e-4).train(steps=640)
    steps = [row["steps"] for row in Run("b").metrics()]
    assert steps == sorted(set(steps)) and steps[-1] == TrainedPolicy("b").steps == 1280


@pytest.mark.parametrize(("changes", "settings", "says"), [
    ({}, {"hidden_sizes": [32]}, r"hidden_sizes was \[128, 64\], and is now \[32\]"),
    ({}, {"gamma": 0.5}, "gamma was"),
    ({"reward": "score"}, {}, "reward was 'reward', and is now 'score'"),
    ({"actions": ["KEY_UP", "KEY_RIGHT", "KEY_LEFT", "KEY_DOWN"]}, {}, "actions was"),
    ({"spatial": True}, {}, "spatial was False"),
])  # fmt: skip
def test_a_change_is_refused_before_anything_is_written(here, changes, settings, says):
    trainer_for("run").train(steps=64)
    before = contents(here)
    with pytest.raises(RetroGamerError, match=f"(?s){says}.*--fresh"):
        trainer_for("run", changes=changes, **settings)
    assert contents(here) == before


def test_a_second_trainer_is_refused(here):
    first = trainer_for("run")
    with first.run.locked(), pytest.raises(RetroGamerError, match="Another trainer"):
        trainer_for("run", fresh=True)


def test_fresh_leaves_the_old_run_alone_until_training_starts(here):
    trainer_for("run").train(steps=128)
    before = contents(here)
    trainer = trainer_for("run", fresh=True, gamma=0.5)
    assert trainer.steps == 0 and contents(here) == before
    trainer.train(steps=64)
    assert [TrainedPolicy(name).steps for name in ("run", "run.old-1")] == [64, 128]
    assert "[INIT] Actions" in (here / "run/log.txt").read_text(encoding="utf-8")
    trainer.train(steps=64)
    assert TrainedPolicy("run").steps == 128 and not (here / "run.old-2").exists()


def test_trainers_that_take_turns_lose_nothing(here):
    first, second = trainer_for("run"), trainer_for("run")
    for trainer in (first, second, first):
        trainer.train(steps=64)
    assert TrainedPolicy("run").steps == 192


def test_a_folder_that_is_not_a_run_is_left_alone(here):
    (here / "config.json").write_text("{}")
    assert "is not a run" in cli("train", "snake", "--run", ".", "--fresh").output
    assert (here / "config.json").read_text() == "{}"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_opens(here, how):
    command = ["retro-gamer", "train", "snake", "--run", "run", "--seconds", "600"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)
    ) as process:
        while len(Run("run").checkpoints()) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(how)
        output = process.stdout.read()
    steps = TrainedPolicy("run").steps
    assert how == signal.SIGKILL or f"saved at step {steps:,}" in output
    assert (
        cli("train", "snake", "--run", "run", "--steps", 32).exit_code == 0 and TrainedPolicy("run").steps == steps + 32
    )


def test_a_write_that_runs_out_of_room_leaves_the_last_checkpoint(here):
    trainer = trainer_for("run")
    trainer.train(steps=64)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        with pytest.raises(OSError):
            trainer.train(steps=64)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert TrainedPolicy("run").steps == 64 and len(list(trainer.run.checkpoint_folder.iterdir())) == 2


def test_checkpoints_sort_by_number_and_are_thinned(here):
    run = Run(here)
    for step in [n**5 for n in range(100)]:
        run.save(step, {"x": np.zeros(1)}, {})
    steps = list(run.checkpoints())
    assert len(steps) == MOST_CHECKPOINTS and steps == sorted(steps) and (steps[0], steps[-1]) == (0, 99**5)


def test_damaged_and_newer_checkpoints_are_explained(here):
    trainer_for("run").train(steps=64)
    Run("run").save(99, {"x": np.zeros(1)}, {"retro_gamer_run": FORMAT + 1})
    assert "newer release" in cli("eval", "run").output
    Run("run").find().write_bytes(b"\x80\x04a pickle")
    assert "is damaged" in cli("train", "snake", "--run", "run").output
    assert "at steps 0, 64, 99" in cli("eval", "run", "--checkpoint", 5).output


def test_a_lambda_observation_plays_in_the_process_that_trained_it(here):
    env = GameEnvironment.load("babysnake", observation_function=lambda game: np.ones(2))
    trainer_for("run", "babysnake", {"observation_function": env.metadata.observation_function}).train(steps=64)
    env.reset()
    assert TrainedPolicy("run").get_action(env.game) in env.actions


def test_a_checkpoint_that_holds_nan_is_refused_and_left_alone(here):
    trainer_for("run").train(steps=64)
    arrays, record = Run("run").load()
    arrays["target/first.bias"][3] = np.nan
    safetensors.numpy.save_file(arrays, Run("run").find(), {"retro_gamer": json.dumps(record)})
    before = contents(here)
    for command in (["eval", "run"], ["train", "snake", "--run", "run"]):
        assert "target/first.bias holds NaN" in cli(*command).output
    assert contents(here) == before and TrainedPolicy("run", "first").steps == 0


def test_a_run_in_format_2_resumes_with_its_own_kind_of_network(here):
    DQNTrainer(gym.make("CartPole-v1"), "run", waves=False, quiet=True).train(steps=64)
    arrays, record = Run("run").load()
    values = TrainedPolicy("run").q_values([0, 0.1, 0.2, 0])
    for name in ("waves", "table"):
        del record["identity"][name], record["settings"][name]
    del record["settings"]["longest_hold"]
    Run("run").save(64, arrays, record | {"retro_gamer_run": 2})
    assert TrainedPolicy("run").q_values([0, 0.1, 0.2, 0]) == values
    trainer = DQNTrainer(gym.make("CartPole-v1"), "run", quiet=True)
    assert (trainer.steps, trainer.settings.waves, trainer.settings.longest_hold) == (64, False, 1)
