"""retro-gamer qlearn."""

import pexpect
import pytest
from click.testing import CliRunner
from support.answers import CHOOSE_ACTION, UPDATE_Q
from support.training import write_endless_game

from retro_gamer.cli import main


@pytest.mark.parametrize(("code", "exit_code", "says"), [
    ("import random" + CHOOSE_ACTION + UPDATE_Q, 0, "Trained for 20 episodes"),
    (CHOOSE_ACTION + UPDATE_Q, 1, "NameError: name 'random' is not defined\n  in choose_action, line 3 of mine.py"),
    (UPDATE_Q, 1, "does not define choose_action"),
    ("def oops(:", 1, "SyntaxError"),
])  # fmt: skip
def test_qlearn_runs_a_students_file(here, code, exit_code, says):
    (here / "mine.py").write_text(code, encoding="utf-8-sig", newline="\r\n")
    result = CliRunner().invoke(
        main, ["qlearn", "babysnake", "--code", "mine.py", "--episodes", "20"], catch_exceptions=False
    )
    assert result.exit_code == exit_code and says in result.output


@pytest.mark.slow
def test_qlearn_watches_in_a_real_terminal(here, monkeypatch):
    write_endless_game(here)
    monkeypatch.setenv("TERM", "xterm-256color")
    child = pexpect.spawn("retro-gamer qlearn game.py --episodes 3", encoding="utf-8", timeout=60)
    child.expect("The agent is playing")
    child.expect("score: 2")
    child.send("\t")
    child.expect("You are playing")
    child.send("\x1b")
    child.expect("The game you watched earned")
    assert child.wait() == 0
