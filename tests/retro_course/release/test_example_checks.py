"""The manual's examples of checks release, and tell right from wrong from outside the student's process."""

import re

import pytest
from support.classroom import cell, write_plain
from support.grading import Grader, scores

from autograder import diagnose
from retro_course.release.course import EDITION
from retro_course.release.new_lesson import TEMPLATE

SKIPS_BEST = "random.choice([arm for arm, value in enumerate(values) if value < max(values)])"
# By exercise: an edit of the page's solution, and the mistake that it is.
SLIPS = {
    "pick_arm": ("random.randrange(len(values))", SKIPS_BEST, "skips-best"),
    "Window": ("maxlen=size", "", "never-forgets"),
    "chosen_loss": ("(chosen - targets)", "(chosen.detach() - targets)", "no-gradient"),
}


def blocks(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", (EDITION / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def defined_by(*sources):
    namespace = {}
    for source in sources:
        exec(source, namespace)
    return namespace


@pytest.mark.slow
def test_a_random_function_a_class_and_tensors(small):
    examples = blocks("example-checks.md")
    solutions = dict(zip(SLIPS, examples[1::2], strict=True))
    cells = [cell("import torch\nimport my_checks\nfrom autograder import check", name="setup", locked=True)]
    for name, solution in solutions.items():
        cells.append(cell(solution, name=name, solution=True))
        cells.append(cell(f"check(my_checks.{name.upper()}, {name})", name=f"{name}-test", points=1, locked=True))
    write_plain(small, cells)
    small.hand_in("source_notebooks/plain", {"my_checks.py": "\n".join(examples[::2]).encode()})
    grader = Grader(small, "plain")
    assert not grader.lesson.remarks  # so `release` neither refuses it, nor says that it can be forged
    right = wrong = grader.blank
    for name, (old, new, _) in SLIPS.items():
        right = right.set(name, solutions[name])
        wrong = wrong.set(name, solutions[name].replace(old, new))
    assert scores(grader.grade(right)) == [1, 1, 1]
    result = grader.grade(wrong)
    found = [(mark.score, mark.mistake) for mark in result.marks if mark.kind == "test"]
    assert (found, result.flags) == ([(0, mistake) for _, _, mistake in SLIPS.values()], [])


@pytest.mark.parametrize(("body", "mistake"), [
    ("raise NotImplementedError()", "not-written"),
    ("print(1)", "returns-nothing"),
    ("return values.sort()", "changes-argument"),
    ("return values.index(max(values))", None),
    ("return [right(values, epsilon)]", None),
    ("return right(values, epsilon) if random.random() < 0.998 else 9", None),
])  # fmt: skip
def test_a_random_function_fails_in_other_ways(body, mistake):
    check, solution = blocks("example-checks.md")[:2]
    namespace = defined_by(check, solution, f"right = pick_arm\ndef pick_arm(values, epsilon): {body}")
    report = diagnose(namespace["PICK_ARM"], namespace["pick_arm"])
    assert (report.passed, report.mistake) == (False, mistake)


def test_the_page_shows_what_a_new_lessons_check_says():
    exercise = defined_by((TEMPLATE / "checks.py").read_text())["NEW_MEAN"]
    report = diagnose(exercise, lambda old, reward, count: old + reward / count)
    assert f"{report}\n" == blocks("writing-a-lesson.md", "text")[0]
