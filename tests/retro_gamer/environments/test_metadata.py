"""Reading [tool.retro-gamer], and finding games."""

import pytest

from retro_gamer import GameEnvironment, GameMetadata, RetroGamerError

TABLE = '[tool.retro-gamer]\nactions = ["KEY_UP", "a"]\nreward = "score"\n'
GAME = "from retro_gamer.games import babysnake\ndef create_game():\n    return babysnake.create_game(3)\n"


def write_game(folder, table=TABLE, script="maze.py"):
    folder.mkdir(exist_ok=True)
    (folder / script).write_text(GAME)
    (folder / "pyproject.toml").write_bytes(table.encode())
    return folder


@pytest.mark.parametrize(("script", "name"), [
    ("maze.py", "mine"), ("maze.py", "mine/maze.py"), ("__init__.py", "mine"), ("__init__.py", "./mine/"),
])  # fmt: skip
def test_a_game_is_found_by_folder_or_script(here, script, name):
    write_game(here / "mine", script=script)
    assert GameEnvironment.load(name).metadata.board_size == (3, 3)


def test_the_working_directory_is_importable(here):
    write_game(here, TABLE + 'observation_function = "features:turn"')
    (here / "features.py").write_text("def turn(game): return game.turn_number")
    assert GameEnvironment.load("maze").reset() == 0


def test_a_table_saved_on_windows_reads_the_same(here):
    clean = GameMetadata.from_pyproject(write_game(here / "mine"))
    assert GameMetadata.from_pyproject(write_game(here / "mine", "\ufeff" + TABLE.replace("\n", "\r\n"))) == clean


def test_retros_own_tables_load_unchanged():
    nav = GameMetadata.from_pyproject("retro.examples.nav")
    assert (nav.choices, nav.character_set, nav.spatial) == (["KEY_LEFT", "KEY_RIGHT", None], ["^", "O"], True)


@pytest.mark.parametrize(("table", "says"), [
    (TABLE.replace('"score"', '"score'), "(?s)not valid TOML.*line 3"),
    (TABLE.replace("retro-gamer", "retro_gamer"), r"(?s)no \[tool.retro-gamer\].*\[tool.retro_gamer\]"),
    (TABLE.replace("reward", "Rewards"), "Did you mean 'reward'"),
    (TABLE.replace('reward = "score"', ""), "has no `reward`"),
    (TABLE.replace("KEY_UP", "up"), "(?s)'up' is not a key.*Did you mean 'KEY_UP'"),
    (TABLE.replace('["KEY_UP", "a"]', '"a"'), "`actions` is not valid"),
    (TABLE + 'spatial = "yes"', "true or false"),
    (TABLE + "board_size = [3]", r"\[width, height\]"),
    (TABLE + 'observation_function = "maze.observe"', 'must have the form "module:attr"'),
    (TABLE + 'observation_function = "mase:observe"', "(?s)no module called 'mase'.*Did you mean 'maze'"),
    (TABLE + 'factory = "maze:create_gam"', "Did you mean 'create_game'"),
    (TABLE + 'factory = "maze:babysnake"', "Name a function"),
])  # fmt: skip
def test_a_bad_table_names_the_cause_and_the_fix(here, table, says):
    with pytest.raises(RetroGamerError, match=says):
        GameEnvironment.load(write_game(here / "mine", table))


def test_an_unknown_game_suggests_a_built_in_one():
    with pytest.raises(RetroGamerError, match="Did you mean 'babysnake'"):
        GameMetadata.from_pyproject("baby_snake")
