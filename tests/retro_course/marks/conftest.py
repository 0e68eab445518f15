import shutil

import pytest
from support.small_course import SmallCourse


@pytest.fixture(scope="session")
def small_template(tmp_path_factory):
    return SmallCourse.make(tmp_path_factory.mktemp("small"))


@pytest.fixture
def small(small_template, tmp_path, monkeypatch):
    """A course with one tiny lesson, as the working directory."""
    top = shutil.copytree(small_template.top, tmp_path / "my course")
    monkeypatch.chdir(top)
    return SmallCourse(top)
