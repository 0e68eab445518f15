"""Games as students write them: loading, `init` and training, with nothing edited."""

import json
import pickle
import subprocess
import tomllib

import pexpect
import pytest
from click.testing import CliRunner
from PIL import Image
from support.student_games import CATCH, CLASSES, GAMES, SCORE, START, catch, in_main, write

from retro_gamer import DQNTrainer, GameCrashed, GameEnvironment, RetroGamerError, TrainedPolicy
from retro_gamer.cli import main
from retro_gamer.own_games import survey

pytestmark = pytest.mark.slow
TABLE = '[tool.retro-gamer]\nactions = ["KEY_LEFT", "KEY_RIGHT"]\nreward = "score"\n'
TITLE = "class Title:\n    display = False\n    def handle_keystroke(self, key, game): game.end()\nGame([Title()], {}).play()\n"


@pytest.fixture(autouse=True)
def short_survey(monkeypatch):
    monkeypatch.setattr(survey, "SURVEY_STEPS", 1000)


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "pyproject.toml"}


def chase(env, seed):
    """Five stars, each caught if that is possible. Returns the rewards and the observations."""
    story, done = [env.reset(seed).tolist()], False
    left, right = env.actions[:2]
    total = env.step(env.actions[2])[1] if len(env.actions) > 2 else 0
    while not done and env.steps < 20:
        (x, _), (star, _) = (agent.position for agent in env.game.agents)
        observation, reward, done = env.step(left if star < x else right if star > x else None)
        story, total = [*story, observation.tolist()], total + reward
    return total, story


@pytest.mark.parametrize("name", GAMES)
def test_init_describes_a_game_that_then_plays(name, here, capfd):
    files, expected, words = GAMES[name]
    folder = write(here / "my game", files)
    before = contents(here)
    said = run("init", folder)
    table = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["retro-gamer"]
    assert table | expected == table and words in said and (words or "Warning" not in said)
    env = GameEnvironment.load(folder)
    total, story = chase(env, 3)
    assert total >= 4 and all(sum(observation) == 2 for observation in story[:-1])
    assert chase(pickle.loads(pickle.dumps(env.copy())), 3) == (total, story) != chase(env, 4)
    assert contents(here) == before and capfd.readouterr() == ("", "")


def test_a_slow_world_with_a_quick_player_gets_a_few_steps_to_each_move(here):
    slow = catch(
        "    def play_turn(self, game):", "    def play_turn(self, game):\n        if game.turn_number % 25: return"
    )
    assert (
        "turns_per_step = 5" in run("init", write(here, slow), "--dry-run") and not (here / "pyproject.toml").exists()
    )


def test_questions_need_answers_and_nothing_hangs(here):
    ask = "name = input('Name? ')\nwhile True:\n    try:\n        level = int(input('Level? ')); break\n    except Exception: pass"
    write(here, in_main(ask))
    assert "input('Name? ')" in run("init", "main.py", code=1)
    assert "input('Level? ')" in run("init", "main.py", "--answer", "me", "--answer", "high", code=1)
    run("init", "main.py", "--answer", "me", "--answer", "2")
    assert chase(GameEnvironment.load("main.py"), 0)[0] == 5


def test_two_games_keep_their_own_modules_and_classes(here):
    features = "from player import Player\ndef observe(game): return [a.character for a in game.agents if isinstance(a, Player)]"
    envs = []
    for character in "AB":
        files = {
            "main.py": f"from player import *\n{START}",
            "player.py": CLASSES.replace("@", character),
            "features.py": features,
        }
        envs.append(
            GameEnvironment.load(
                write(here / character, files | {"pyproject.toml": TABLE + 'observation_function = "features:observe"'})
            )
        )
    assert [env.reset() for env in envs * 2] == [["A"], ["B"], ["A"], ["B"]]


@pytest.mark.parametrize("start, line_end", [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_init_leaves_the_rest_of_the_file_and_its_own_keys_alone(here, start, line_end):
    text = b"# mine\n[project]\nname   = 'x'  # odd spacing\n\n[tool.ruff]\nfix = true\n".replace(b"\n", line_end)
    path = write(here, CATCH) / "pyproject.toml"
    path.write_bytes(start + text)
    run("init", ".")
    assert path.read_bytes().startswith(start + text) and path.read_bytes().count(b"\n") == path.read_bytes().count(
        line_end
    )
    path.write_bytes(edited := path.read_bytes().replace(b'"KEY_LEFT", ', b""))
    run("init", ".")
    assert path.read_bytes() == edited


@pytest.mark.parametrize("source, words, code", [
    (catch(SCORE, "pass"), "never changed", 0),
    (catch(SCORE, "pass", '{"score": 0}', "{}", "self.falls + 1", "5"), "staying alive", 0),
    (catch(SCORE, "pass", '{"score": 0}', "{}", "self.falls + 1", "0"), "every way of playing earns the same", 0),
    (catch(SCORE, "1 / 0"), "games crashed", 0),
    (catch("handle_keystroke", "handle_key"), "No key does anything", 1),
    (catch("game.play()", "del game"), "did not start a game", 1),
    (catch("game.play()", ""), "never calls play()", 0),
    (catch("game.play()", "game.turn_number = 9"), "without calling play()", 1),
    (catch("game = Game(", TITLE + "game = Game("), "title screen", 1),
    (catch("import random", "import random, no_such"), "line 2 of main.py", 1),
    (catch("import random", "import random, no_such"), "If no_such is a library, install it", 1),
    (catch("class Star:", "class Star"), "SyntaxError", 1),
])  # fmt: skip
def test_init_says_what_will_stop_learning(here, source, words, code):
    assert words in run("init", write(here, source) / "main.py", code=code)


def test_a_crash_in_training_repeats_from_its_seed_and_keys_and_the_run_is_kept(here):
    rare = f"{SCORE}\n                if random.random() < 0.002: [][0]"
    env = GameEnvironment.load(write(here / "game", {"main.py": catch(SCORE, rare), "pyproject.toml": TABLE}))
    trainer = DQNTrainer(env.create_game, env.metadata, "run", quiet=True)
    with pytest.raises(GameCrashed, match=r"(?s)IndexError.*line 27 of main.py.*seed=\d+.*run is kept") as caught:
        trainer.train(steps=10**6)
    crash = json.loads((here / "run/crash.json").read_text())
    assert TrainedPolicy("run").steps == trainer.steps > 0
    env.reset(crash["seed"])
    for key in crash["keys"][:-1]:
        env.step(key)
    with pytest.raises(GameCrashed, match=caught.value.heading):
        env.step(crash["keys"][-1])


def test_a_reward_function_that_pays_differently_cannot_resume(here):
    write(here, {"main.py": CATCH, "pyproject.toml": TABLE})
    for scale in (1, 2):
        env = GameEnvironment.load(".", reward=lambda game, scale=scale: scale * game.state["score"])
        assert chase(env, 0)[0] == 5 * scale
        if scale == 1:
            DQNTrainer(env.create_game, env.metadata, "run", quiet=True).save()
    with pytest.raises(RetroGamerError, match="the reward has changed"):
        DQNTrainer(env.create_game, env.metadata, "run")


def test_the_commands_train_on_a_game_with_no_table_from_inside_its_folder(here):
    write(here, GAMES["siblings"][0])
    subprocess.run(
        ["retro-gamer", "train", "game.py", "--run", "run", "--steps", "15000"], check=True, capture_output=True
    )
    said = subprocess.check_output(["retro-gamer", "eval", here / "run", "--json"], cwd=here.parent)
    assert json.loads(said)["mean"] > 4
    run("watch", "run", "--gif", "film.gif")
    assert Image.open("film.gif").n_frames > 15
    command = "retro-gamer compare game.py --variant gamma=0.5 --seeds 2 --steps 50 --jobs 2 --learner table"
    assert b"Verdict" in subprocess.check_output(command.split())


def test_init_in_a_terminal_shows_a_bar_and_is_not_held_up_by_a_wait_for_a_key(here):
    write(here, catch("game.play()", "import blessed\nblessed.Terminal().inkey()\ngame.play()"))
    said, code = pexpect.run("retro-gamer init .", withexitstatus=True, encoding="utf-8")
    assert code == 0 and "| 00:0" in said and 'actions = ["KEY_LEFT", "KEY_RIGHT"]' in said
