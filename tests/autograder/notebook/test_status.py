"""A lesson's first and last cells, in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from support.classroom import DOUBLE, cell, plain_cells, set_cell, write_plain

from retro_course.release.release import release

pytestmark = pytest.mark.slow


def last_output(path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": path.parent}}).execute()
    outputs = notebook.cells[-1].outputs
    return "".join(output.get("text") or output.data.get("text/html", "") for output in outputs)


def test_the_last_cell_says_what_is_done_and_how_to_hand_in_here(small, monkeypatch):
    write_plain(small, [*plain_cells(), cell("from autograder import show_status\nshow_status('plain')")])
    release(small, "plain")
    small.run("lab", "--prepare-only")
    mine = small.work / "plain/plain.ipynb"
    set_cell(mine, "double", DOUBLE)
    set_cell(mine, "half", "def half(x):\n    return x")
    said = last_output(mine)
    assert [" ".join(line.split()) for line in said.splitlines()[:3]] == [
        "✓ Plain passes",
        "✗ half fails: AssertionError",
        "✗ why unanswered",
    ]
    assert "Save and download" in said and "Assignment List" not in said

    monkeypatch.setenv("RETRO_COURSE_OUTBOUND", str(small.top / "course/exchange/rl/outbound"))
    assert "press Submit beside plain" in last_output(mine)
    said = last_output(small.released / "plain/plain.ipynb")
    assert "not your copy" in said and "Assignment List" not in said
