"""`retro-course site`: what a site holds, and its lessons in Chromium."""

import json
import re
import shutil
from contextlib import chdir

import nbformat
import pytest
from playwright.sync_api import expect
from support.classroom import CHANCE_OF, cli, edit_notebook, set_cell
from support.lessons import secrets_in
from support.site import PLAIN_HTTP, complaints, printed, static_server, visiting

from retro_course.demo.notebooks import worked_notebook
from retro_course.site.archives import read_folder, unzipped

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
IN_A_BROWSER = [
    "01_frozen_lake",
    "02_bellman",
    "03_q_learning",
    "04_seeds",
    "09_bandits",
    "10_prediction",
    "11_planning",
]
SMALL_EXPERIMENT = """
results = sweep(table_trial, range(3), "alpha", [0.1, 0.5], env=lake, episodes=50, workers=2)
compare(results[0.1], results[0.5])"""


@pytest.fixture(scope="module")
def site(released_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "my site"
    with chdir(released_course.top):
        assert f"The site has {', '.join(IN_A_BROWSER)}." in cli("site", folder)
    return folder


@pytest.fixture
def lite(site, tmp_path):
    with static_server(site) as server, visiting(server.url, tmp_path / "profile") as lite:
        yield lite


def unpacked(site):
    files = read_folder(site)
    for name in list(files):
        if name.endswith(".zip"):
            files |= {f"{name}/{inner}": content for inner, content in unzipped(files.pop(name)).items()}
    return files


def test_it_holds_no_solution_hidden_test_or_later_check(site, released_course):
    files = unpacked(site)
    ours = {name: content for name, content in files.items() if re.match("files/|api/|python/course", name)}
    texts = [
        " ".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
        if name.endswith(".ipynb")
        else content.decode(errors="replace")
        for name, content in ours.items()
    ]
    everything = " ".join(" ".join(texts).split())
    assert "def count_states(width, height)" in everything and "### BEGIN" not in everything
    assert not [secret for secret in secrets_in(released_course) if secret in everything]
    assert not [name for name in files if re.search("retro_course/|source_notebooks|checks/(dqn|ppo)|nbgrader", name)]
    assert not [name for name, content in files.items() if bytes(released_course.top.parent) in content]


def test_its_lessons_and_library_are_the_student_editions(site, released_course, tmp_path):
    with chdir(released_course.top):
        cli("publish", tmp_path / "rl", "--repo", "https://github.com/school/rl", "--lesson", ",".join(IN_A_BROWSER))
    edition = read_folder(tmp_path / "rl")
    wanted = {name: edition[name] for name in edition if re.match("retro_gamer/|autograder/|notebooks/", name)}
    (archive,) = site.glob("python/course-*.zip")
    assert {name: content for name, content in unzipped(archive.read_bytes()).items() if ".pyc" not in name} == wanted
    for lesson in IN_A_BROWSER:
        assert (site / f"files/work/{lesson}/{lesson}.ipynb").read_bytes() == edition[
            f"notebooks/{lesson}/{lesson}.ipynb"
        ]


def test_what_every_start_imports_is_compiled_already(site):
    names = "\n".join(unpacked(site))
    for compiled in ["asyncio/tasks.pyc", "IPython/core/__pycache__/ultratb", "bandits/__pycache__/ucb_action"]:
        assert compiled in names


@pytest.mark.parametrize("lesson", [lesson for lesson in IN_A_BROWSER if lesson != "03_q_learning"])
def test_a_solved_lesson_runs_from_top_to_bottom(lite, released_course, lesson):
    """tests/classes/ has lesson 3. Lesson 4's long experiments are left to benchmarks/in_a_browser.py."""
    notebook = worked_notebook(released_course, lesson)
    if lesson == "04_seeds":
        *cells, status = notebook["cells"]
        quick = [cell for cell in cells if "not-graded" not in cell["metadata"].get("tags", [])]
        notebook["cells"] = [*quick, nbformat.v4.new_code_cell(SMALL_EXPERIMENT), status]
    lite.open_as(lesson, notebook)
    after = lite.run_everything()
    assert not complaints(after)
    assert re.search(r"(\d+) of \1 done", printed(after)["status"])


def test_what_is_different_about_a_browsers_python(lite):
    cells = [
        "import random, sys, time, gymnasium as gym\nfrom autograder import check\nfrom retro_gamer.widgets import Walk",
        "def swallows(*given):\n    while True:\n        try:\n            while True: pass\n        except: pass\n"
        "walk = Walk(gym.make('FrozenLake-v1'), swallows)\nwalk.time_limit = 0.5\nwalk",
        "Walk(gym.make('FrozenLake-v1', is_slippery=False))",
        "def count_states(width, height):\n    assert sys.gettrace() is None, 'tracing is several times slower'\n"
        "    return random.choice([])\ncheck('count_states', count_states)",
        "from retro_gamer import DQNTrainer",
        "import a_typing_slip",
        "print(get_ipython().kernel.complete('gym.mak', 7)['matches'])",
        "def dozes(*given):\n    while True: time.sleep(0.01)\ncheck('update_q', dozes)",
    ]
    lite.open_as("03_q_learning", nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells))))
    lite.run_cell(0)
    stuck = lite.run_cell(1)
    stuck.get_by_role("button", name="Run", exact=True).click()
    expect(stuck).to_contain_text("Your code never finished.")
    walk = lite.run_cell(2)
    walk.locator(".rg-stage").click()
    lite.page.keyboard.press("ArrowDown")
    expect(walk).to_contain_text("state 4, reward 0")
    expect(lite.run_cell(3)).to_contain_text("in count_states, line 3:  return random.choice([])")
    expect(lite.run_cell(4)).to_have_text(re.compile(r"^This needs torch.*on Binder", re.DOTALL))
    expect(lite.run_cell(5)).to_contain_text("No module named 'a_typing_slip'")
    expect(lite.run_cell(6)).to_contain_text("make_vec")
    expect(lite.run_cell(7)).to_contain_text("it never finished")


def test_without_https_a_lesson_still_runs_and_says_what_is_missing(lite):
    lite.url = lite.url.replace("127.0.0.1", PLAIN_HTTP)
    lite.open_lesson("01_frozen_lake")
    expect(lite.run("show_status(")).to_contain_text("The site must be on https")
    assert lite.save_and_download()[0] == "01_frozen_lake.ipynb"


def test_building_again_corrects_adds_and_removes_lessons_and_a_student_keeps_their_work(site, course, tmp_path):
    site = shutil.copytree(site, tmp_path / "served/rl")
    (site / "CNAME").write_text("mine")
    cli("new", "20_mine")
    cli("release", "20_mine")
    cli("new", "21_sparse")
    needs_scipy = nbformat.v4.new_code_cell("import scipy.sparse")
    edit_notebook(course.sources / "21_sparse/21_sparse.ipynb", lambda notebook: notebook.cells.append(needs_scipy))
    set_cell(course.sources / "01_frozen_lake/01_frozen_lake.ipynb", "title", "# Lesson 1\n\nNow with a correction.")

    with static_server(site) as server:
        with visiting(server.url, tmp_path / "profile") as lite:
            lite.page.goto(server.url)
            expect(lite.page.get_by_text(re.compile("Lesson 5: .* needs torch"))).to_be_attached()
            lite.page.get_by_role("link", name="Lesson 1: FrozenLake").click()
            lite.answer("def chance_of", CHANCE_OF)
            lite.wait_for_autosave()
            stores = lite.page.evaluate("indexedDB.databases()")
            assert "JupyterLite Storage - /rl/" in [store["name"] for store in stores], "a new name would lose all work"

        packages = list(site.glob("python/packages-*"))
        said = cli("site", site, "--lesson", "20,21", "--remove", "9")
        assert "A browser has no scipy, so the site only says where to run 21_sparse." in said
        assert "04_seeds, 10_prediction, 11_planning, 20_mine." in said
        assert not [name for name in unpacked(site) if re.search("09_bandits|checks/bandits/loop|21_sparse", name)]
        assert (site / "CNAME").read_text() == "mine"
        assert list(site.glob("python/packages-*")) == packages, "browsers need not fetch these again"

        with visiting(server.url, tmp_path / "profile") as lite:
            lite.page.context.new_cdp_session(lite.page).send("Network.clearBrowserCache")
            lite.page.goto(server.url)  # the lesson is open, as it was left
            button = lite.run("show_notices()").get_by_role("button", name="Take the correction")
            expect(button).to_be_visible()
            lite.wait_for_autosave()
            button.click()
            expect(lite.cell("Now with a correction.")).to_be_visible()
            expect(lite.run("show_notices()")).not_to_contain_text("corrected")
            lite.run("def chance_of")
            lite.wait_for_autosave()
            lite.files().filter(has_text="01_frozen_lake").dblclick()
            lite.files().filter(has_text=".ipynb").click()
            lite.page.keyboard.press("F2")
            lite.page.keyboard.type("renamed\n")
            expect(lite.files()).to_have_text(["01_frozen_lake.ipynb", "renamed.ipynb"])
            status = lite.run("show_status(")
            expect(status).to_contain_text(
                re.compile(r"✓ Exercise \d: chance_of +passes.*send renamed.ipynb", re.DOTALL)
            )

        with visiting(server.url, tmp_path / "another") as lite:
            lite.open_as("20_mine", worked_notebook(course, "20_mine"))
            assert re.search(r"(\d+) of \1 done", "".join(printed(lite.run_everything()).values()))
