"""A site that cannot be built says why, and changes nothing."""

import sys

import pytest
from support.classroom import cli

from retro_course.release.links import Repository


def test_it_is_not_written_where_it_would_serve_solutions_or_replace_a_website(small, tmp_path):
    assert "needs a folder of its own" in cli("site", ".", exit_code=1)
    (tmp_path / "colleague/source_notebooks").mkdir(parents=True)
    assert "holds solutions" in cli("site", tmp_path / "colleague", exit_code=1)
    (tmp_path / "www").mkdir()
    (tmp_path / "www/index.html").write_text("mine")
    assert "already holds a website" in cli("site", tmp_path / "www", exit_code=1)
    assert [path.read_text() for path in (tmp_path / "www").iterdir()] == ["mine"]


def test_a_newer_releases_site_is_left_alone(small, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.site.json").write_text('{"retro_course_site": 2, "files": {}}')
    assert "written by a newer release" in cli("site", tmp_path / "out", exit_code=1)


@pytest.mark.parametrize("command", [["site"], ["publish", "--repo", "https://github.com/school/rl", "--site"]])
def test_a_missing_tool_is_named(small, tmp_path, monkeypatch, command):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Node.js is not installed" in cli(*command, tmp_path / "out", exit_code=1)
    monkeypatch.setitem(sys.modules, "jupyterlite_core", None)
    assert '[site]"' in cli(*command, tmp_path / "out", exit_code=1)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_failed_download_is_explained(small, tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "empty"))
    assert "Pyodide could not be downloaded" in cli("site", tmp_path / "out", exit_code=1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "url, pages",
    [
        ("git@github.com:School/RL.git", "https://school.github.io/RL/"),
        ("https://github.com/School/School.github.io", "https://school.github.io/"),
        ("https://gitlab.com/school/rl", None),
    ],
)
def test_the_address_on_github_pages(url, pages):
    assert Repository(url).pages() == pages
