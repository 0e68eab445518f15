"""A lesson goes to students only if its own solution passes its tests."""

import json
import shutil

import pytest
from support.classroom import cell, set_cell, sources_in, write_plain
from support.grading import Grader, own_lesson, scores
from support.small_course import lesson_cells

from retro_course.release.course import EDITION, Course
from retro_course.release.shipped import SOURCES, TESTED, fingerprint, is_as_shipped

OWN_EXERCISE = """from autograder import Exercise, check
class Triple(Exercise):
    name, section, cases = "double", "", {"three": {"x": 3}}
    rule = staticmethod(lambda x: 3 * x)
class Namesake(Triple):
    name = "running_mean"
"""


def solution(name, code, *tags):
    made = cell(f"### BEGIN SOLUTION\n{code}\n### END SOLUTION", name=name, solution=True)
    made.metadata.tags = list(tags)
    return made


def graded(name, code, *tags):
    made = cell(code, name=name, points=1, locked=True)
    made.metadata.tags = list(tags)
    return made


def given_out(course):
    paths = [course.database, *course.released.rglob("*"), *course.exchange().rglob("*")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_the_record_of_tested_lessons_is_up_to_date():
    course = Course(EDITION)
    now = {f"{SOURCES}/{lesson}": fingerprint(course.sources / lesson) for lesson in course.lessons()}
    assert json.loads(TESTED.read_bytes())["items"] == now, f"put these in {TESTED}:\n{json.dumps(now, indent=2)}"
    assert is_as_shipped(course.sources / "05_dqn")


@pytest.mark.slow
def test_each_cell_that_fails_is_named_and_nothing_changes(small, tmp_path):
    failing = [
        graded("plain-assert", "assert double(2) == 5"),
        graded("hidden", "### BEGIN HIDDEN TESTS\nassert double(3) == 9\n### END HIDDEN TESTS"),
        graded("own-exercise", "check(Triple(), double)"),
        graded("namesake", "check('running_mean', double)"),
        graded("no-credit", "double(0)"),
        solution("crashes", "x = 1 / 0"),
        solution("no-such-module", "import nmupy"),
        solution("no-such-file", "open('dtaa.csv')"),
        graded("misspelt", "assert doubel(2) == 4"),
    ]
    write_plain(small, [cell(OWN_EXERCISE, name="setup", locked=True), *lesson_cells(), *failing])
    before = given_out(small)
    said = small.run("release", "plain", exit_code=1)
    assert [each.id for each in failing if f" {each.id}" not in said] == [] and "double-test" not in said
    assert "at `assert double(2) == 5`" in said and "only if they hand in" not in said
    assert said.count("uses the course's exercise of that name") == 1
    assert said in small.run("publish", tmp_path / "out", "--repo", "https://github.com/school/rl", exit_code=1)
    assert given_out(small) == before and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_an_edited_lesson_of_ours_is_refused_and_the_others_go_on(small):
    lesson = "01_frozen_lake"
    source = shutil.copytree(EDITION / SOURCES / lesson, small.sources / lesson) / f"{lesson}.ipynb"
    wrong = sources_in(source)["discounted_return"].replace(
        "### END SOLUTION", "### END SOLUTION\ndiscounted_return = max"
    )
    set_cell(source, "discounted_return", wrong)
    said = small.run("release", exit_code=1)
    assert "fails the test discounted_return-visible" in said
    assert "Released plain." in said and f"Not released: {lesson}." in said
    assert not (small.released / lesson).exists()


@pytest.mark.slow
def test_what_fails_only_for_want_of_a_students_file_or_a_skipped_cell_is_released(small):
    training = cell("trained = 1")
    training.metadata.tags = ["not-graded"]
    cells = [
        cell("Hand in my_game.py and results.txt.", "markdown"),
        training,
        solution("plot", "print(trained)"),
        solution("meant-to", "1 / 0", "raises-exception"),
        solution("game", "from my_game import SIZE"),
        graded("imports", "assert SIZE == 3"),
        graded("opens", "assert open('results.txt').read() == '3'"),
        graded("looks", "import os\nassert os.path.exists('results.txt')"),
        graded("tagged", "import os\nassert os.access('results.txt', os.R_OK)", "needs-students-files"),
    ]
    write_plain(small, cells)
    grader = Grader(small, "plain")
    assert not grader.lesson.findings.faults
    assert sum("only if they hand in" in remark for remark in grader.lesson.remarks) == 4
    work = grader.blank.set("game", "from my_game import SIZE")
    assert scores(grader.grade(work, files={"my_game.py": b"SIZE = 3", "results.txt": b"3"})) == [1, 1, 1, 1]


@pytest.mark.slow
def test_a_lesson_that_is_out_is_still_graded_from_outside_when_its_solution_crashes(tmp_path):
    grader = own_lesson(tmp_path, "x = 1 / 0", "assert x == 1")
    right, wrong = (grader.grade(grader.blank.set("answer", answer)) for answer in ("x = 1", "x = 2"))
    assert (scores(right), right.flags, scores(wrong)) == ([1], [], [0])
    assert "so does your own solution" in wrong.flags[0] and not grader.lesson.findings.forgeable
