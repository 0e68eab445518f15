"""nbgrader's settings are read from wherever nbgrader reads them."""

import pytest

from retro_course.release.course import LONGEST_CELL_SECONDS, Course
from retro_gamer._support.errors import RetroGamerError


@pytest.fixture
def course_with(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()

    def course_with(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return Course(tmp_path)

    return course_with


@pytest.mark.parametrize(
    ("files", "seconds"),
    [
        ({}, 30),
        ({"home/nbgrader_config.py": "c.Execute.timeout = 70"}, 70),
        ({"home/nbgrader_config.json": '{"Execute": {"timeout": 71}}'}, 71),
        ({"home/jupyter_config.py": "c.ExecutePreprocessor.timeout = 72"}, 72),
        ({"home/nbgrader_config.py": "c.Execute.timeout = 70", "nbgrader_config.py": "c.Execute.timeout = 9"}, 9),
        ({"nbgrader_config.py": "c.Execute.timeout = -1"}, LONGEST_CELL_SECONDS),
    ],
)
def test_the_time_limit_is_nbgraders(course_with, files, seconds):
    assert course_with(files).cell_timeout() == seconds


@pytest.mark.parametrize("setting", ["c.Execute.timeout = 'long'", "c.Execute.timeout = minute"])
def test_a_wrong_setting_is_an_error_with_a_fix(course_with, setting):
    with pytest.raises(RetroGamerError, match="nbgrader_config.py"):
        course_with({"home/nbgrader_config.py": setting}).cell_timeout()


def test_a_course_folder_of_5f9e082_still_finds_configure(course_with, tmp_path):
    settings = f"from pathlib import Path\nfrom autograder.course.config import configure\nconfigure(c, Path({str(tmp_path)!r}))"
    assert course_with({"nbgrader_config.py": settings}).directory().course_id == "rl"
