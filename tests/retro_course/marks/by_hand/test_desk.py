"""Marking by question, against a real gradebook."""

import json
import multiprocessing
import sqlite3
from contextlib import closing

import pytest
from support.classroom import cell, write_plain
from support.marker import Marker
from support.small_course import SmallCourse, lesson_cells

from retro_gamer._support.errors import RetroGamerError

pytestmark = pytest.mark.slow


def in_nbgrader(course, student):
    """What Formgrader shows: the score, whether it needs marking, and the comment."""
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade("why", "plain", "plain", student)
        comment = gradebook.find_comment("why", "plain", "plain", student)
        return grade.manual_score, grade.needs_manual_grade, comment.manual_comment


def comment_in_formgrader(course, student, change):
    with course.gradebook() as gradebook:
        comment = gradebook.find_comment("why", "plain", "plain", student)
        comment.manual_comment = change(comment.manual_comment)
        gradebook.db.commit()


def edit_page(course, old, new):
    page = course.top / "course/plain.md"
    assert old in page.read_text()
    page.write_text(page.read_text().replace(old, new))


def test_a_key_gives_its_marks_and_its_comment_and_takes_them_back(graded):
    marker = Marker(graded).go_to("ann")
    for keys, expected in [
        ("2", (1, False, "An *example*. (+1)")),
        ("1", (4, False, "A cause. (+3)\n\nAn *example*. (+1)")),
        ("12", (None, True, None)),
        ("3", (0, False, "That is only the question again.")),
        ("A", (4, False, "A cause. (+3)\n\nAn *example*. (+1)")),
        ("0", (0, False, None)),
        ("1", (3, False, "A cause. (+3)")),
        ("9", (3, False, "A cause. (+3)")),
    ]:
        marker.press(keys)
        assert in_nbgrader(graded, "ann") == expected
    assert "There is no item 9" in marker.problem
    graded.grade()
    assert graded.outcomes()["ann"] == ("6", "graded")
    assert "A cause. (+3)" in (graded.top / "course/feedback/ann/plain/plain.html").read_text()


def test_like_answers_are_together_blanks_are_done_and_it_resumes(graded):
    marker = Marker(graded)
    assert marker.left() == [5, 1]
    marker.press("2")
    first = marker.screen["at"]
    texts = []
    for _ in range(3):
        texts.append(marker.exhibits["answer"]["text"].lower()[:11])
        assert not {"ann", "cat", "fay"} & set(json.dumps(marker.screen).split('"'))
        marker.ask("copy", source=first)
        marker.ask("next")
    assert texts == ["since twice"] * 3
    assert [in_nbgrader(graded, student)[0] for student in ("ann", "cat", "fay")] == [1, 1, 1]

    later = Marker(graded)
    assert later.left() == [2, 1] and later.screen["score"] is None
    assert "blank" in later.go_to("dan").screen["caution"]


def test_the_answer_comes_with_its_pictures_its_code_and_cells_added_to_it(graded):
    shown = Marker(graded).go_to("eve").exhibits
    assert shown["answer"]["text"] == "Doubling adds. (picture)"
    assert [url[:27] for url in shown["answer"]["pictures"]] == ["data:image/png;base64,iVBOR"]
    assert [each["code"] or each["text"] for each in shown["beside"]] == [
        "And more.",
        "def double(x):\n    return 2 * x",
    ]
    assert "Why?" in shown["question"] and "Because." in shown["model_answer"]


def test_changing_an_item_re_marks_everyone_who_has_it_but_keeps_what_formgrader_changed(graded):
    comment_in_formgrader(graded, "cat", lambda _: "Said before.")
    marker = Marker(graded)
    for student, keys in {"ann": "12", "bob": "2", "cat": "1", "eve": "1", "fay": "1"}.items():
        marker.go_to(student).press(keys)
    graded.mark("eve", "why", 2.5)
    comment_in_formgrader(graded, "fay", lambda text: f"{text} Said after.")
    marker.ask("item", was=marker.item("1"), marks="1,5", comment="A | cause.")
    assert "Re-marked 3 answers" in marker.screen["remarks"][0]
    assert "| 1 | 1.5 | A \\| cause. |" in (graded.top / "course/plain.md").read_text()
    assert {student: in_nbgrader(graded, student)[::2] for student in ("ann", "bob", "cat", "eve", "fay")} == {
        "ann": (2.5, "A | cause. (+1.5)\n\nAn *example*. (+1)"),
        "bob": (1, "An *example*. (+1)"),
        "cat": (1.5, "A | cause. (+1.5)\n\nSaid before."),
        "eve": (2.5, "A cause. (+3)"),
        "fay": (1.5, "A | cause. (+1.5)\n\nSaid after."),
    }
    marker.ask("remove", was=marker.item("2"))
    assert (in_nbgrader(graded, "ann")[0], in_nbgrader(graded, "bob")) == (1.5, (None, True, None))


def test_an_edit_of_the_teaching_page_re_marks_and_a_broken_one_loses_nothing(graded):
    marker = Marker(graded)
    marker.go_to("ann").press("1")
    marker.go_to("bob").press("2")
    edit_page(graded, "| 1 | 3 |", "| 1 | three |")
    marker.press("1")
    assert "'three' is not a number of marks" in marker.problem and in_nbgrader(graded, "bob")[0] == 1
    assert "'three' is not a number of marks" in graded.grade()

    edit_page(graded, "| 1 | three |", "| 1 | 2 |")
    edit_page(graded, "| 2 | 1 | An *example*. |\n", "")
    said = graded.grade()
    assert "re-marked 1 answer" in said and "item 2 is no longer in plain.md" in said
    assert (graded.rows()["ann"]["score"], graded.rows()["bob"]["score"]) == ("5", "4")
    marker.ask("item", was=None, marks="0.5", comment="New.")
    assert marker.item("4")["comment"] == "New." and marker.left()[0] == 4


def test_two_markers_get_different_answers_and_neither_overwrites_the_other(graded):
    first = Marker(graded)
    second = Marker(graded)
    assert first.screen["at"] != second.screen["at"]
    first.ask("leave")
    assert Marker(graded).screen["at"] == first.screen["at"]
    first.go_to("ann")
    assert second.go_to("ann").screen["is_claimed"]
    first.press("1")
    second.press("2")
    assert "Its mark changed" in second.problem and second.screen["keys"] == "1"
    assert in_nbgrader(graded, "ann")[0] == 3
    assert second.press("2")["score"] == 4

    stale = second.item("1")
    first.ask("item", was=stale, marks="2", comment="First's.")
    second.ask("item", was=stale, marks="1", comment="Second's.")
    assert "That item changed" in second.problem and second.item("1")["comment"] == "First's."

    second.go_to("bob")
    first.ask("item", was=first.item("3"), marks="-1", comment="Changed.")
    second.press("3")
    assert "Item 3 changed" in second.problem and in_nbgrader(graded, "bob")[0] is None
    second.press("3")
    first.ask("remove", was=first.item("3"))
    assert "number of answers" in first.problem and in_nbgrader(graded, "bob")[2] == "Changed. (-1)"


def keep_marking(top, student, key):
    marker = Marker(SmallCourse(top)).go_to(student)
    for count in range(15):
        marker.press(key)
        marker.ask("item", was=marker.item(key), marks="1", comment=f"{student} {count}")
        assert not marker.problem, marker.problem


def test_two_processes_that_write_at_once_lose_nothing(graded):
    fork = multiprocessing.get_context("fork")
    markers = [fork.Process(target=keep_marking, args=(graded.top, *job)) for job in [("ann", "1"), ("bob", "2")]]
    for each in markers:
        each.start()
    for each in markers:
        each.join()
    assert [each.exitcode for each in markers] == [0, 0]
    assert [in_nbgrader(graded, student)[2] for student in ("ann", "bob")] == ["ann 14 (+1)", "bob 14 (+1)"]


def test_an_answer_that_changes_is_not_marked_unseen_and_comes_back_if_it_was_marked(graded):
    marker = Marker(graded)
    marker.go_to("ann").press("1")
    marker.go_to("cat").press("1")
    marker.go_to("bob")
    again = {f"{name}/plain.ipynb": graded.notebook(why="New words.") for name in ("ann", "bob", "cat", "gus")}
    graded.grade(graded.hand_in("again", again))
    marker.press("1")
    assert "answer changed" in marker.problem and marker.exhibits["answer"]["text"] == "New words."
    assert in_nbgrader(graded, "bob")[0] is None and marker.left() == [6, 3]
    assert "It had 3, and has changed" in marker.go_to("ann").screen["caution"]
    assert marker.press("2")["score"] == 1 and not graded.is_flagged("ann")
    marker.go_to("cat", "flags").ask("clear")
    assert marker.left() == [4, 1] and in_nbgrader(graded, "cat")[:2] == (3, False)


def test_a_submission_that_is_set_aside_meanwhile_needs_no_marking(graded):
    marker = Marker(graded)
    for _ in ("say whose it is", "choose it"):
        graded.grade("cat", "--student", "fay")
    marker.ask("next")
    assert marker.left() == [4, 0]


def test_a_question_that_is_released_meanwhile_gets_a_tab(graded):
    marker = Marker(graded)
    write_plain(graded, [*lesson_cells(), cell("Because.", "markdown", "how", 1, solution=True)])
    graded.run("release", "plain")
    assert [pile["title"] for pile in marker.ask("next")["piles"]] == ["Plain", "how", "Flags"]


def test_a_flag_has_its_evidence_and_one_key_clears_it_for_good(graded):
    graded.set_flag("cat", True)
    marker = Marker(graded).go_to("fay", "flags")
    assert "different answers to double" in marker.screen["reason"]
    assert [each["code"].split("return ")[1] for each in marker.exhibits["beside"]] == ["2 * x", "x * x"]
    marker.ask("score", key="plain/double-test", marks="4")
    assert "It is out of 3" in marker.problem
    marker.ask("score", key="plain/double-test", marks="1")
    marker.ask("clear")
    assert not graded.is_flagged("fay") and marker.left() == [5, 1]
    marker.go_to("fay", "flags").ask("raise")
    assert graded.is_flagged("fay")
    marker.ask("clear")
    marker.go_to("cat", "flags").ask("clear")
    graded.grade()
    assert [graded.outcomes()[student] for student in ("fay", "cat")] == [(n, "awaits manual marks") for n in "13"]


def test_two_versions_are_compared_and_no_file_gives_its_student_away(graded):
    edit_page(graded, "`double`.", "`*.py`.")
    files = {"LiWu one.ipynb": graded.notebook(why="One."), "LiWu two.ipynb": graded.notebook(), "LiWu.py": b"GAME"}
    graded.grade(graded.hand_in("class", {f"u1/{name}": content for name, content in files.items()}))
    marker = Marker(graded)
    assert "LiWu" in marker.go_to("u1", "flags").screen["reason"]
    assert {each["text"] for each in marker.exhibits["beside"][:2]} == {"One.", "Since."}
    marker.names = False
    assert "LiWu" not in json.dumps(marker.ask("go"))
    assert marker.go_to("u1").exhibits["beside"][0]["code"] == "GAME" and "LiWu" not in json.dumps(marker.screen)


def test_with_no_rubric_full_marks_work_and_the_first_item_starts_the_page(graded):
    (graded.top / "course/plain.md").unlink()
    marker = Marker(graded).go_to("ann")
    assert marker.press("A")["score"] == 4 and marker.exhibits["beside"][0]["title"] == "double"
    marker.ask("item", was=None, marks="-1", comment="No units.")
    marker.press("1")
    assert in_nbgrader(graded, "ann") == (3, False, "No units. (-1)")
    assert Marker(graded).item("1")["uses"] == 1


def test_a_later_format_is_refused_and_left_alone(graded):
    Marker(graded).press("1")
    with closing(sqlite3.connect(graded.database)) as database, database:
        database.execute("UPDATE retro_course_rubric SET format = 2")
    with pytest.raises(RetroGamerError, match="newer release"):
        Marker(graded)


def test_mark_needs_graded_work(small):
    assert "retro-course grade plain PATH" in small.run("mark", "plain", exit_code=1)
