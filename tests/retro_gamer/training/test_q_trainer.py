"""The Q-table loop."""

import random

import gymnasium as gym
import numpy as np
import pytest
from support.answers import choose_action, update_q
from support.training import OneState, cli

from retro_gamer import GAME_OVER, GameEnvironment, QTrainer, RetroGamerError


@pytest.mark.parametrize(("env", "max_steps", "value"), [
    (OneState(), 1, 10), (OneState(truncated=True), 50, 10), (OneState(terminated=True), 1, 1),
])  # fmt: skip
def test_a_cap_is_not_an_ending(env, max_steps, value):
    trainer = QTrainer(env, choose_action, update_q, alpha=1, gamma=0.9, max_steps=max_steps)
    trainer.train(episodes=300)
    assert trainer.q_table == {(0, 0): pytest.approx(value)}
    assert trainer.steps == 300 and trainer.episodes[-1].ended == (value == 1)
    assert (trainer.step().next_state is GAME_OVER) == (value == 1)


@pytest.mark.parametrize("functions", [(), (choose_action, update_q)])
@pytest.mark.slow
def test_babysnake_gets_within_5_percent_of_the_best_possible(functions):
    cells = [(x, y) for x in range(4) for y in range(4)]
    distances = [abs(x - u) + abs(y - v) for x, y in cells for u, v in cells if (x, y) != (u, v)]
    random.seed(0)
    trainer = QTrainer(GameEnvironment.load("babysnake"), *functions, seed=0)
    trainer.train(episodes=800)
    games = trainer.evaluate()
    assert sum(g.reward for g in games) / sum(g.steps for g in games) > 0.95 * len(distances) / sum(distances)


def test_the_built_in_learner_is_q_learning():
    ours = QTrainer(gym.make("CliffWalking-v1"), seed=0)
    table = {}
    for _ in range(500):
        update_q(table, *ours.step(), ours.actions, ours.alpha, ours.gamma)
    assert ours.q_table == pytest.approx(table)


def test_evaluating_changes_nothing():
    def run(evaluate):
        trainer = QTrainer(
            GameEnvironment.load("babysnake"), lambda q, s, a, e: q.setdefault((s, 0), 0) or a[sum(s) % 4], seed=1
        )
        trainer.train(steps=45)
        if evaluate:
            trainer.evaluate(5)
        trainer.train(steps=200)
        return trainer.q_table

    assert run(True) == run(False)


def test_sarsa_takes_the_action_that_it_learned_from():
    planned = []
    trainer = QTrainer(gym.make("CliffWalking-v1"), choose_action, lambda *a: planned.append(a[5]), sarsa=True)
    assert [trainer.step().action for _ in range(30)][1:] == planned[:-1]


@pytest.mark.parametrize(("mistake", "says"), [
    (lambda: QTrainer(OneState(), lambda *a: None).step(), "returned None, which is not an action"),
    (lambda: QTrainer(OneState(), alpha=5), "alpha cannot be 5"),
    (lambda: QTrainer(OneState()).train(), "needs a budget"),
    (lambda: QTrainer(OneState()).train(episodes=-5), "episodes cannot be -5"),
    (lambda: QTrainer(OneState()).evaluate(-5), "episodes cannot be -5"),
    (lambda: QTrainer(gym.make("Pendulum-v1")), "needs a list of actions"),
])  # fmt: skip
def test_errors(mistake, says):
    with pytest.raises(RetroGamerError, match=says):
        mistake()


@pytest.mark.parametrize(("name", "max_steps", "steps"), [
    ("MountainCar-v0", None, 200), ("MountainCar-v0", 50, 50), ("CliffWalking-v1", None, 100),
])  # fmt: skip
def test_the_step_cap_is_the_environments_own_if_it_has_one(name, max_steps, steps):
    trainer = QTrainer(gym.make(name), lambda *a: 0, max_steps=max_steps)
    trainer.train(episodes=1)
    assert trainer.episodes == trainer.evaluate(1) == [(-steps, steps, False)]


def test_steps_taken_by_hand_do_not_count_against_a_budget():
    trainer = QTrainer(OneState(terminated=True))
    trainer.step()
    trainer.train(episodes=2)
    assert len(trainer.episodes) == trainer.steps == 3


def test_a_table_is_saved_and_resumed(here):
    def observe(game):
        return np.int64(game.state["energy"]), ("a\n'b'", None, 0.5, True)

    env = GameEnvironment.load("babysnake", observation_function=observe)
    first = QTrainer(env, run_dir="run")
    first.train(episodes=20)
    second = QTrainer(env, run_dir="run")
    assert first.q_table
    for name in ("q_table", "episodes", "epsilon", "steps"):
        assert getattr(second, name) == getattr(first, name)
    second.train(episodes=5)
    assert len(QTrainer(env, run_dir="run").episodes) == 25 and cli("plot", "run").exit_code == 0
    assert "holds a Q-table" in cli("eval", "run").output
    with pytest.raises(RetroGamerError, match="alpha was 0.1, and is now 0.5"):
        QTrainer(env, alpha=0.5, run_dir="run")
    assert not QTrainer(env, alpha=0.5, run_dir="run", fresh=True).q_table
