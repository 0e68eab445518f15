"""Many seeds, paired comparisons and the experiment log."""

import json
import random
import subprocess
import sys

import gymnasium as gym
import nbformat
import numpy as np
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient
from scipy import stats

from retro_gamer import GameEnvironment, RetroGamerError
from retro_gamer.cli import main
from retro_gamer.experiments import (
    Experiment,
    Trial,
    compare,
    dqn_trial,
    is_repeatable,
    read_log,
    run_seeds,
    sweep,
    t_value,
    table_trial,
)

LAKE = {"env": gym.make("FrozenLake-v1", is_slippery=False), "episodes": 60, "test_games": 3}


def noisy(seed, gain=0.0, steps=10, other=0):
    return random.random() + gain


def made(scores):
    return Experiment(noisy, list(range(len(scores))), {}, {seed: Trial([score]) for seed, score in enumerate(scores)})


def test_the_interval_is_scipys_and_the_summary_is_right():
    old, new = [1, 4, 2, 8, 5], [2, 7, 2, 12, 6]
    result = compare(made(old), made(new))
    assert (result.low, result.high) == pytest.approx(stats.ttest_rel(new, old).confidence_interval())
    assert made(old).summary == pytest.approx({"runs": 5, "mean": 4, "std": 7.5**0.5, "min": 1, "max": 8})
    verdicts = [
        compare(made(old), made(scores)).verdict for scores in (new, [n + 9 for n in new], [n - 9 for n in new], old)
    ]
    assert verdicts == ["cannot tell yet", "the variant is better", "the variant is worse", "cannot tell yet"]


@pytest.mark.parametrize("pairs", [0, 1, *range(2, 13), 30, 60, 100, 1000, 10**6])
def test_the_t_value_is_scipys(pairs):
    assert t_value(pairs) == pytest.approx(stats.t.ppf(0.975, pairs - 1), rel=1e-7, nan_ok=True)


@pytest.mark.parametrize("draw", [random.Random(0).gauss, random.Random(0).random])
def test_equal_settings_are_called_different_about_one_time_in_twenty(draw):
    verdicts = [compare(*(made([draw() for _ in range(10)]) for _ in range(2))).verdict for _ in range(1500)]
    assert 0.035 < 1 - verdicts.count("cannot tell yet") / 1500 < 0.065


def test_abuses_are_warned_of():
    baseline = run_seeds(noisy, range(6), workers=1)
    with pytest.warns(UserWarning, match="repeated"):
        variant = run_seeds(noisy, [0, 1, 2, 3, 4, 4], workers=1, steps=20, other=1)
    assert [text.split()[0:3] for text in compare(baseline, variant).warnings] == [
        ["Seeds", "[4]", "were"], ["The", "budgets", "are"], ["More", "than", "one"], ["Seeds", "[5]", "did"],
    ]  # fmt: skip
    assert not compare(baseline, run_seeds(noisy, range(6), workers=1, gain=1)).warnings


def test_a_sweep_uses_the_same_seeds_and_repeatability_is_checked():
    results = sweep(noisy, range(3), "gain", [0, 2], workers=1)
    assert [score + 2 for score in results[0].scores] == results[2].scores and len(set(results[0].scores)) == 3
    assert is_repeatable(table_trial, range(2), workers=1, **LAKE)
    assert not is_repeatable(lambda seed: random.Random().random(), range(2), workers=1)


def test_finished_runs_survive_a_failing_seed_and_an_interrupt():
    trouble = {1: ZeroDivisionError("oops"), 3: KeyboardInterrupt()}

    def trial(seed):
        if seed in trouble:
            raise trouble.pop(seed)
        return seed

    with pytest.warns(UserWarning) as said:
        experiment = run_seeds(trial, range(5), workers=1)
    assert experiment.scores == [0, 2] and "oops" in str(said[1].message) and experiment.interrupted
    assert experiment.finish(workers=1).scores == [0, 1, 2, 3, 4]


def test_an_interrupt_gives_no_verdict_on_repeatability():
    def trial(seed):
        raise KeyboardInterrupt

    with pytest.warns(UserWarning), pytest.raises(KeyboardInterrupt):
        is_repeatable(trial, range(2), workers=1)


@pytest.mark.slow
def test_one_interrupt_stops_every_experiment_of_its_cell_and_none_of_the_next():
    sources = [
        """import signal
from retro_gamer.experiments import compare, run_seeds
calls = []
def trial(seed):
    calls.append(seed)
    if len(calls) == 3:
        signal.raise_signal(signal.SIGINT)
    return seed
a, b = run_seeds(trial, range(4), workers=1), run_seeds(trial, range(4), workers=1)
print(calls, a.scores, b.scores)
compare(a, b)""",
        "print(a.finish(workers=1).scores, b.finish(workers=1).scores)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    stopped, finished = (str(cell.outputs) for cell in NotebookClient(notebook, allow_errors=True).execute().cells)
    assert "[0, 1, 2] [0.0, 1.0] []" in stopped and "interrupted before" in stopped
    assert "[0.0, 1.0, 2.0, 3.0] [0.0, 1.0, 2.0, 3.0]" in finished


@pytest.mark.slow
def test_any_number_of_workers_and_a_cluster_give_the_same_numbers(cluster):
    def both(seed):  # defined here, as it would be in a notebook
        network = dqn_trial(seed, GameEnvironment.load("snake20"), steps=1500, test_games=2, max_steps=50)
        table = table_trial(seed, GameEnvironment.load("babysnake"), episodes=20, test_games=5)
        return Trial(network.returns + table.returns, network.curve + table.curve)

    alone = run_seeds(both, range(3), workers=1).trials
    assert alone == run_seeds(both, range(3), workers=2).trials == run_seeds(both, range(3), scheduler=cluster).trials
    assert alone[0] != alone[1]


@pytest.mark.slow
def test_the_command_adds_a_versioned_record_and_never_damages_a_file(here):
    command = [
        "compare",
        "babysnake",
        "--variant",
        "gamma=0",
        "--steps",
        "300",
        "--seeds",
        "2",
        "--jobs",
        "1",
        "--hypothesis",
        "Worse",
    ]
    assert "Verdict" in CliRunner().invoke(main, command).output
    (log := here / "experiments.jsonl").write_bytes(
        b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\r\n") + b'{"retro_gam'
    )
    CliRunner().invoke(main, command)
    with pytest.warns(UserWarning, match="1 lines that are not whole"):
        first, second = read_log(log)
    assert (first["hypothesis"], first["seeds"], first["budget"], first["change"]["gamma"][1]) == (
        "Worse",
        [0, 1],
        {"steps": 300},
        0,
    )
    assert len(second["variant"]["returns"]["0"]) == 100
    for content in ["my notes", json.dumps({"retro_gamer_experiment": 2})]:
        log.write_text(content)
        assert CliRunner().invoke(main, command).exit_code == 1 and log.read_text() == content
    with pytest.raises(RetroGamerError, match="newer release"):
        read_log(log)


@pytest.mark.parametrize("change", ["gama=0.5", "gamma=high", "gamma=2"])
def test_a_bad_setting_is_explained(here, change):
    result = CliRunner().invoke(
        main, ["compare", "babysnake", "--variant", change, "--jobs", "1"], catch_exceptions=False
    )
    assert result.exit_code == 1 and "gamma" in result.output


@pytest.mark.parametrize("interrupt_at", [0, 4])
def test_an_interrupted_sweep_has_no_winner_until_it_is_finished(here, interrupt_at):
    calls = []

    def trial(seed, gain):
        calls.append(seed)
        if len(calls) == interrupt_at + 1:
            raise KeyboardInterrupt
        return seed + gain

    with pytest.warns(UserWarning, match="Interrupted"):
        results = sweep(trial, range(3), "gain", [0, 5, 1], workers=1)
    with pytest.raises(RetroGamerError, match=f"(?s)no winner yet.*after {interrupt_at} of its 9"):
        max(results, key=lambda gain: results[gain].summary["mean"])
    assert "interrupted" in repr(results)
    results.finish(workers=1)
    assert max(results, key=lambda gain: results[gain].summary["mean"]) == 5 and len(calls) == 10


def test_an_interrupted_comparison_has_no_verdict_and_is_not_logged(here):
    variant = made([11, 12, 13])
    variant.interrupted = True
    assert compare(made([1, 2, 3]), variant, log="log.jsonl").verdict.startswith("none")
    assert not read_log("log.jsonl")


@pytest.mark.slow
def test_torch_is_seeded_even_if_the_trial_is_the_first_to_import_it():
    code = """
from retro_gamer.experiments import run_seeds
def trial(seed):
    import random, torch
    return torch.rand(1).item() + random.random()
first, second = (run_seeds(trial, range(3), workers=1).scores for _ in range(2))
assert first == second and len(set(first)) == 3
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_test_games_are_seen_as_the_training_games_were():
    env = GameEnvironment.load("snake20")
    counting_steps = env.paid_by(lambda game: game.turn_number)
    settings = {"steps": 32, "test_games": 1, "max_steps": 4}
    trial = dqn_trial(0, env, observation_function=lambda game: np.ones(3), test_env=counting_steps, **settings)
    assert trial.returns == [4]
