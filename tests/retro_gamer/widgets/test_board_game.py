"""A board game against a search, and the picture of its tree."""

import re

import gymnasium as gym
import pytest
from support.board_games import TakeTheCentre, scripted_search

from retro_gamer import RetroGamerError
from retro_gamer.pictures.picture import Picture
from retro_gamer.widgets import BoardGame, draw_table


def click(widget, cell):
    widget.handle({"type": "pick", "x": cell % 3, "y": cell // 3})


def test_it_replies_with_the_most_visited_move_and_shows_the_tree(tmp_path):
    widget = BoardGame(TakeTheCentre(), scripted_search)
    widget.handle({"type": "slider", "name": "simulations", "value": 50})
    click(widget, 1)
    assert widget.state == ".X......O"
    _, tree, _ = widget.panels
    moves, replies = tree["levels"]
    assert tree["title"] == "Its tree, after 50 simulations"
    assert [(node["visits"], node["value"]) for node in moves[:2]] == [("0", "?"), ("2", "+0.50")]
    assert [node["state"] for node in moves + replies if node["is_favourite"]] == [".X......O", ".X.....XO"]
    assert re.findall("value for .", widget.frame["panels"][1]["svg"]) == ["value for O", "value for X"]
    Picture(widget.panels).save(tmp_path / "tree.png")
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG")


def test_a_taken_cell_and_a_finished_game_ignore_clicks_and_the_score_is_kept():
    widget = BoardGame(TakeTheCentre(), scripted_search)
    for cell in (0, 8, 4, 1):
        click(widget, cell)
    assert widget.state == "X...X...O"
    widget.handle({"type": "button", "name": "New game, computer first"})
    for key in "012":
        widget.handle({"type": "key", "key": key})
    click(widget, 3)
    assert widget.state == "OOOOXXXXX"
    assert widget.panels[0]["title"] == "You won 1, drew 0, lost 1"


def test_with_no_search_it_replies_at_random():
    replies = set()
    widget = BoardGame(TakeTheCentre())
    for _ in range(100):
        widget.new_game()
        widget.move(0)
        replies.add(widget.state.index("O"))
    assert replies == set(range(1, 9))


@pytest.mark.parametrize(
    ("search", "words"),
    [
        (lambda state, simulations: 1 / 0, "Your code stopped with an error.\n\nZeroDivisionError"),
        (lambda state, simulations: 4, "did not return a tree"),
        (lambda state, simulations: scripted_search(state, simulations, 0), "does not have this board's moves"),
        (lambda state, simulations: scripted_search(".........", simulations), "does not have this board's moves"),
    ],
)
def test_a_faulty_search_gives_a_message_and_leaves_the_board(search, words):
    widget = BoardGame(TakeTheCentre(), search)
    click(widget, 0)
    assert words in widget.frame["problem"]
    assert widget.state == "........."


def test_a_game_of_another_size_is_refused():
    game = TakeTheCentre()
    game.start = "...."
    with pytest.raises(RetroGamerError, match="does not fit the board"):
        BoardGame(game)


def test_a_mazes_wall_is_drawn_dark_and_has_no_value():
    maze = gym.make("FrozenLake-v1", desc=["S#G"])
    start, wall, _ = draw_table(maze, {(0, 2): 0.5, (1, 2): 0.5}).panels[0]["cells"]
    assert start["below"] == "0.500"
    assert "below" not in wall and wall["fill"] == "#37474f"
