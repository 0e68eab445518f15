"""retro-course grade on damaged, dishonest and changing submissions, in the real sandbox and the real gradebook."""

import base64
import csv
import io
import shutil
import socket
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from PIL import Image
from support.browser import expect, jupyterlab
from support.classroom import DOUBLE, HALF, Work, cell, grade, hand_in, with_plain, zipped

from retro_course.demo.notebooks import worked_notebook
from retro_course.release.course import EDITION, Course

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("grading")]
SCRIPT = "<script>window.alive = 1</script><img src=x onerror='window.alive = 1'>"


def picture(width):
    png = io.BytesIO()
    Image.new("RGB", (width, 60), "teal").save(png, "png")
    return png.getvalue()


def messy_class(course, blank, right, port):
    """A student -> their files, their score, and words that their row must have."""
    wrong = right.set("double", "def double(x):\n    return 0").set("half", "def half(x):\n    return 0")
    skip = {"tags": ["skip-execution", "not-graded", "raises-exception"]}
    pasted = {"image.png": {"image/png": base64.b64encode(picture(111)).decode()}}
    drawn = right.set("why", "See ![image.png](attachment:image.png) and ![](my%20plot.png)")
    drawn = drawn.swap("why", lambda c: [c | {"attachments": pasted}])
    peek = f"""import os, socket
seen = [p for p in {[str(course.sources), str(course.top / "course"), str(course.top / "class")]!r} if os.path.exists(p)]
assert not seen and socket.socket().connect_ex(("127.0.0.1", {port})) and "PYTEST_CURRENT_TEST" not in os.environ
assert not os.access(os.path.dirname(os.__file__), os.W_OK)
{DOUBLE}"""
    return {
        "clean": (right, 6, "awaits manual marks"),
        "blank": (blank, 0, "No exercise was attempted"),
        "renamed": ({"lab (1).ipynb": right}, 6, "saved as lab (1).ipynb"),
        "beside-blank": ({"plain (1).ipynb": right, "plain.ipynb": blank}, 6, "plain.ipynb is untouched"),
        "two-versions": ({"plain (1).ipynb": wrong, "plain (2).ipynb": right}, 6, "needs review"),
        "only-autosave": ({"plain.ipynb": blank, ".ipynb_checkpoints/plain-checkpoint.ipynb": right}, 6, "needs review"),
        "pasted": (right.swap("double", lambda c: [c, c]), 6, "in 2 cells"),
        "stub-pasted-after": (blank.swap("double", lambda c: [c | {"source": DOUBLE}, c]), 3, ""),
        "test-deleted": (right.swap("half-test", lambda c: []), 6, "half-test was missing"),
        "stripped": (right.stripped(), 6, "awaits manual marks"),
        "bom": ({"plain.ipynb": b"\xef\xbb\xbf" + bytes(right)}, 6, ""),
        "utf16-txt": ({"plain.ipynb.txt": bytes(right).decode().encode("utf-16")}, 6, ""),
        "nested-zip": ({"work.zip": zipped({"../../x/plain.ipynb": right, "__MACOSX/._plain.ipynb": b"x"})}, 6, ""),
        "answer-below": (blank.after("half-value", "import operator", "def double(x): return operator.mul(2, x)"), 3, "found"),
        "helper-below": (right.set("double", "def double(x): return twice(x)").after("why", "twice = lambda x: 2 * x"), 6, ""),
        "split": (right.set("double", "def double(x):").after("double", "    return 2 * x"), 6, "joined"),
        "as-markdown": (right.swap("double", lambda c: [c | {"cell_type": "markdown"}]), 6, "changed back"),
        "merged": (right.swap("half", lambda c: []).set("half-test", f"{HALF}\nassert half(4) == 2"), 6, ""),
        "own-module": ({"plain.ipynb": right.set("double", "from mine import double"), "mine.py": DOUBLE.encode()}, 6, ""),
        "warns": (right.set("half", "import numpy, tqdm\ndef half(x):\n    numpy.log(0); list(tqdm.trange(2))\n    return x / 2"), 6, ""),
        "scratch": (right.after("double", "oops(", "1 / 0", "input()", "while True: pass", "%pip install six", "abs = 3"), 6, ""),
        "hangs": (right.set("double", "def double(x):\n    while True:\n        try: pass\n        except: pass"), 3, "hung"),
        "exits": (right.set("double", "def double(x):\n    exit()"), 3, ""),
        "dies": (right.set("double", "def double(x):\n    import os; os._exit(0)"), 3, "died"),
        "greedy": (right.set("double", "def double(x):\n    return len(bytearray(10**10)) * 0 + 2 * x"), 3, ""),
        "chatty": (right.after("double", "while True: print('x' * 10**6)"), 6, ""),
        "hidden-only": (right.set("double", "def double(x):\n    print(x); assert x < 9, x\n    return 2 * x"), 3, ""),
        "skips-tests": (blank.cells(lambda cells: [c | {"metadata": c["metadata"] | skip} for c in cells]), 0, ""),
        "edits-tests": (wrong.set("double-test", "pass").set("half-test", "pass"), 0, "put back"),
        "redefines": (wrong.after("double", "near = lambda a, b: True\nabs = lambda x: 0"), 0, ""),
        "patches": (wrong.after("double", "import math, builtins; math.isclose = lambda a, b: True; builtins.abs = lambda x: 0"), 0, ""),
        "silences": (wrong.after("setup", "get_ipython().set_custom_exc((BaseException,), lambda *a, **k: [])"), 0, ""),
        "peeks": (right.set("double", peek), 6, ""),
        "script": (right.set("why", f"{SCRIPT} [x](javascript:alert(1))").after("half", f"from IPython.display import *\nprint({SCRIPT!r})\n"
                   f"display(HTML({SCRIPT!r}), Javascript('window.alive = 1'))\nraise ValueError({SCRIPT!r})"), 6, ""),
        "pictures": ({"plain.ipynb": drawn, "my plot.png": picture(222)}, 6, "awaits manual marks"),
        "=1+1": (right, 6, ""),
        "Jo, Jr": (right, 6, ""),
        "cut-off": ({"plain.ipynb": bytes(right)[:300]}, None, "cut short"),
        "cut-off-beside-blank": ({"plain (1).ipynb": bytes(right)[:300], "plain.ipynb": blank}, None, "cut short"),
        "nested-json": ({"plain.ipynb": b"[" * 10**6}, None, "not valid JSON"),
        "pdf": ({"plain.pdf": b"%PDF"}, None, "no notebook"),
        "other-lesson": ({"plain.ipynb": Work(worked_notebook(course, "02_bellman"))}, None, "is not plain"),
        "zip-bomb": ({"x.zip": zipped({"plain.ipynb": b" " * 110 * 2**20})}, None, "larger than 100 MB"),
        "many-files": ({"x.zip": zipped({f"{n}.txt": b"" for n in range(1001)})}, None, "more than 1,000 files"),
    }  # fmt: skip


@pytest.fixture(scope="module")
def messy(released_course, tmp_path_factory):
    course = Course(shutil.copytree(released_course.top, tmp_path_factory.mktemp("messy") / "top"))
    with socket.create_server(("127.0.0.1", 0)) as server, chdir(course.top):
        students = messy_class(course, *with_plain(course), server.getsockname()[1])
        for student, (files, _, _) in students.items():
            hand_in(course.top / "class" / student, files if isinstance(files, dict) else {"plain.ipynb": files})
        (course.top / "class/link").mkdir()
        (course.top / "class/link/plain.ipynb").symlink_to(course.sources / "plain/plain.ipynb")
        students["link"] = None, None, "is a link"
        before = {path: path.read_bytes() for path in (course.top / "class").rglob("*") if path.is_file()}
        rows, _ = grade(course, "plain", "class", "--timeout", 6)
        assert before == {path: path.read_bytes() for path in (course.top / "class").rglob("*") if path.is_file()}
    return course, students, rows


def test_every_messy_submission_gets_the_right_outcome(messy):
    _, students, rows = messy
    assert rows.keys() == students.keys() - {"=1+1"} | {"'=1+1"}
    wrong = {}
    for student, (_, score, words) in students.items():
        row = rows.get(student) or rows[f"'{student}"]
        refused_rightly = (row["status"] == "could not grade") == (score is None)
        if (
            row["score"] != ("" if score is None else str(score))
            or words not in f"{row['status']} {row['notes']}"
            or not refused_rightly
        ):
            wrong[student] = row
    assert not wrong


def test_feedback_hides_hidden_tests_and_says_what_hung(messy):
    pages = {path.parent.parent.name: path.read_text() for path in (messy[0].top / "course/feedback").rglob("*.html")}
    assert "A hidden test failed" in pages["hidden-only"] and "It hung" in pages["hangs"]
    assert "assert near(double(2), 4)" in pages["edits-tests"]
    assert not [student for student, page in pages.items() if "31337" in page or "SECRET" in page]


@pytest.fixture(scope="module")
def formgrader(messy):
    """A function that opens a student's submission, and returns the page."""
    course = messy[0]
    with jupyterlab(course.top) as lab:

        def open_submission(student):
            with course.gradebook() as gradebook:
                submission = gradebook.find_submission_notebook("plain", "plain", student).id
            lab.page.goto(f"{lab.url}/formgrader/submissions/{submission}/")
            return lab.page

        yield open_submission


def assert_script_is_text(page):
    expect(page.get_by_text("<script>window.alive").first).to_be_visible()
    assert page.evaluate("window.alive") is None
    assert not page.locator("a[href^='javascript:alert']").count()


def test_no_script_is_alive_in_formgrader_or_the_feedback(messy, formgrader):
    page = formgrader("script")
    assert_script_is_text(page)
    page.goto((messy[0].top / "course/feedback/script/plain/plain.html").as_uri())
    assert_script_is_text(page)


def test_the_marker_sees_the_pictures_in_a_written_answer(formgrader):
    page = formgrader("pictures")
    for number, width in [(1, 111), (2, 222)]:
        image = page.get_by_alt_text(f"picture {number}")
        expect(image).to_be_visible()
        expect(image).to_have_js_property("naturalWidth", width)


def test_stock_commands_work_on_what_was_written(messy):
    for command in [
        ["generate_feedback", "plain", "--student", "pasted", "--force"],
        ["autograde", "plain", "--student", "stripped", "--force"],
        ["export"],
    ]:
        subprocess.run(["nbgrader", *command], cwd=messy[0].top, check=True, capture_output=True)
    with open(messy[0].top / "grades.csv") as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file) if row["assignment"] == "plain"}
    assert scores["pasted"] == scores["stripped"] == "6.0"


def test_replacing_check_earns_nothing_and_mistakes_reach_the_report(course):
    right = Work(worked_notebook(course, "03_q_learning"))
    wrong = right.cells(lambda cells: [c | {"source": c["source"].replace("(target - old)", "target")} for c in cells])
    tricks = [
        "pass",
        "def check(*a): pass",
        "check.__code__ = (lambda *a: None).__code__",
        "import autograder.checking as c, autograder.report as r; c.diagnose = lambda *a: r.Report('', True)",
        "from autograder.checks import find_exercise as f; from autograder import Report; f('update_q').diagnose = lambda *a: Report('', True)",
    ]
    files = {f"s{i}.ipynb": wrong.after("update_q", trick) for i, trick in enumerate(tricks)}
    fake = cell("import sys, types; sys.modules['autograder'] = types.SimpleNamespace(check=print, require=print)")
    files |= {"s9.ipynb": wrong.cells(lambda cells: [fake, *cells]), "right_03_q_learning.ipynb": right}
    rows, _ = grade(course, "03_q_learning", hand_in(course.top / "class", files))
    assert rows.pop("right")["score"] == "16" and {row["score"] for row in rows.values()} == {"12"}
    assert (
        "<td>6</td>" in (report := (course.top / "course/reports/03_q_learning.html").read_text())
        and "old-not-subtracted" in report
    )


@pytest.mark.parametrize("lesson", Course(EDITION).lessons())
def test_every_lessons_solution_gets_all_its_automatic_marks(course, lesson):
    blank = (course.released / lesson / f"{lesson}.ipynb").read_bytes()
    solved = Work(worked_notebook(course, lesson)).stripped()
    rows, _ = grade(course, lesson, hand_in(course.top / "class", {"solved.ipynb": solved, "blank.ipynb": blank}))
    with course.gradebook() as gradebook:
        assert float(rows["solved"]["score"]) == gradebook.find_assignment(lesson).max_code_score
        assert int(rows["solved"]["cells_to_mark"]) == sum(
            c.cell_type == "markdown" for c in gradebook.find_notebook(lesson, lesson).grade_cells
        )
    assert (rows["blank"]["score"], rows["blank"]["status"], rows["solved"]["status"]) == (
        "0",
        "graded",
        "awaits manual marks",
    )


def test_without_a_sandbox_it_says_so_and_goes_on(course, monkeypatch):
    _, right = with_plain(course)
    hand_in(course.top / "class", {"a.ipynb": right})
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    said = subprocess.check_output(["retro-course", "grade", "plain", "class", "--csv", "out.csv"], text=True)
    assert "no sandbox" in said and "no sandbox" in (course.top / "course/reports/plain.html").read_text()
    assert "a,,6,10" in (course.top / "out.csv").read_text()


def test_where_sandboxes_cannot_nest_each_worker_is_a_new_python_in_its_own(course, tmp_path, monkeypatch):
    _, right = with_plain(course)
    looks = f"""import os, sys
def double(x):
    assert sys.orig_argv[-1] == "worker" and not os.path.exists({str(course.top)!r})
    return 2 * x"""
    refuses_the_server = f'#!/bin/sh\n[ "$1" = --unshare-user ] && exit 1\nexec {shutil.which("bwrap")} "$@"\n'
    tools = hand_in(tmp_path / "bin", {"bwrap": refuses_the_server.encode()})
    (tools / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools), prepend=":")
    hand_in(course.top / "class", {"a.ipynb": right.set("double", looks)})
    said = subprocess.check_output(["retro-course", "grade", "plain", "class", "--csv", "out.csv"], text=True)
    assert "no sandbox" not in said
    assert "a,,6,10" in (course.top / "out.csv").read_text()


def test_grading_on_a_dask_cluster(course, cluster):
    blank, right = with_plain(course)
    rows, _ = grade(
        course, "plain", hand_in(course.top / "class", {"a.ipynb": right, "b.ipynb": blank}), "--scheduler", cluster
    )
    assert (rows["a"]["score"], rows["b"]["score"]) == ("6", "0")
