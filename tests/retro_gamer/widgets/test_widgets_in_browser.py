"""The widgets in JupyterLab, in real Chromium."""

import re
import shutil

import pytest
from support.answers import ACTION_VALUE, CHOOSE_ACTION, UPDATE_Q
from support.browser import expect, jupyterlab

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
SETUP = f"""import random, time, gymnasium as gym
from retro_gamer import *
from retro_gamer.widgets import *
env = GameEnvironment.load("babysnake")
{CHOOSE_ACTION}{UPDATE_Q}{ACTION_VALUE}"""


@pytest.fixture(scope="module")
def lab(released_course, tmp_path_factory):
    with jupyterlab(shutil.copytree(released_course.top, tmp_path_factory.mktemp("lab") / "course")) as lab:
        yield lab


def click(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def test_the_welcome_page_leads_to_a_lesson_whose_blank_check_says_so(lab):
    lab.page.goto(lab.url)
    lab.page.get_by_role("link", name="Lesson 1: FrozenLake").click()
    expect(lab.page.get_by_role("heading", name="Walk it yourself")).to_be_visible()
    lab.wait_for_kernel()
    lab.run_all()
    expect(lab.page.get_by_text("chance_of: not written yet.")).to_be_attached()
    expect(lab.page.get_by_text("Traceback")).to_have_count(0)


def test_the_live_table_learns_leaves_the_kernel_free_and_stops_when_rerun(lab):
    lab.notebook(
        SETUP + "made = []",
        "made.append(LiveTable(env, choose_action, update_q)); made[-1]",
        "print('alpha', made[0].trainer.alpha, 'steps', made[0].trainer.steps)",
    )
    widget = lab.page.locator(".rg-live")
    click(widget, "One update")
    expect(widget).to_contain_text("Your update changed the entry")
    click(widget, "Run")
    expect(widget).to_contain_text(re.compile(r"learned: 2\d\d"))
    widget.get_by_label("alpha").fill("0.5")
    expect(lab.run_cell(2)).to_contain_text("alpha 0.5")
    expect(widget.get_by_role("button", name="Pause")).to_be_visible()
    lab.run_cell(1)
    expect(widget).to_contain_text("after 0 steps")
    stopped = lab.run_cell(2).inner_text()
    click(widget, "Run")  # while the new one learns, the old one would have had many ticks
    expect(widget).to_contain_text(re.compile(r"learned: 1\d\d|learned: 2\d\d"))
    assert lab.run_cell(2).inner_text() == stopped


def test_sweeps_step_reset_and_explain_a_clicked_cell(lab):
    lab.notebook(SETUP, "Sweeps(gym.make('FrozenLake-v1'), action_value)")
    widget = lab.page.locator(".rg-live")
    click(widget, "One sweep")
    expect(widget).to_contain_text("Your action_value gave 0.333")
    widget.locator(".rg-grid").click(position={"x": 5, "y": 5})
    expect(widget).to_contain_text("State 0, best action")
    click(widget, "Reset")
    expect(widget).to_contain_text("After sweep 0")


def test_a_picture_from_before_a_kernel_restart_offers_no_dead_buttons(lab):
    lab.notebook(SETUP, "LiveTable(env, choose_action, update_q)")
    controls = lab.page.locator(".rg-controls")
    expect(controls.get_by_role("button", name="Run")).to_be_visible()
    lab.page.get_by_role("menuitem", name="Kernel", exact=True).click()
    lab.page.locator(".lm-Menu-item[data-command='kernelmenu:restart']").click()
    lab.page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(controls.get_by_role("button", name="Run")).to_be_hidden()
    expect(controls).to_contain_text("The kernel has restarted.")
    lab.wait_for_kernel()
    lab.run_all()
    expect(controls.get_by_role("button", name="Run")).to_be_visible()


def test_a_students_exception_is_shown_as_text(lab):
    lab.notebook(SETUP, "def broken(*a):\n    raise ValueError('<b>oops</b>')\nLiveTable(env, choose_action, broken)")
    widget = lab.page.locator(".rg-live")
    click(widget, "Run")
    expect(widget.get_by_role("alert")).to_contain_text("ValueError: <b>oops</b>\n  in broken, line 2")


def test_keys_reach_the_game_and_not_jupyterlab_and_tab_swaps_players(lab):
    lab.notebook(
        SETUP + "env = GameEnvironment.load('babysnake', actions=['KEY_DOWN', 'a', 'x'])\n"
        "from retro_gamer.games import babysnake\nbabysnake.FULL_ENERGY = 10**9",
        "Walk(gym.make('FrozenLake-v1', is_slippery=False))",
        "Play(env, QTrainer(env))",
    )
    walk, play = lab.page.locator(".rg-live").nth(0), lab.page.locator(".rg-live").nth(1)
    walk.locator(".rg-stage").click()
    lab.page.keyboard.press("ArrowDown")
    lab.page.keyboard.press("ArrowDown")
    expect(walk).to_contain_text("state 8, reward 0")
    play.locator(".rg-stage").click()
    lab.page.keyboard.press("Tab")
    expect(play).to_contain_text("You are playing: turn 0")
    lab.page.keyboard.type("axddb")  # in JupyterLab these add, cut and delete cells
    expect(play).to_contain_text(re.compile("You are playing: turn [1-9]"))
    lab.page.keyboard.press("Tab")
    expect(play).to_contain_text("The agent is playing")
    expect(lab.page.locator(".jp-CodeCell")).to_have_count(3)


def test_a_dqn_trains_under_a_live_curve_that_pauses_and_resumes(lab):
    lab.notebook(
        SETUP + "env = GameEnvironment.load('snake')\ntrainer = DQNTrainer(env, 'run', quiet=True)",
        "LiveTraining(trainer, 600)",
        "print(TrainedPolicy('run').steps == trainer.steps > 0)",
    )
    widget = lab.page.locator(".rg-live")
    click(widget, "Run")
    expect(widget).to_contain_text(re.compile(r"\d,\d\d\d steps"))
    click(widget, "Pause")
    expect(widget.get_by_role("button", name="Run")).to_be_visible()
    expect(lab.run_cell(2)).to_contain_text("True")
    paused = widget.inner_text()
    click(widget, "Run")
    expect(widget).not_to_have_text(paused, use_inner_text=True)
    click(widget, "Pause")


def test_the_interpreters_sliders_follow_each_other(lab):
    lab.notebook(SETUP, "ActionInterpreter()")
    widget = lab.page.locator(".rg-live")
    widget.get_by_label("number").fill("27")
    expect(widget).to_contain_text("27 is (1, 1, 1, 0): Turn the camera counter-clockwise, then jump forward.")
    widget.get_by_label("side").fill("2")
    expect(widget.get_by_label("number")).to_have_value("29")


def test_on_binder_a_button_saves_and_downloads_the_notebook(lab):
    lab.notebook(
        "import os, autograder\nos.environ['BINDER_REPO_URL'] = 'x'\nprint(6 * 7007)\nautograder.warn_on_binder()"
    )
    with lab.page.expect_download() as download:
        lab.page.get_by_role("button", name="Save and download").click()
    assert "42042" in download.value.path().read_text()


def test_a_curve_grows_while_a_students_own_loop_runs_and_gymnasium_is_drawn(lab):
    loop = """import os
curve = Curve("reward")
step = 0
while not os.path.exists("stop"):
    step += 1
    curve.add(step, reward=1 + os.path.exists("more"))
    time.sleep(0.01)
curve.add(step + 1, reward=3)"""
    folder = lab.notebook(SETUP, loop, "Play(gym.make('CartPole-v1'))").parent
    curve = lab.page.locator(".rg-live").first
    for shown, then in [("reward: 1", "more"), ("reward: 2", "stop")]:
        expect(curve).to_contain_text(shown)
        (folder / then).touch()
    expect(curve).to_contain_text("reward: 3")
    play = lab.page.locator(".rg-live").nth(1)
    click(play, "1")
    expect(play.get_by_role("img", name="You are playing: turn 1, reward 1")).to_be_visible()
    expect(lab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
