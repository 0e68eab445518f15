"""The widgets in JupyterLab, in real Chromium."""

import inspect
import io
import re
import shutil

import nbformat
import pytest
from PIL import Image
from support.answers import ACTION_VALUE, CHOOSE_ACTION, UPDATE_Q
from support.board_games import TakeTheCentre, scripted_search
from support.browser import WINDOW, expect, jupyterlab

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
SETUP = f"""import random, time, gymnasium as gym
from retro_gamer import *
from retro_gamer.widgets import *
env = GameEnvironment.load("babysnake")
{CHOOSE_ACTION}{UPDATE_Q}{ACTION_VALUE}"""
NO_TEXT_IS_CUT_OFF = """widget => [...widget.querySelectorAll(".rg-bars text")].every((text) => {
  const [inner, outer] = [text, text.closest("svg")].map((element) => element.getBoundingClientRect());
  return inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
})"""


@pytest.fixture(scope="module")
def lab(released_course, tmp_path_factory):
    with jupyterlab(shutil.copytree(released_course.top, tmp_path_factory.mktemp("lab") / "course")) as lab:
        yield lab


@pytest.fixture(autouse=True)
def usual_window(lab):
    lab.page.set_viewport_size(WINDOW)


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
    lab.page.set_viewport_size({"width": 1280, "height": 720})
    widget = lab.page.locator(".rg-live")
    click(widget, "One update")
    expect(widget).to_contain_text("Your update changed the entry")
    assert widget.bounding_box()["height"] < 550  # all of it fits between JupyterLab's bars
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
    lab.restart()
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


def test_the_game_the_slider_and_jupyterlab_each_get_their_own_keys(lab):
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

    speed = play.get_by_label("steps per second")
    speed.press("ArrowRight")
    expect(speed).to_have_value("6")
    lab.page.keyboard.press("Tab")
    expect(play).to_contain_text("You are playing")
    expect(play).to_be_focused()

    lab.save()
    lab.page.keyboard.press("Shift+Enter")
    expect(lab.page.locator(".jp-InputPrompt").nth(2)).to_have_text("[4]:")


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


def test_a_rerun_or_a_restart_loses_no_training_and_replays_fit_a_narrow_window(lab):
    lab.notebook(
        SETUP + "from retro_gamer.training import trainer\ntrainer.Trainer._checkpoint_is_due = lambda self: False",
        "LiveTraining(DQNTrainer(GameEnvironment.load('snake'), 'kept', quiet=True), 600)",
        "Replays(dict.fromkeys('abc', TrainedPolicy('kept')), env=GameEnvironment.load('snake'))",
    )
    widget = lab.page.locator(".rg-live").first
    run = widget.get_by_role("button", name="Run")

    def steps():
        return int(re.search(r"([\d,]+) steps and", widget.inner_text())[1].replace(",", ""))

    def train_a_little():
        before = steps()
        run.click()
        expect(widget).not_to_contain_text(f"{before:,} steps and")
        return steps()

    expect(lab.page.locator(".rg-live")).to_have_count(2)
    reached = train_a_little()
    lab.run_cell(1)
    expect(run).to_be_visible()
    assert steps() >= reached > 0
    reached = train_a_little()
    lab.restart()
    expect(widget).to_contain_text("The kernel has restarted.")
    lab.wait_for_kernel()
    lab.run_all()
    expect(run).to_be_visible()
    assert steps() >= reached

    lab.page.set_viewport_size({"width": 900, "height": 800})
    replays = lab.page.locator(".rg-live").nth(1)
    expect(replays.locator(".rg-bars")).to_have_count(3)
    assert replays.evaluate(NO_TEXT_IS_CUT_OFF)


def test_a_reopened_notebook_shows_each_last_picture_in_either_theme_trusted_or_not(lab):
    path = lab.notebook(
        SETUP + "from retro_gamer.experiments import run_seeds",
        "Sweeps(gym.make('FrozenLake-v1'), action_value)",
        "run_seeds(lambda seed: seed, range(2), workers=1)",
    )
    sweeps = lab.page.locator("img[alt='After sweep 1']:visible")
    plot = lab.page.locator("img[alt='Test score of each run']:visible")
    expect(plot).to_be_visible()
    click(lab.page.locator(".rg-live"), "One sweep")
    expect(lab.page.locator("img[alt='After sweep 1']")).to_be_attached()
    expect(sweeps).to_have_count(0)
    lab.save()
    notebook = nbformat.read(path, 4)
    nbformat.write(notebook, path.with_name("trusted.ipynb"))  # with a name of its own, it gets a new kernel
    notebook.cells[0].source += "  # changed elsewhere"
    nbformat.write(notebook, path.with_name("untrusted.ipynb"))

    for name, theme, paper in [("trusted", "JupyterLab Dark", 17), ("untrusted", "JupyterLab Light", 255)]:
        lab.open(f"work/{name}.ipynb")
        if name == "trusted":
            expect(lab.page.get_by_text("model not found")).to_be_attached()
        expect(lab.page.get_by_text("model not found")).to_be_hidden()
        expect(lab.page.get_by_text("To bring it to life")).to_be_visible()
        lab.use_theme(theme)
        for picture in (sweeps, plot):
            shot = Image.open(io.BytesIO(picture.screenshot())).convert("L")
            assert shot.getpixel((2, 2)) == paper
        below_the_title = shot.crop((2, 40, shot.width - 2, shot.height - 2))
        assert max(abs(grey - paper) for grey in below_the_title.getextrema()) > 180  # the plot's ink can be read


def test_the_interpreters_sliders_follow_each_other(lab):
    lab.notebook(SETUP, "ActionInterpreter()")
    widget = lab.page.locator(".rg-live")
    widget.get_by_label("number").fill("27")
    expect(widget).to_contain_text("27 is (1, 1, 1, 0): Turn the camera counter-clockwise, then jump forward.")
    widget.get_by_label("side").fill("2")
    number = widget.get_by_label("number")
    expect(number).to_have_value("29")
    for key, value in [("ArrowRight", 30), ("ArrowUp", 31), ("ArrowLeft", 30), ("ArrowDown", 29), ("End", 53)]:
        number.press(key)
        expect(widget).to_contain_text(f"{value} is (")
    assert number.bounding_box()["width"] >= 5 * 54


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


def test_arms_are_pulled_by_click_and_by_key(lab):
    lab.notebook(
        "from retro_gamer.widgets import Arms, Beliefs\ngame = Arms(arms=4, pulls=3)\ngame",
        "Beliefs([0, 1], lambda wins, counts: 1)",
        "print(game.pulled)",
    )
    arms, beliefs = lab.page.locator(".rg-live").first, lab.page.locator(".rg-live").nth(1)
    arms.locator("[data-cells]").click(position={"x": 170, "y": 30})
    expect(arms).to_contain_text("Pulls left: 2")
    lab.page.keyboard.press("0")
    arms.get_by_role("button", name="Arm 3").click()
    expect(arms).to_contain_text("Your regret")
    beliefs.get_by_role("button", name="One pull").click()
    expect(beliefs).to_contain_text("It pulled arm 1, and won.")
    expect(lab.run_cell(2)).to_contain_text("[2, 0, 3]")


def test_clicks_and_keys_play_a_board_game(lab):
    lab.notebook(
        inspect.getsource(TakeTheCentre) + inspect.getsource(scripted_search),
        "from retro_gamer.widgets import BoardGame\nBoardGame(TakeTheCentre(), scripted_search)",
    )
    widget = lab.page.locator(".rg-live")
    widget.locator(".rg-grid").click(position={"x": 190, "y": 190})
    expect(widget).to_contain_text("It played cell 7")
    expect(widget.locator(".rg-tree")).to_contain_text("+0.14")
    lab.page.keyboard.press("4")
    expect(widget).to_contain_text("You won. Press New game.")


def test_a_recorders_keys_and_a_choosers_clicks_reach_a_later_cell(lab):
    pairs = [({"seed": n, "actions": [0, 0]}, {"seed": n, "actions": [2, 1, 1]}) for n in range(3)]
    lab.notebook(
        "from retro_gamer import *; from retro_gamer.widgets import *; env = GameEnvironment.load('garden')",
        "recorder = Recorder(env, 'moves.jsonl'); recorder",
        f"chooser = Chooser(env, {pairs}, 'clicks.jsonl'); chooser",
        "print([action for _, action in recorder.moves], [better['actions'] for better, _ in chooser.clicks])",
    )
    recorder = lab.page.locator(".rg-live", has_text="Moves recorded")
    recorder.locator(".rg-stage").click()
    lab.page.keyboard.press("ArrowUp")
    lab.page.keyboard.press("Space")
    expect(recorder).to_contain_text("Moves recorded: 2")
    chooser = lab.page.locator(".rg-live", has_text="Clicks recorded")
    chooser.get_by_role("button", name="Run").click()
    expect(chooser).to_contain_text("Which is better?")
    chooser.get_by_role("button", name="Right is better").click()
    expect(chooser).to_contain_text("Clicks recorded: 1. Which is better?")
    lab.page.keyboard.press("ArrowLeft")
    expect(chooser).to_contain_text("Clicks recorded: 2")
    expect(lab.run_cell(3)).to_contain_text("[3, 4] [[2, 1, 1], [0, 0]]")
