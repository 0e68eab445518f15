"""Fixtures that several test files share."""

import gc
import os
import random
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support.small_course import SmallCourse

from retro_course.release.course import unpack
from retro_course.release.release import release

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
os.environ["OMP_NUM_THREADS"] = "1"  # the other cores have tests of their own, and torch's threads spin as they wait


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting imports torch and Jupyter. The garbage collector would spend seconds going over them again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(autouse=True)
def seeded():
    random.seed(0)


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    course = unpack(tmp_path_factory.mktemp("released"))
    for lesson in course.lessons():
        release(course, lesson)
    return course


@pytest.fixture
def course(released_course, tmp_path, monkeypatch):
    """A course folder as `retro-course init` leaves it, as the working directory."""
    top = shutil.copytree(released_course.top, tmp_path / "my course")
    monkeypatch.chdir(top)
    return type(released_course)(top)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory. Modules imported from it are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") if module else "").startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def cluster():
    """The address of a real local Dask cluster."""
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        yield local.scheduler_address


@pytest.fixture(scope="session")
def small_template(tmp_path_factory):
    return SmallCourse.make(tmp_path_factory.mktemp("small"))


@pytest.fixture
def small(small_template, tmp_path, monkeypatch):
    """A course with one tiny lesson, as the working directory."""
    top = shutil.copytree(small_template.top, tmp_path / "my course")
    monkeypatch.chdir(top)
    return SmallCourse(top)
