"""The one trainer, with a learner that is neither of ours, and a clock that the test moves."""

import json
import math

import numpy as np
import pytest

from retro_gamer import RetroGamerError
from retro_gamer.environments.rollout import Episode
from retro_gamer.training import trainer
from retro_gamer.training.progress import Budget
from retro_gamer.training.run_folder import Run


class Counter:
    """Each step adds 1 to its total and takes a second. Every tenth ends an episode."""

    def __init__(self):
        self.steps = 0
        self.clock = 0
        self.total = np.zeros(1)
        self.finished = []
        self.trouble = {}

    def start(self):
        pass

    def step(self):
        self.trouble.pop(self.steps, lambda: None)()
        self.steps += 1
        self.clock += 1
        self.total += 1
        if self.steps % 10 == 0:
            self.finished.append(Episode(self.steps, 10, True))

    def take_episodes(self):
        finished, self.finished = self.finished, []
        return finished

    def measure(self):
        return {"total": self.total.item()}

    def check(self):
        pass

    def arrays(self):
        return {"total": self.total}

    def restore(self, arrays):
        self.total = arrays["total"].copy()


@pytest.fixture
def make(here, monkeypatch):
    def make(identity=None, **keywords):
        learner = Counter()
        monkeypatch.setattr(trainer, "perf_counter", lambda: learner.clock)
        made = trainer.Trainer(learner, Run("run"), {"learner": "counter", "identity": identity or {}}, **keywords)
        made.open_run()
        return made

    return make


def steps_in(points):
    return [point["steps"] for point in points]


@pytest.mark.parametrize(("budget", "steps"), [
    ({"steps": 25}, 25), ({"episodes": 3}, 30), ({"seconds": 7}, 7), ({"steps": 25, "episodes": 2, "seconds": 99}, 20),
    ({"steps": 0}, 0), ({"steps": math.inf, "episodes": 100}, 1000),
])  # fmt: skip
def test_whichever_budget_runs_out_first_stops_it_and_the_next_call_gets_as_much_again(make, budget, steps):
    counting = make()
    for calls in (1, 2):
        counting.spend(Budget(**budget))
        assert counting.learner.steps == Run("run").last_step() == calls * steps


@pytest.mark.parametrize("amount", [-1, math.nan, "10"])
@pytest.mark.parametrize("name", ["seconds", "steps", "episodes"])
def test_a_budget_that_is_no_amount_is_refused(name, amount):
    with pytest.raises(RetroGamerError, match=f"{name} cannot be"):
        Budget(**{name: amount})


def test_any_learner_resumes_unless_its_identity_has_changed(make):
    make({"rate": 1}).spend(Budget(steps=600))
    resumed = make({"rate": 1})
    resumed.spend(Budget(steps=600))
    assert (resumed.learner.total, resumed.progress.episodes, resumed.progress.seconds) == (1200, 120, 1200)
    assert [point["total"] for point in Run("run").metrics()] == [500, 600, 1100, 1200]
    with pytest.raises(RetroGamerError, match="rate was 1, and is now 2"):
        make({"rate": 2})


@pytest.mark.parametrize(("seconds", "checkpoints"), [(math.inf, [0, 2000, 2400]), (900, [0, 900, 1800, 2400])])
def test_a_slow_machine_saves_more_often_but_draws_the_same_curve(make, monkeypatch, seconds, checkpoints):
    monkeypatch.setattr(trainer, "MOST_SECONDS_BETWEEN_CHECKPOINTS", seconds)
    points = []
    make(on_point=points.append).spend(Budget(steps=2400))
    assert list(Run("run").checkpoints()) == checkpoints
    assert steps_in(points) == [500, 1000, 1500, 2000, 2400] and points == Run("run").metrics()


def test_an_error_in_on_point_loses_nothing(make):
    with pytest.raises(ZeroDivisionError):
        make(on_point=lambda point: 1 / 0).spend(Budget(steps=900))
    assert Run("run").last_step() == 500


def test_divergence_goes_back_to_the_last_checkpoint_and_leaves_no_stale_point(make):
    counting = make()
    counting.learner.trouble[2700] = lambda: counting.learner.total.fill(math.nan)
    with pytest.raises(RetroGamerError, match="diverged"):
        counting.spend(Budget(steps=3300))
    assert counting.progress.steps == counting.learner.total == 2000
    counting.spend(Budget(steps=600))
    assert steps_in(counting.progress.points) == steps_in(Run("run").metrics()) == [500, 1000, 1500, 2000, 2500, 2600]


def test_going_back_by_hand_drops_the_later_points(make):
    counting = make()
    for _ in range(2):
        counting.spend(Budget(steps=300))
    Run("run").find().unlink()
    assert steps_in(Run("run").metrics()) == [300]
    make().spend(Budget(steps=700))
    assert steps_in(map(json.loads, Run("run").metrics_path.read_text().splitlines())) == [300, 800, 1000]


@pytest.mark.parametrize("line", [b'{"steps": 7', b"{}", b"[1]", b"\xff\xfe\x00", b'{"steps": "x", "episodes": 1, "seconds": 1, "reward": 1, "length": 1}'])  # fmt: skip
def test_a_damaged_line_of_the_curve_is_skipped_with_a_warning_and_kept(make, line):
    make().spend(Budget(steps=600))
    path = Run("run").metrics_path
    first, second = path.read_bytes().splitlines()
    path.write_bytes(b"\r\n".join([b"\xef\xbb\xbf" + first, line, b"", second]))
    with pytest.warns(UserWarning, match="damaged.*line 2"):
        resumed = make()
    resumed.spend(Budget(steps=100))
    assert steps_in(resumed.progress.points) == [500, 600, 700] and line in path.read_bytes()
