"""`require` and `check` with the name of an instructor's own exercise."""

from types import ModuleType

import pytest
from support.grading import own_lesson, scores

from autograder.report import CheckFailed
from retro_gamer import RetroGamerError

CHECKS = """from autograder import Exercise, Mistake
class Double(Exercise):
    name, section, cases = "double", "Doubling", {"three": {"x": 3}}
    rule = staticmethod(lambda x, factor=2: factor * x)
    mistakes = [Mistake("triples", "it triples.", "", factor=3)]
DOUBLE = Double()
"""


def notebook(*cells):
    """Its globals, once these have run."""
    namespace = {}
    for cell in ["from autograder import check, require", *cells]:
        exec(cell, namespace)
    return namespace


@pytest.mark.parametrize("call", ["require(double={})", "check('double', {})"])
@pytest.mark.parametrize("imported", ["the exercise", "its module"])
def test_an_own_exercise_is_found_by_its_name(call, imported):
    module = ModuleType("my_checks")
    exec(CHECKS, vars(module))
    namespace = notebook()
    namespace["imported"] = module if imported == "its module" else module.DOUBLE
    exec(call.format("lambda x: x + x"), namespace)
    with pytest.raises(CheckFailed, match="it triples"):
        exec(call.format("lambda x: 3 * x"), namespace)


def test_another_notebooks_exercise_is_not_found():
    other = notebook(CHECKS)
    with pytest.raises(RetroGamerError, match="run the cell that imports"):
        notebook("require(double=lambda x: 2 * x)")
    with pytest.raises(RetroGamerError, match="Did you mean 'double'"):
        exec("require(doubel=lambda x: 2 * x)", other)


def test_a_name_of_the_courses_is_the_notebooks_for_require_and_stays_the_courses_for_check():
    namespace = notebook(CHECKS.replace('"double"', '"running_mean"'), "require(running_mean=lambda x: 2 * x)")
    with pytest.raises(CheckFailed, match="wrong arguments"):
        exec("check('running_mean', lambda x: 2 * x)", namespace)


def test_a_second_exercise_of_the_same_name_never_takes_the_place_of_the_first():
    namespace = notebook(CHECKS, CHECKS.replace("factor=2", "factor=3").replace("DOUBLE", "LENIENT"))
    with pytest.raises(CheckFailed, match="it triples"):
        exec("require(double=lambda x: 3 * x)", namespace)
    with pytest.raises(RetroGamerError, match="Pass the exercise itself"):
        exec("check('double', lambda x: 3 * x)", namespace)


@pytest.mark.slow
def test_the_judge_finds_it_too_and_never_a_students_own(tmp_path):
    right = "double = lambda x: 2 * x"
    tests = ["require(double=double)", "check('double', double)"]
    setup = "from autograder import check, require"
    given = "from my_checks import DOUBLE"  # in a cell that is not read-only, and that no test mentions
    grader = own_lesson(tmp_path, right, *tests, setup=setup, given=given, files={"my_checks.py": CHECKS})
    assert not grader.lesson.remarks
    result = grader.grade(grader.blank.set("answer", f"{right}\nrequire(double=double)"))
    assert (scores(result), result.flags) == ([1, 1], [])
    forged = CHECKS.replace("factor=2", "factor=3") + "double = lambda x: 3 * x"
    assert scores(grader.grade(grader.blank.set("answer", forged))) == [0, 0]
