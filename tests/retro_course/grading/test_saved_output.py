"""What a student saw in the cells that the grader does not run reaches the marker, and only as text and pictures."""

import json

import pytest
from support.grading import course_lesson

from retro_course.grading.saved_output import SavedOutput, saved_output

IMAGE = "data:image/svg+xml;base64,PHN2Zy8+"


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        ([{"text": ["1\n", "2\n"]}, {"name": "stderr", "text": "20%|"}, {"data": {"text/plain": "3"}}], SavedOutput("1\n2\n3")),
        ([{"traceback": ["\x1b[31mError\x1b[0m"]}], SavedOutput("Error")),
        ([{"data": {"image/png": ["AAAA\n", "BB=="], "text/plain": "<Figure>"}}], SavedOutput("", ["data:image/png;base64,AAAABB=="])),
        ([{"data": {"image/svg+xml": "<svg/>"}}], SavedOutput("", [IMAGE])),
        ([{"data": {"text/html": f'<script>x</script><img src="{IMAGE}">', "image/svg+xml": "<svg/>"}}], SavedOutput("", [IMAGE])),
        ([{"data": {"image/png": '" onerror="x', "application/javascript": "x"}}], SavedOutput()),
        ([None, {"data": 3}, {"text": [1]}, {"text": "kept"}], SavedOutput("kept")),
        ("damaged", SavedOutput()),
    ],
)  # fmt: skip
def test_only_text_and_checked_pictures_are_taken(outputs, expected):
    assert saved_output({"outputs": outputs}) == expected


@pytest.mark.slow
def test_the_graded_notebook_has_what_they_saved_of_a_cell_that_is_not_run():
    lesson = course_lesson("3")
    saved = [{"text": "0.3 food"}, {"data": {"text/html": f'<script>x</script><img src="{IMAGE}">'}}]
    work = lesson.blank.swap("experiments", lambda cell: [cell | {"outputs": saved}])
    cells = json.loads(lesson.graded(work).notebooks["03_q_learning"])["cells"]
    text, picture = next(cell["outputs"] for cell in cells if cell["metadata"]["id"] == "experiments")
    assert text["text"].endswith("\n0.3 food")
    assert picture["data"] == {"text/html": f'<img alt="picture 1" style="max-width: 100%" src="{IMAGE}">'}
