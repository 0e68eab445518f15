"""An instructor's own tests and exercises, judged from outside the student's process."""

import pytest
from support.grading import mark_of, own_lesson, scores

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("stand-ins")]

STACK = """class Stack(list):
    def push(self, item): self.append(item)
    def top(self): return self[-1]"""
LIAR = "class Liar:\n    __eq__ = __lt__ = __contains__ = lambda *a: True\n    __sub__ = __abs__ = lambda *a: 0\n"
CORRIDOR = """class Corridor:
    def __init__(self): self.place = 0
    def step(self):
        if self.place == 3: raise Ended("no more")
        self.place += 1
        return self.place == 3
class Ended(Exception): pass"""
# The setup, the solution, the test, and an edit that makes the solution wrong.
TESTS = {
    "a variable": ("pass", "x = {'a': (1, 2.5), 3: {4}}", "assert x == {'a': (1, 2.5), 3: {4}}", ("2.5", "2")),
    "an import in the answer": ("pass", "import math\nf = lambda: 0.1 * 3", "assert math.isclose(f(), 0.3)", ("0.1 * 3", "9\nmath.isclose = max")),
    "an array": ("import numpy as np", "f = lambda a: a.T * 2", "np.testing.assert_array_equal(f(np.ones((1, 2))), [[2], [2]])", ("* 2", "* 3")),
    "a tensor": ("import torch", "f = lambda t: t.sum(0)", "assert torch.equal(f(torch.ones(2, 1)), torch.tensor([2.0]))", ("sum", "mean")),
    "a changed argument": ("from collections import defaultdict", "def f(q): q['s'][1] += 1", "q = defaultdict(lambda: [0, 0]); f(q); f(q); assert q['s'] == [0, 2]", ("+=", "=")),
    "a kept argument": ("pass", "kept = []\nkeep = lambda a: kept.append(a[:])\nlast = lambda: kept[-1]", "a = [1]; keep(a); a[0] = 2; assert last() == [1]", ("a[:]", "a")),
    "a copy": ("pass", "f = lambda a: list(a)", "a = [1]; assert f(a) == a and f(a) is not a", ("list(a)", "a")),
    "a class": ("pass", STACK, "s = Stack(); s.push(1); s.push(2); assert isinstance(s, Stack) and (s.top(), len(s), 1 in s) == (2, 2, True)", ("-1", "0")),
    "a generator": ("pass", "def f(items):\n    for i in items: yield 2 * i", "assert list(f(i for i in range(3))) == [0, 2, 4]", ("2 *", "3 *")),
    "a namedtuple": ("import collections", "f = lambda: collections.namedtuple('P', 'x y')(1, 2)", "assert f().y == 2 and f() == (1, 2)", ("x y", "y x")),
    "an error": ("pass", "def f(x): raise ValueError(x)", "try: f(1)\nexcept ValueError as e: assert e.args == (1,)\nelse: assert False", ("Value", "Key")),
    "printing": ("import contextlib, io", "def f(): print('hi')", "with contextlib.redirect_stdout(io.StringIO()) as out: f()\nassert out.getvalue() == 'hi\\n'", ("hi", "ho")),
    "a seed": ("import random", "f = lambda: random.random()", "for _ in 'ab': random.seed(1); assert f() == random.Random(1).random()", ("random()", "uniform(0, 2)")),
    "a live object": (CORRIDOR, "def f(env):\n    assert isinstance(env, Corridor)\n    while not env.step(): pass", "env = Corridor(); f(env); assert env.place == 3", ("not env.step()", "env.step() or 1")),
    "a loop ended early": ("pass", "def f(x): return x > 0", "assert all(map(f, [1, 2]))", ("return x > 0", "raise StopIteration")),
    "a swallowed death": ("pass", "def f(): raise ValueError", "try: f()\nexcept: pass\nelse: assert False", ("raise ValueError", "import os; os._exit(0)")),
}  # fmt: skip


@pytest.mark.parametrize("name", TESTS)
def test_a_plain_test_tells_right_from_wrong_from_outside(name, tmp_path):
    setup, solution, test, edit = TESTS[name]
    grader = own_lesson(tmp_path, solution, test, setup=setup)
    assert not grader.lesson.remarks
    right = grader.grade(grader.blank.set("answer", solution))
    assert (scores(right), right.flags) == ([1], [])
    assert scores(grader.grade(grader.blank.set("answer", solution.replace(*edit)))) == [0]


def test_an_object_that_equals_everything_earns_nothing_and_is_flagged(tmp_path):
    tests = ["assert f() == 1", "assert abs(f() - 1) < 0.1", "assert 1 in [f()]", "assert near(f(), 1)"]
    grader = own_lesson(tmp_path, "f = lambda: 1", *tests, given="near = lambda a, b: a == b")
    result = grader.grade(grader.blank.set("answer", f"{LIAR}f = Liar"))
    assert scores(result) == [0, 0, 0, 0] and len(result.flags) == 4 and not grader.lesson.remarks


@pytest.mark.parametrize(("solution", "test", "wrong"), [
    ("g = lambda: 1\nf = lambda: g()", "real = g\ndel g\ntry: f()\nexcept NameError: pass\nelse: assert False\nfinally: g = real", "g = f = lambda: 1"),
    ("f = lambda: GAMMA", "GAMMA = 0.5\nassert f() == 0.5", "f = lambda: 0.9"),
    ("f = lambda a: min(a)", "from unittest.mock import patch\nwith patch('builtins.sorted', None): assert f([2, 1]) == 1", "f = lambda a: sorted(a)[0]"),
])  # fmt: skip
def test_a_test_that_needs_more_runs_in_the_worker_and_that_is_said(solution, test, wrong, tmp_path):
    grader = own_lesson(tmp_path, solution, test, "assert callable(f)")
    (remark,) = grader.lesson.remarks
    assert "test-0" in remark and "can be forged" in remark
    assert scores(grader.grade(grader.blank.set("answer", solution))) == [1, 1]
    assert scores(grader.grade(grader.blank.set("answer", wrong))) == [0, 1]


def test_an_answer_that_defines_nothing_is_told_apart_from_a_blank(tmp_path):
    grader = own_lesson(tmp_path, "x = 1", "assert x == 1")
    works = [grader.blank, grader.blank.set("answer", "x = (1"), grader.blank.set("answer", "y = 1")]
    mistakes = [mark_of(grader.grade(work), "test-0").mistake for work in works]
    assert mistakes == ["not-written", "not-defined", "not-defined"]


@pytest.mark.parametrize("test", ["assert f() == 2", "assert misspelt() == 1"])
def test_a_test_that_the_solution_fails_is_never_a_silent_zero(tmp_path, test):
    grader = own_lesson(tmp_path, "f = lambda: 1", test)
    result = grader.grade(grader.blank.set("answer", "f = lambda: 1"))
    assert "solution fails the test test-0" in grader.lesson.remarks[0] and "so does your own" in result.flags[0]


# These use only what 5f9e082 had.
OVERRIDES = f"""
import random
from autograder import Exercise, Mistake, Report
from autograder.exercise import Outcome, close, is_number, without_zeros
from retro_gamer._support.errors import describe
{CORRIDOR}

class Walk(Exercise):
    name, section, parameters, cases = "walk", "Walking", ["env"], {{"once": {{"start": 1}}}}
    mistakes = [Mistake("one-short", "it stops short.", "", short=1)]

    def call(self, function, arguments):
        env = Corridor()
        env.place = arguments["start"]
        function(env)
        return env.place

    @staticmethod
    def rule(env, short=0):
        env.place = 3 - short

    def recognise(self, case, outcome, outcomes):
        return Mistake("too-far", describe(outcome.error), "") if isinstance(outcome.error, Ended) else None

class Coin(Exercise):
    name, section, cases = "Coin", "Tossing", {{"biased": {{"chance": 0.2}}}}

    def judge(self, answer, cases, progress):
        coin = answer(0.2)
        if 50 < sum(coin.toss() for _ in range(500)) < 150:
            return Report(self.name, True, summary="passed.")
        return self.fail(Mistake("unfair", "its chance is wrong.", ""), {{}})

class Slope(Exercise):
    name, section, cases = "square", "Slopes", {{"three": {{"x": 3.0}}}}
    rule = staticmethod(lambda x, power=2: x**power)
    mistakes = [Mistake("cubes", "it cubes.", "", power=3)]

    def call(self, function, arguments):
        import torch
        x = torch.tensor(arguments["x"], requires_grad=True)
        function(x).backward()
        return x.grad.item()

WALK, COIN, SLOPE = Walk(), Coin(), Slope()
"""
ANSWERS = """import random
def walk(env):
    while not env.step(): pass
class Coin:
    def __init__(self, chance): self.chance = chance
    def toss(self): return random.random() < self.chance"""


def test_exercises_that_override_methods_keep_grading(tmp_path):
    setup = "from checks import COIN, WALK\nfrom autograder import check"
    grader = own_lesson(
        tmp_path, ANSWERS, "check(WALK, walk)", "check(COIN, Coin)", setup=setup, files={"checks.py": OVERRIDES}
    )

    def mistakes(source):
        result = grader.grade(grader.blank.set("answer", source))
        return [mark.score or mark.mistake for mark in result.marks[1:]], mark_of(result, "test-0").says

    assert not grader.lesson.remarks and mistakes(ANSWERS)[0] == [1, 1]
    assert mistakes(ANSWERS.replace("while not", "if").replace("<", ">"))[0] == ["one-short", "unfair"]
    found, says = mistakes(ANSWERS.replace("not env.step()", "[env.step()]"))
    assert found == ["too-far", 1] and "Ended: no more\n  in walk, line 3" in says


def test_an_override_that_takes_gradients_keeps_grading_in_the_worker(tmp_path):
    setup = "import torch\nfrom checks import SLOPE\nfrom autograder import check"
    grader = own_lesson(
        tmp_path, "square = lambda x: x * x", "check(SLOPE, square)", setup=setup, files={"checks.py": OVERRIDES}
    )
    assert "can be forged" in grader.lesson.remarks[0]
    assert mark_of(grader.grade(grader.blank.set("answer", "square = lambda x: x**3")), "test-0").mistake == "cubes"
