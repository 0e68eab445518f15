"""Helpers for making submissions, and grading them."""

import copy
import csv
import io
import json
import zipfile

import nbformat
from click.testing import CliRunner

from retro_course.release.release import release
from retro_course.student.cli import main
from retro_course.student.folder import KERNELSPEC

DOUBLE = "def double(x):\n    return 2 * x"
HALF = "def half(x):\n    return x / 2"


def cell(source, kind="code", name=None, points=None, **flags):
    made = (nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell)(source)
    if name:
        made.id, graded = name, {} if points is None else {"points": points}
        defaults = {"grade": points is not None, "solution": False, "locked": False, "task": False, "schema_version": 3}
        made.metadata["nbgrader"] = {"grade_id": name, **defaults, **graded, **flags}
    return made


def plain_cells():
    """An instructor's own lesson, tested with assert: 3 + 2 + 1 automatic marks, and 4 manual."""
    hidden = "### BEGIN HIDDEN TESTS\nassert near(double(31337), 62674), 'SECRET'\n### END HIDDEN TESTS"
    return [
        cell("# Plain", "markdown"),
        cell("import math\ndef near(a, b):\n    return math.isclose(a, b)", name="setup", locked=True),
        cell(
            "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION",
            name="double",
            solution=True,
        ),
        cell(f"assert near(double(2), 4)\n{hidden}", name="double-test", points=3, locked=True),
        cell("Now halve.", "markdown"),
        cell(
            "def half(x):\n    ### BEGIN SOLUTION\n    return x / 2\n    ### END SOLUTION", name="half", solution=True
        ),
        cell("assert abs(half(4) - 2) < 1e-9", name="half-test", points=2, locked=True),
        cell("half(1) == 0.5", name="half-value", points=1, locked=True),
        cell("Why?", "markdown"),
        cell("### BEGIN SOLUTION\nBecause.\n### END SOLUTION", "markdown", "why", 4, solution=True),
        cell("The end.", "markdown"),
    ]


def write_plain(course, cells):
    (course.sources / "plain").mkdir(exist_ok=True)
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})
    nbformat.write(notebook, course.sources / "plain" / "plain.ipynb")


class Work:
    """A notebook that is easy to damage. Every method returns a changed copy."""

    def __init__(self, notebook):
        self.notebook = notebook

    def cells(self, change):
        notebook = copy.deepcopy(self.notebook)
        notebook["cells"] = change(notebook["cells"])
        return Work(notebook)

    def swap(self, name, replacements):
        return self.cells(
            lambda cells: [new for c in cells for new in (replacements(c) if c.get("id") == name else [c])]
        )

    def set(self, name, source):
        return self.swap(name, lambda c: [c | {"source": source}])

    def after(self, name, *sources, kind="code"):
        return self.swap(name, lambda c: [c, *(cell(source, kind) for source in sources)])

    def stripped(self):
        return self.cells(lambda cells: [{k: v for k, v in c.items() if k != "id"} | {"metadata": {}} for c in cells])

    def __bytes__(self):
        return json.dumps(self.notebook).encode()


def with_plain(course):
    write_plain(course, plain_cells())
    release(course, "plain")
    blank = Work(json.loads((course.released / "plain/plain.ipynb").read_bytes()))
    return blank, blank.set("double", DOUBLE).set("half", HALF).set("why", "Since.")


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, bytes(file))
    return content.getvalue()


def hand_in(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(content))
    return folder


def cli(*arguments, exit_code=0):
    """What `retro-course` said."""
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def grade(course, lesson, path, *options):
    """The CSV's rows by student, and what the command said."""
    said = cli("grade", lesson, path, *options)
    with open(course.top / f"course/reports/{lesson}.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}, said


CHANCE_OF = """def chance_of(P, state, action, next_state):
    return sum(chance for chance, landing, _, _ in P[state][action] if landing == next_state)"""


def edit_notebook(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def set_cell(path, name, source):
    edit_notebook(path, lambda notebook: next(c for c in notebook.cells if c.id == name).update(source=source))


def sources_in(path):
    return {cell.id: cell.source for cell in nbformat.read(path, 4).cells}
