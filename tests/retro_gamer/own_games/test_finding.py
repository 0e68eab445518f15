"""The game that is loaded is the one that was meant, and what is no game is told so."""

import pytest
from support.student_games import ARROWS, CATCH, CLASSES, START, in_main, write
from support.training import cli

from retro_gamer import GameEnvironment, RetroGamerError
from retro_gamer.environments import game_environment
from retro_gamer.own_games import survey
from retro_gamer.tower import small_tower

TABLE = '[tool.retro-gamer]\nactions = ["KEY_UP"]\nreward = "score"\n'
OTHER = CATCH.replace("@", "?")
OTHER_FACTORY = CLASSES.replace("@", "?") + "def create_game(): return Game([Player()], {'score': 0})"
ENTRY = in_main().partition("if __name__")[0]


def player(game):
    env = GameEnvironment.load(game, actions=ARROWS, reward="score", character_set="@")
    return env.create_game().agents[0].character


def scripts(command, section="project.scripts"):
    return {"pyproject.toml": f'[{section}]\ntidy = "tools:main"\nmine = "{command}"\n', "tools.py": "def main(): pass"}


@pytest.mark.parametrize("files", [
    {"game.py": OTHER, "zap.py": ENTRY} | scripts("zap:main"),
    {"nav.py": OTHER_FACTORY, "zap.py": ENTRY} | scripts("zap:main", "tool.poetry.scripts"),
    {"main.py": OTHER, "src/zap/__init__.py": "", "src/zap/go.py": ENTRY.replace("def main", "def begin")} | scripts("zap.go:begin"),
    {"game.py": OTHER, "zap/go.py": "from parts import *\n" + START, "zap/parts.py": CLASSES} | scripts("zap.go:missing"),
    {"game.py": OTHER, "zap.py": "import body\ndef go(): body.main()", "body.py": ENTRY} | scripts("zap:go"),
    {"main.py": CATCH} | scripts("gone:main"),
    {"main.py": CATCH, "nav.py": OTHER_FACTORY},
    {"example.py": OTHER, "old_game.py": OTHER, "a copy.py": OTHER, "zap.py": CATCH},
    {"audio.py": "def beep(sound): sound.play()", "zap.py": CATCH},
], ids=["scripts", "poetry", "src", "no such function", "a launcher", "stale", "main", "names", "a sound"])  # fmt: skip
def test_what_is_left_over_is_not_taken_for_the_game(here, files):
    assert player(write(here / "mine", files)) == "@"


@pytest.mark.parametrize("files", [
    {"main.py": OTHER, "pyproject.toml": TABLE + 'factory = "main.py"'},
    {"main.py": OTHER_FACTORY, "pyproject.toml": TABLE + 'factory = "main:create_game"'},
    {"main.py": OTHER_FACTORY, "pyproject.toml": TABLE},
    {"main.py": ENTRY.replace("@", "?"), "pyproject.toml": '[project.scripts]\nplay = "main:main"\n' + TABLE},
], ids=["a script", "a function", "create_game", "a command"])  # fmt: skip
def test_a_named_script_is_described_though_the_table_is_for_another(here, files, monkeypatch):
    monkeypatch.setattr(survey, "SURVEY_STEPS", 100)
    write(here, files | {"mine.py": CATCH})
    said = cli("init", "mine.py").output
    assert 'factory = "mine.py"' in said and '["KEY_LEFT", "KEY_RIGHT"]' in said
    assert "describes main.py, not mine.py" in said
    assert (here / "pyproject.toml").read_text() == files["pyproject.toml"]
    assert player("mine.py") == "@" and player(".") == "?"


def test_a_script_that_only_starts_the_tables_game_shares_its_table(here):
    launcher = "from game import create_game\ncreate_game().play()"
    write(
        here, {"game.py": OTHER_FACTORY, "main.py": launcher, "pyproject.toml": TABLE + 'factory = "game:create_game"'}
    )
    assert GameEnvironment.load("main.py").actions == ["KEY_UP"]


@pytest.mark.parametrize(("name", "file"), [
    ("snake", "snake/main.py"), ("tower", "tower/tower.py"), ("garden", "garden.py"), ("babysnake", "babysnake/a/go.py"), ("snake20", "snake20/game.py"),
])  # fmt: skip
def test_your_own_game_comes_before_a_built_in_one(here, name, file):
    write(here, {file: CATCH})
    with pytest.warns(UserWarning, match=f"your own game.*'retro_gamer.games.{name}'"):
        assert player(name) == "@"
    assert GameEnvironment.load(f"retro_gamer.games.{name}").metadata.folder.parent.name == "games"
    assert small_tower([(1, 0, 0, 0)]).actions != ARROWS


def test_what_is_no_game_does_not_hide_a_built_in_one(here, recwarn):
    write(here, {"snake/config.json": "{}", "snake.py": "def observe(game): return [0]"})
    assert GameEnvironment.load("snake").metadata.folder.parent.name == "games" and not recwarn


PACKAGE = {"__init__.py": "", "catch.py": CLASSES}


@pytest.mark.parametrize(("files", "game"), [
    (PACKAGE | {"main.py": "from catch import *\n" + START}, "catch/main.py"),
    (PACKAGE | {"main.py": "from catch.catch import *\n" + START}, "catch/main.py"),
    ({"catch.py": CLASSES, "main.py": "from catch.catch import *\n" + START}, "catch"),
    ({"catch.py": CLASSES, "__init__.py": "from .catch import *\ndef create_game(): return Game([Player()], {'score': 0})"}, "catch"),
    ({"zap/__init__.py": "", "zap/zap.py": CLASSES, "zap/main.py": "from zap.zap import *\n" + START}, "catch"),
    ({"zap/__init__.py": "", "zap/parts.py": CLASSES, "zap.py": "from zap.parts import *\n" + START}, "catch/zap.py"),
    ({"random/notes.py": "", "main.py": CATCH}, "catch"),
], ids=["the module", "the package", "no __init__", "a factory", "one down", "a script", "a plain folder"])  # fmt: skip
def test_a_name_that_means_two_things_is_imported_as_python_would(here, files, game):
    write(here / "catch", files)
    assert player(game) == "@"


@pytest.mark.parametrize(("files", "game", "says"), [
    ({"notes.txt": ""}, ".", "no Python files"),
    ("import turtle\nwhile True: pass", ".", "not a retro game"),
    ("import turtle\nwhile True: pass", "main.py", "not a retro game"),
    (CLASSES, ".", "Nothing in this folder builds a retro Game"),
    (CLASSES, "main.py", "never builds a retro Game"),
    ({"parts.py": CLASSES, "main.py": "from parts import *\n" + START}, "parts.py", "(?s)never builds.*may be main.py"),
    (ENTRY.replace("game.play()", "game.play"), ".", r"ended without calling play\(\)"),
    (ENTRY.replace("def main", "def begin"), ".", r"ended without calling play\(\)"),
])  # fmt: skip
def test_what_starts_no_game_is_told_so(here, files, game, says):
    write(here, files)
    with pytest.raises(RetroGamerError, match=says):
        player(game)


def test_a_slow_games_late_reward_is_not_waited_for_but_a_misspelt_one_is_refused(here, monkeypatch):
    monkeypatch.setattr(game_environment, "PATIENCE_SECONDS", -1)
    write(here, CATCH)
    with pytest.warns(UserWarning, match="'bonus' counts as 0 until it appears. In 1 turns"):
        GameEnvironment.load(".", actions=ARROWS, reward="bonus", character_set="@*")
    with pytest.raises(RetroGamerError, match="Did you mean 'score'"):
        GameEnvironment.load(".", actions=ARROWS, reward="Scor", character_set="@*")


def test_a_slow_game_says_why_it_is_loading_and_has_the_same_characters(here, monkeypatch):
    monkeypatch.setattr(game_environment, "PATIENCE_SECONDS", -1)
    write(here, CATCH.replace("game.end()", 'self.character = "!"'))
    with pytest.warns(UserWarning, match="Give it a `character_set`"):
        assert GameEnvironment.load(".", actions=ARROWS, reward="score").metadata.character_set == ["!", "*", "@"]
