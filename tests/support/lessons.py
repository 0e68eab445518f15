"""Run a lesson's source notebook in a real kernel."""

import ast
import re
import shutil

import nbformat
from nbclient import NotebookClient

from retro_course.release.course import EDITION


def source_of(lesson):
    return nbformat.read(EDITION / "source_notebooks" / lesson / f"{lesson}.ipynb", 4)


def definitions_in(lesson):
    """Its imports, functions, classes and CONSTANTS, made in this process. Nothing else in it is run."""
    names = {"__name__": __name__}
    for cell in source_of(lesson).cells:
        if cell.cell_type == "code" and "not-graded" not in cell.metadata.get("tags", []):
            statements = [statement for statement in ast.parse(cell.source).body if _is_definition(statement)]
            exec(compile(ast.Module(statements, []), f"<{cell.id}>", "exec"), names)
    return names


def _is_definition(statement):
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0]).isupper()
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)


def secrets_in(course):
    """Every solution and hidden test, with single spaces."""
    secrets = [
        " ".join(secret.split())
        for path in course.sources.glob("*/*.ipynb")
        for cell in nbformat.read(path, 4).cells
        for secret in re.findall(r"### BEGIN [A-Z ]+\n(.*?)### END", cell.source, re.DOTALL)
    ]
    assert len(secrets) > 60
    return secrets


def cell_of(lesson, cell_id):
    return next(cell.source for cell in source_of(lesson).cells if cell.id == cell_id)


def run_solved(lesson, folder, probe="", never_loads=(), seed=None):
    """What each cell printed, by its id. `probe` is run last, as the cell "probe". `seed` replaces the lesson's SEED."""
    notebook = source_of(lesson)
    if seed is not None:
        (cell,) = (cell for cell in notebook.cells if cell.id == "seed")
        cell.source, count = re.subn(r"^SEED = \d+", f"SEED = {seed}", cell.source, flags=re.MULTILINE)
        assert count == 1
    notebook.cells.append(nbformat.v4.new_code_cell(probe, id="probe"))
    for module in never_loads:
        notebook.cells.append(nbformat.v4.new_code_cell(f"import sys; assert {module!r} not in sys.modules"))
    shutil.copytree(EDITION / "notebooks" / lesson, folder, dirs_exist_ok=True)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}}).execute()
    printed = {}
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        printed[cell.id] = "".join(output.get("text", "") for output in outputs)
        assert not [output for output in outputs if output.get("name") == "stderr"], cell.id
        if cell.cell_type == "code" and re.search(r"^[A-Z]\w+\(.*\)\Z", cell.source, re.MULTILINE):
            assert "image/svg+xml" in outputs[-1].data, f"{cell.id} leaves no static picture"
            assert "stopped" not in outputs[-1].data["text/plain"], cell.id
    return printed


def assert_claims(printed, claims):
    """A claim is a cell's id, a pattern for a number that the cell prints, and the range that the prose promises."""
    for cell, pattern, low, high in claims:
        assert low <= float(re.search(pattern, printed[cell]).group(1)) <= high, printed[cell]
