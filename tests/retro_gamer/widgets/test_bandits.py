"""A bandit that is played by hand, an agent's beliefs about one, and regret curves on one plot."""

import numpy as np
import pytest

from retro_gamer import RetroGamerError
from retro_gamer.widgets import Arms, Beliefs, Curve


def test_the_chances_and_the_regret_are_shown_only_after_the_last_pull():
    game = Arms(arms=2, pulls=3)
    game.chances = [0, 1]
    game.handle({"type": "pick", "x": 0, "y": 0})
    game.handle({"type": "key", "key": "1"})
    board, table = game.panels
    assert [cell["text"] for cell in board["cells"]] == ["pull", "win"]
    assert table["rows"] == [["0", "1", "0", "?"], ["1", "1", "1", "?"]]
    for _ in range(2):  # the second is one too many
        game.handle({"type": "key", "key": "0"})
    _, table, curve, note = game.panels
    assert table["rows"] == [["0", "2", "0", "0"], ["1", "1", "1", "1"]]
    assert curve["lines"][0]["points"] == [[0, 0], [1, 1], [2, 1], [3, 2]]
    assert note["text"].startswith("Arm 1 was the best.")


def test_a_seed_fixes_the_bandit_and_the_button_makes_another():
    game = Arms(seed=3)
    assert game.chances == Arms(seed=3).chances
    game.pull(0)
    game.handle({"type": "button", "name": "New bandit"})
    assert game.pulled == [] and game.chances != Arms(seed=3).chances


def test_beliefs_are_densities_that_narrow_round_what_the_agent_has_seen():
    beliefs = Beliefs([0.3, 0.9], lambda wins, counts: 0, seed=0)
    beliefs.handle({"type": "button", "name": "Run"})
    while beliefs.running:
        beliefs.tick()
    assert beliefs.counts == [1000, 0]
    pulled, untried = (np.array(line["points"]) for line in beliefs.draw()[0]["lines"])
    assert pulled[pulled[:, 1].argmax(), 0] == pytest.approx(0.3, abs=0.05)
    assert pulled[:, 1].mean() == pytest.approx(1, abs=0.01)
    assert pulled[:, 1].max() > 20 and (untried[:, 1] == 1).all()
    beliefs.handle({"type": "button", "name": "Reset"})
    assert beliefs.counts == [0, 0]


@pytest.mark.parametrize("choice", [None, 0.0, 2, -1])
def test_a_choice_that_is_no_arm_is_explained(choice):
    beliefs = Beliefs([0.3, 0.9], lambda wins, counts: choice)
    beliefs.handle({"type": "button", "name": "One pull"})
    assert "did not choose an arm" in beliefs.problem


@pytest.mark.parametrize(
    "make", [lambda: Arms(arms=9), lambda: Arms(pulls=0), lambda: Arms([0.2, 0.7]), lambda: Beliefs([20, 70], max)]
)
def test_an_impossible_bandit_is_refused(make):
    with pytest.raises(RetroGamerError, match="bandit"):
        make()


def test_curves_can_share_one_plot(tmp_path):
    curve = Curve("greedy", "UCB", together="Total regret")
    curve.add(1, greedy=2, UCB=1)
    curve.save(tmp_path / "regret.svg")
    picture = (tmp_path / "regret.svg").read_text()
    assert all(picture.count(f">{words}<") == 1 for words in ("Total regret", "greedy", "UCB", "step"))
