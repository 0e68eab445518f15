"""Rubrics as people type them, and the course's own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.notebook.stamp import label_of, read_notebook
from retro_course.marks.by_hand.likeness import like_with_like
from retro_course.marks.by_hand.questions import Question, read_questions
from retro_course.marks.by_hand.rubric import Item
from retro_course.marks.by_hand.teaching_page import TeachingPage
from retro_course.release.course import EDITION, Course
from retro_gamer._support.errors import RetroGamerError

WHY = Question("plain", "why", "Question 1")
TABLE = "| Key | Marks | Comment |\n|---|---|---|\n| 1 | 1.5 | A café. |\n| 2 | -1 | No units. |\n"
CLEAN = f"# Plain\n\n### Question 1 (2 marks)\n\nCell: `why`.\n\n{TABLE}\n### Question 10\n\n- 1 mark: Another's.\n"
ITEMS = [Item("1", 1.5, "A café."), Item("2", -1, "No units.")]
AS_A_LIST = CLEAN.replace("Cell: `why`.\n\n", "").replace(TABLE, "- 1.5 marks: A\n  café.\n- -1 mark: No units.\n")


def page_with(folder, content):
    (folder / "page.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return TeachingPage(folder / "page.md")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("Key | Marks", "KEY | marks").replace("Cell:", "cell:"),
        CLEAN.replace("| 1.5 |", "|+1,5   |").replace("-1", "\N{MINUS SIGN}1 mark").replace("---|---", ":-:|--:"),
        CLEAN.replace("| 2 |", "\n|  |  |  |\n| 2 |"),
        CLEAN.replace("\n| ", "\n").replace(" |\n", "\n"),
        CLEAN.replace(TABLE, f"```\n# a comment\n```\n\n{TABLE}"),
        CLEAN.partition("\n\n### Question 10")[0],
        CLEAN.replace(TABLE, f"#### Rubric\n\n{TABLE}\nAccept P(s'|s,a) too.\n"),
        AS_A_LIST,
    ],
)
def test_a_rubric_is_read_however_it_was_saved(tmp_path, content):
    assert page_with(tmp_path, content).rubric(WHY).items == ITEMS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("| 2 |", "| 1 |"), "Two items have the key 1"),
        (CLEAN.replace("| 2 |", "| 12 |"), "Use 1 to 9"),
        (CLEAN.replace("1.5", "nan"), "not a number of marks"),
        (CLEAN.replace("1.5", "1,500"), "not a number of marks"),
        (CLEAN.replace("No units", "a|b"), "has 4 columns"),
        (CLEAN.replace("Key | Marks", "Marks | Key"), "Key, Marks and Comment"),
        (CLEAN + "\n### Again\n\nCell: `why`.\n", "2 sections name the cell why"),
        (CLEAN.replace(TABLE, f"Cell: `how`.\n\n{TABLE}"), "names another cell too"),
        (CLEAN.encode("cp1252"), "UTF-8"),
    ],
)
def test_a_rubric_that_could_be_misread_is_refused(tmp_path, content, words):
    with pytest.raises(RetroGamerError, match=words):
        page_with(tmp_path, content).rubric(WHY)


@pytest.mark.parametrize("content", [CLEAN, AS_A_LIST])
def test_writing_a_rubric_changes_nothing_else(tmp_path, content):
    page_with(tmp_path, content).write(WHY, ITEMS)
    assert (tmp_path / "page.md").read_text() == CLEAN


@given(st.text(st.sampled_from("a |\\#`\n-"), max_size=12))
def test_any_comment_is_read_back_as_it_was_saved(tmp_path_factory, comment):
    item = Item.parse("3", "1", comment)
    page = page_with(tmp_path_factory.mktemp("page"), CLEAN)
    page.write(WHY, [item, *ITEMS])
    assert TeachingPage(page.path).rubric(WHY).items == [item, *ITEMS]


@pytest.mark.parametrize("lesson", Course(EDITION).lessons())
def test_each_of_our_questions_has_its_model_answer_and_a_rubric_that_adds_up(lesson):
    page = TeachingPage(EDITION / "course" / f"{lesson}.md")
    words = " ".join(page.path.read_text().replace("\n> ", " ").split())
    folder = EDITION / "source_notebooks" / lesson
    cells = {label_of(cell): cell for cell in read_notebook(folder / f"{lesson}.ipynb")["cells"]}
    questions = read_questions(folder)
    assert len(questions) == words.count("### Question")
    for question in questions:
        rubric = page.rubric(question)
        assert sum(item.marks for item in rubric.items) == cells[question.cell]["metadata"]["nbgrader"]["points"]
        assert set(rubric.shown_with) <= {*cells, "*.py"}
        assert question.text and " ".join(question.model_answer.split()) in words


def test_like_answers_are_put_together_and_blank_ones_last():
    answers = {
        "a": "the target uses the best next value",
        "b": "it explores more",
        "c": "",
        "d": "The target uses the  best next value",
        "e": "because it explores a lot more",
        "f": "its target has the best value next",
    }
    order = "".join(like_with_like(answers))
    assert "ad" in order and (set(order[:3]), set(order[3:5]), order[5:]) == (set("adf"), set("be"), "c")
    assert like_with_like({"a": ""}) == ["a"]
