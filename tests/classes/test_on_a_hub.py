"""docs/class-on-a-hub.md, on a real JupyterHub. It makes Unix accounts, so outside CI it runs only with TEST_HUB=1."""

import os
import re
import secrets
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import WINDOW, Lab, chromium, free_port, running, write_settings
from support.classroom import CHANCE_OF, set_cell
from support.pages import GIT_IDENTITY, Page, shell

from retro_course.release.course import EDITION

LESSON = "01_frozen_lake"
SYSTEM_PATH = "/usr/bin:/bin"  # for a Python that every account can run
PROXY = EDITION / ".venv/proxy/node_modules/.bin"
WARM_UP = "import jupyterlab.labapp, nbgrader.apps, notebook.app, ipykernel.kernelapp, retro_gamer.widgets"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (os.environ.get("CI") or os.environ.get("TEST_HUB")), reason="set TEST_HUB=1, as root"),
]


class Account:
    def __init__(self, role, top):
        self.name = f"{role}-{secrets.token_hex(3)}"
        self.home = top / "home" / self.name
        self.password = secrets.token_hex(12)

    def __enter__(self):
        shell(f"useradd --create-home --user-group --home-dir {self.home} --shell /bin/bash {self.name}")
        return self

    def __exit__(self, *error):
        shell(f"userdel --force {self.name}")

    def set_up(self):
        subprocess.run(["chpasswd"], input=f"{self.name}:{self.password}", text=True, check=True)
        write_settings(self.home / ".jupyter/lab/user-settings")
        (self.home / ".jupyter/jupyter_server_config.py").write_text('c.LabApp.extension_manager = "readonly"')
        (self.home / ".gitconfig").write_text("[safe]\ndirectory = *\n")  # the repository is another account's
        self.own(self.home)

    def own(self, folder):
        """All but the packages' files, which are hard links into uv's cache."""
        shell(f"find {folder} '(' -type d -or -links 1 ')' -exec chown --no-dereference {self.name}: {{}} +")

    def shell(self, folder="."):
        env = GIT_IDENTITY | {"HOME": str(self.home), "PATH": f"{self.home}/.venv/bin:{SYSTEM_PATH}", "LANG": "C.UTF-8"}
        return {"user": self.name, "group": self.name, "extra_groups": [], "cwd": self.home / folder, "env": env}

    def can_read(self, path):
        assert path.exists()
        return subprocess.run(["test", "-r", path], **self.shell()).returncode == 0

    def log_in(self, browser, link, hub):
        page = browser.new_page(viewport=WINDOW)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        page.fill("#username_input", self.name)
        page.fill("#password_input", self.password)
        page.click("#login_submit")
        expect(page.locator("#jp-MainMenu")).to_be_visible(timeout=180_000)
        return Lab(page, f"{hub}/user/{self.name}", self.home)


@pytest.fixture
def machine():
    """A folder that every account can enter, and the accounts: the teacher's, and two students'."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, ExitStack() as accounts:
        top = Path(folder)
        top.chmod(0o755)
        (top / "home").mkdir()
        people = [accounts.enter_context(Account(role, top)) for role in ("teacher", "first", "second")]
        for person in people:
            person.set_up()
        yield top, *people


def install(commands, top):
    """The page's commands, with uv standing in for pip. Lessons 1 and 2 need no torch."""
    (top / "excluded.txt").write_text("torch")
    uv = f"{shutil.which('uv')} pip install --quiet --excludes {top}/excluded.txt"
    commands = re.sub(r"(\S+)/pip install (.*)", rf"{uv} --python \1/python \2\n\1/python -c '{WARM_UP}'", commands)
    env = os.environ | {"PATH": SYSTEM_PATH, "GIT_CONFIG_GLOBAL": str(next(top.glob("home/*/.gitconfig")))}
    shell(commands.replace("-m venv", "-m venv --without-pip"), cwd=top, env=env, umask=0o022)


def link(teacher, lesson):
    return re.search(rf"\[JupyterHub\]\((\S+{lesson}\S+)\)", (teacher.home / "rl/README.md").read_text())[1]


def submit(lab):
    lab.choose("Nbgrader", "Assignment List")
    lab.page.locator("#fetched_assignments_list").get_by_role("button", name="Submit").first.click()


def submissions(lab):
    return lab.page.locator("#submitted_assignments_list")


def test_a_class_on_a_hub(machine):
    top, teacher, first, second = machine
    hub = f"http://127.0.0.1:{free_port()}"
    placeholders = {"https://HOST/OWNER/rl": f"file://{top}/git/rl", "https://YOUR-HUB": hub, "teacher": teacher.name}
    placeholders |= {"~/retro-course": EDITION, "~/.venv/bin/pip": teacher.home / ".venv/bin/pip"}
    placeholders |= {"venv ~/.venv": f"venv {teacher.home}/.venv"}
    placeholders |= {path: f"{top}{path}" for path in ("/home/", "/srv/exchange", "/opt/rl", "/etc/jupyterhub")}
    page = Page("class-on-a-hub.md", placeholders)
    shell("git init --quiet --bare --initial-branch main git/rl", cwd=top)
    teacher.own(top / "git")

    page.run("Accounts and the exchange")
    install(page.commands("The instructor installs"), top)
    teacher.own(teacher.home)
    page.run("Publish the first lesson", **teacher.shell())
    install(page.commands("Start the hub"), top)
    assert not list(top.glob("opt/rl/**/checks/bellman.py"))
    config = top / "etc/jupyterhub/jupyterhub_config.py"
    config.write_text(
        page.fill_in(config.read_text())
        + f'c.JupyterHub.bind_url = "{hub}"\n'
        + f'c.JupyterHub.hub_bind_url = "http://127.0.0.1:{free_port()}"\n'
        + f'c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{free_port()}"\n'
    )
    as_root = {"cwd": config.parent, "env": os.environ | {"PATH": f"{PROXY}:{os.environ['PATH']}"}}
    server = running(f"{top}/opt/rl/bin/jupyterhub", top / "hub.log", "is now running at", **as_root)
    with server, chromium() as blank:
        browser = blank.context.browser
        ones, twos = (student.log_in(browser, link(teacher, LESSON), hub) for student in (first, second))

        ones.wait_for_kernel()
        assert ones.page.url.endswith(f"/rl/work/{LESSON}/{LESSON}.ipynb")
        ones.run("show_notices()")
        ones.answer("def chance_of", CHANCE_OF)
        ones.save()
        expect(ones.run("show_status(")).to_contain_text(re.compile("1 of 8 done.*Assignment List", re.DOTALL))
        submit(ones)
        expect(submissions(ones)).to_contain_text(LESSON)

        twos.wait_for_kernel()
        submit(twos)
        expect(twos.page.locator(".jp-Dialog")).to_contain_text("has no answers in it")
        assert not list(top.glob(f"srv/exchange/rl/inbound/{second.name}*"))
        twos.page.goto(link(teacher, LESSON))
        twos.page.locator(".lm-TabBar-tab", has_text=f"{LESSON}.ipynb").click()
        twos.wait_for_kernel()
        twos.answer("YOUR ANSWER HERE", "The second student's own words.")
        twos.save()
        submit(twos)
        expect(submissions(twos)).to_contain_text(LESSON)

        said = page.run("Grade and return", **teacher.shell("my-course"))
        assert "graded 2 new" in said and "2 students can now fetch" in said and "no sandbox" not in said
        for lab, student, words in [(ones, first, "2 of 14"), (twos, second, "own words")]:
            submissions(lab).get_by_role("button", name="Fetch Feedback").click()
            submissions(lab).get_by_text("view feedback").click()
            lab.files().filter(has_text=f"{LESSON}.html").dblclick()
            feedback = lab.page.frame_locator(".jp-HTMLViewer iframe").locator("body")
            expect(feedback).to_contain_text(student.name)
            expect(feedback).to_contain_text(words)

        exchange = top / "srv/exchange/rl"
        private = [second.home / "rl/work", exchange / "inbound", exchange / "feedback"]
        private += [teacher.home / "my-course/source_notebooks", teacher.home / ".venv"]
        assert not [path for path in private if first.can_read(path)]
        assert subprocess.run(["mv", exchange, f"{exchange}2"], capture_output=True, **first.shell()).returncode
        search = f"grep -rlE 'BEGIN (SOLUTION|HIDDEN)' --include '{LESSON}*' {top} || true"
        assert shell(search, **teacher.shell()) and not shell(search, **first.shell())

        teachers = teacher.log_in(browser, hub, hub)
        teachers.page.goto(f"{teachers.url}/lab/tree/my-course/course/reports/{LESSON}.html")
        report = teachers.page.frame_locator(".jp-HTMLViewer iframe")
        report.get_by_role("button", name=second.name).first.click()
        expect(report.get_by_text("own words")).to_be_visible()
        teachers.page.goto(f"{teachers.url}/formgrader/gradebook/{LESSON}/{LESSON}")
        expect(teachers.page.get_by_text("Submission #")).to_have_count(2)

        page.run("Later lessons and corrections", **teacher.shell("my-course"))
        ones.page.goto(link(teacher, "02_bellman"))
        expect(ones.cell("def action_value")).to_be_visible()
        ones.wait_for_kernel()
        ones.run("show_notices()")
        ones.run("def action_value")
        expect(ones.run('check("action_value"')).to_contain_text("not written yet")

        set_cell(teacher.home / f"my-course/source_notebooks/{LESSON}/{LESSON}.ipynb", "title", "# Corrected title")
        correct = page.commands("Later lessons and corrections").replace("--lesson 2", "--lesson 1")
        shell(correct, **teacher.shell("my-course"))
        ones.page.goto(link(teacher, LESSON))
        expect(ones.cell("def chance_of")).to_be_visible()
        ones.wait_for_kernel()
        ones.run("show_notices()").get_by_role("button", name="Take the correction").click()
        expect(ones.cell("Corrected title")).to_be_visible()
        expect(ones.cell("landing == next_state")).to_be_visible()
