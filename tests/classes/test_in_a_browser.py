"""docs/class-in-a-browser.md: publish with a site, solve lesson 3 on it, and grade the download."""

import csv
import os
import re
from urllib.parse import urlsplit

import pytest
import yaml
from playwright.sync_api import expect
from support.classroom import Work, cli, zipped
from support.pages import GIT_IDENTITY, Page, shell
from support.site import static_server, visiting

from retro_course.demo.notebooks import NEXT_VALUES, worked_notebook

LESSON = "03_q_learning"
URL = "https://github.com/OWNER/rl"
WORDS = "Each target takes in the best value of the next state."


def deployed(course, tmp_path):
    """The folder that the workflow uploads, from a fresh clone of what was pushed."""
    shell("git init --quiet --bare --initial-branch main server/rl", cwd=tmp_path)
    (tmp_path / "ignored").write_text("build/\nlib/\n*.zip\n")
    settings = f'[url "{tmp_path}/server/rl"]\ninsteadOf = {URL}\n[core]\nexcludesFile = {tmp_path}/ignored\n'
    (tmp_path / "gitconfig").write_text(settings)
    env = os.environ | GIT_IDENTITY | {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    said = Page("class-in-a-browser.md", {}).run("On GitHub Pages", cwd=course.top, env=env)
    assert "https://owner.github.io/rl/" in said and "only says where to run 05_dqn" in said
    shell("git clone --quiet server/rl runner", cwd=tmp_path)
    workflow = yaml.safe_load((tmp_path / "runner/.github/workflows/site.yml").read_text())
    assert workflow[True]["push"]["branches"] == ["main"]  # YAML reads "on" as True
    (upload,) = (step["with"] for step in workflow["jobs"]["deploy"]["steps"] if "with" in step)
    return tmp_path / "runner" / upload["path"]


def click(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def play_with_the_keyboard(lite):
    game = lite.run("Play(env, show_observation").locator(".rg-live")
    game.locator(".rg-stage").click()
    for key, place in [("ArrowRight", r"\(3, \d"), ("ArrowLeft", r"\(0, \d")]:
        click(game, "New game")
        for _ in range(3):
            lite.page.keyboard.press(key)
        expect(game).to_contain_text(re.compile(f"The agent sees {place}"))
    click(game, "New game")


def try_wrong_answers(lite, solutions):
    lite.answer("def count_states", "def count_states(width, height):\n    while True:\n        pass")
    expect(lite.run('check("count_states"')).to_contain_text("it never finished, so the check stopped it")
    lite.answer("def update_q", solutions["update_q"].replace(NEXT_VALUES, "q_table.get((next_state, action), 0)"))
    expect(lite.run('check("update_q"')).to_contain_text("it uses the next state's value for the same action")


def train_the_live_table(lite):
    table = lite.run("LiveTable(env, choose_action").locator(".rg-live")
    click(table, "One update")
    expect(table).to_contain_text("Your update changed the entry")
    click(table, "Run")
    expect(table).to_contain_text(re.compile(r"learned: 2\d\d"))
    click(table, "Pause")


@pytest.mark.slow
def test_a_class_in_a_browser(course, tmp_path):
    site = deployed(course, tmp_path)
    (link,) = re.findall(r"\[Open\]\(https://owner\.github\.io/rl(.*?)\)", (site.parent / "README.md").read_text())
    on_a_laptop = Work(worked_notebook(course, LESSON)).set(
        "spread_values", "def spread_values():\n    return 0.1, 0.09"
    )
    solutions = {cell["id"]: cell["source"] for cell in on_a_laptop.notebook["cells"]}

    with static_server(site) as server:
        with visiting(server.url, tmp_path / "chromebook") as lite:
            lite.page.goto(server.url + link)
            expect(lite.run("show_notices()")).to_contain_text("Your work is saved in this browser")
            play_with_the_keyboard(lite)
            try_wrong_answers(lite, solutions)
            for name in ("count_states", "choose_action", "update_q", "q_learning"):
                lite.answer(f"def {name}(", solutions[name])
                expect(lite.run(f'check("{name}"')).to_contain_text("passed")
            train_the_live_table(lite)
            lite.answer("YOUR ANSWER HERE", WORDS)
            lite.wait_for_autosave()
            lite.page.reload()
            expect(lite.cell(WORDS)).to_be_visible()
            for name in ("spread_values", "q_learning_quiz"):
                lite.answer(f"def {name}(", solutions[name])
            lite.wait_for_autosave()
            assert {urlsplit(url).hostname for url in lite.requested} <= {"127.0.0.1", None}

        with visiting(server.url, tmp_path / "chromebook") as lite:  # the browser was closed
            lite.page.goto(server.url + link)
            lite.run("show_notices()")
            lite.answer("YOUR ANSWER HERE", "Typed at the last moment.")
            status = lite.run("show_status(")
            expect(status).to_contain_text(re.compile("Question 1 +answered"))
            lite.wait_for_autosave()
            name, downloaded = lite.download(status.get_by_role("button", name="Save and download").click)
            assert name == f"{LESSON}.ipynb" and WORDS in downloaded.decode() and b"the last moment" in downloaded

    files = {f"browser/{name}": downloaded, f"laptop/{name}": bytes(on_a_laptop)}
    (course.top / "submissions.zip").write_bytes(zipped(files))
    Page("class-in-a-browser.md", {}).run("Grade", cwd=course.top)
    with open(course.top / f"course/reports/{LESSON}.csv", encoding="utf-8-sig", newline="") as file:
        browser, laptop = csv.DictReader(file)
    assert (browser["score"], browser["max_score"], browser["notes"]) == (
        "15",
        "18",
        "",
    )  # 2 are for the written answers
    assert browser == laptop | {"student": "browser"}

    cli("publish", tmp_path / "rl", "--no-site", "--lesson", "3")
    assert not (tmp_path / "rl/site").exists() and not (tmp_path / "rl/.github").exists()
