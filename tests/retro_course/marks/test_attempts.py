"""Which of two attempts is the newer."""

import pytest

from retro_course.hand_in.uploads import File
from retro_course.marks.attempts import Attempt, Stamp

MONDAY = "2020-01-06T09:00:00"
TUESDAY = "2020-01-07T09:00:00"


def newest(*stamps):
    kept = None
    for stamp in stamps:
        attempt = Attempt("a", stamp, received="2020-02-01T00:00:00")
        if kept and attempt.is_older_than(kept):
            continue
        if kept:
            attempt.follow(kept)
        kept = attempt
    return kept


@pytest.mark.parametrize(
    ("stamps", "content", "in_doubt"),
    [
        ([Stamp("x"), Stamp("y"), Stamp("x")], "y", False),
        ([Stamp("y", TUESDAY), Stamp("x", MONDAY)], "y", False),
        ([Stamp("x", MONDAY), Stamp("y", MONDAY), Stamp("x", MONDAY)], "y", False),
        ([Stamp("x", file_id=9), Stamp("y", file_id=10), Stamp("x", file_id=11)], "x", False),
        ([Stamp("x", MONDAY), Stamp("y"), Stamp("x", MONDAY)], "y", False),
        ([Stamp("y", TUESDAY), Stamp("y"), Stamp("x", MONDAY)], "y", False),
        ([Stamp("y", file_id=10), Stamp("z"), Stamp("x", file_id=9)], "z", False),
        ([Stamp("x"), Stamp("y"), Stamp("x", MONDAY)], "y", False),
        ([Stamp("x"), Stamp("y", MONDAY)], "y", True),
        ([Stamp("x"), Stamp("y", "2020-03-01T00:00:00")], "y", False),
        ([Stamp(""), Stamp("y")], "y", True),
        ([Stamp("", MONDAY), Stamp("y", TUESDAY)], "y", False),
    ],
)
def test_the_newest_attempt_stays(stamps, content, in_doubt):
    attempt = newest(*stamps)
    assert attempt.stamp.content == content
    assert bool(attempt.order_doubt) == in_doubt


def test_a_kept_attempt_comes_back_whole_whatever_its_files_are_called(tmp_path):
    files = [File("../\udce9.ipynb", b"1", 3), File("attempt.json", b"2", 1.5), File("attempt.json", b"3", 0)]
    attempt = Attempt("a", Stamp("y", MONDAY), earlier=[Stamp("x")], files=files)
    attempt.keep(tmp_path)
    assert Attempt.kept(tmp_path, with_files=True) == attempt
