"""In a student edition, the copy in work/ is the one that is validated and handed in."""

import subprocess

import pytest
from support.classroom import DOUBLE, cell, hand_in, set_cell, sources_in, write_plain
from support.pages import GIT_IDENTITY, shell
from support.small_course import lesson_cells

pytestmark = pytest.mark.slow
NOTEBOOK = "plain/plain.ipynb"


@pytest.fixture
def clone(small, tmp_path, monkeypatch):
    """A student's, of an edition for a hub, as the working directory."""
    for name, value in (GIT_IDENTITY | {"JUPYTER_DATA_DIR": str(tmp_path / "data")}).items():
        monkeypatch.setenv(name, value)
    training = cell("open('trained', 'w')")
    training.metadata.tags = ["not-graded"]
    write_plain(small, [training, *lesson_cells()])
    with open(small.top / "nbgrader_config.py", "a") as config:
        config.write(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    small.run("publish", tmp_path / "out", "--repo", "https://example.org/a/rl", "--hub", "https://example.org")
    shell("git init -q && git add -A && git commit -qm Lessons && git clone -q . ../rl", cwd=tmp_path / "out")
    monkeypatch.chdir(tmp_path / "rl")
    return tmp_path / "rl"


def test_validate_does_no_training(small, clone):
    small.run("lab", "--prepare-only")
    assert "VALIDATION FAILED" in shell(f"nbgrader validate work/{NOTEBOOK}")
    assert not (clone / "work/plain/trained").exists()


def test_a_blank_notebook_is_handed_in_only_at_the_second_try_and_runs_stay_behind(small, clone, tmp_path):
    small.run("lab", "--prepare-only")
    (clone / "work/plain/runs").mkdir()
    with open(clone / "work/plain/runs/checkpoint", "wb") as checkpoint:
        checkpoint.truncate(300 * 2**20)
    first = subprocess.run(["nbgrader", "submit", "plain"], capture_output=True, text=True)
    assert first.returncode and "has no answers in it" in first.stderr
    assert not list(tmp_path.glob("exchange/rl/inbound/*"))
    shell("nbgrader submit plain")
    handed_in = sorted(path.name for path in tmp_path.glob("exchange/rl/inbound/*/*"))
    assert handed_in == ["plain.ipynb", "submission_secret.txt", "timestamp.txt"]


@pytest.mark.parametrize("nbgitpuller_committed", [False, True])
def test_work_in_the_published_notebook_moves_to_the_students_copy(small, clone, nbgitpuller_committed):
    published = (clone / "notebooks" / NOTEBOOK).read_bytes()
    set_cell(clone / "notebooks" / NOTEBOOK, "double", DOUBLE)
    if nbgitpuller_committed:
        shell("git commit -qam Automatic")
    assert "is now work/plain/plain.ipynb" in small.run("lab", "--prepare-only")
    assert sources_in(clone / "work" / NOTEBOOK)["double"] == DOUBLE
    assert (clone / "notebooks" / NOTEBOOK).read_bytes() == published
    assert not small.run("lab", "--prepare-only")

    set_cell(clone / "notebooks" / NOTEBOOK, "why", "More.")
    hand_in(clone, {"work/plain/notes.txt": b"mine"})
    assert "two copies" in small.run("lab", "--prepare-only")
    copies = [sources_in(path) for path in sorted(clone.glob("work/plain/*.ipynb"))]
    assert (copies[0]["why"], copies[1]["double"]) == ("More.", DOUBLE)
