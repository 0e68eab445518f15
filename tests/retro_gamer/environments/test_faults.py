"""An exception in a game is explained truly, and only what looks like an ending is offered as one."""

import re

import pytest
from support.student_games import CLASSES, END, SCORE, START, STATE, catch, write

from retro_gamer import GameCrashed, GameEnvironment, RetroGamerError, propose
from retro_gamer.own_games import survey

TWO_PLAYERS = START.replace("Star()", "Player(), Star()")


def play(folder, **changes):
    env = GameEnvironment.load(folder, actions=["KEY_LEFT", "KEY_RIGHT"], reward="score", **changes)
    for seed in range(5):
        env.reset(seed)
        while not env.step(None)[2]:
            pass


@pytest.mark.parametrize(("source", "says"), [
    (CLASSES + TWO_PLAYERS, "Two agents share a name, 'player'"),
    (catch(END, "game.add_agent(Player())"), "Two agents share a name, 'player'"),
    (CLASSES + TWO_PLAYERS.replace("game.play()", "def create_game(): return game"), "Two agents share a name"),
    (catch(STATE, '{"score": 0, "seen": [1]}'), r"state starts with \[1\]"),
    (catch(END, "game.remove_agent(self); game.remove_agent(self)"), "removes an agent that is not in the game"),
], ids=["at the start", "in play", "on import", "a list in the state", "removed twice"])  # fmt: skip
def test_retros_broken_complaints_are_told_properly(here, source, says):
    with pytest.raises(RetroGamerError, match=rf"(?s){says}.*line \d+ of main.py") as caught:
        play(write(here, source))
    assert not re.search("not defined|isinstance|ends_on", str(caught.value))


@pytest.mark.parametrize(
    "bug", ["gmae.end()", "game.edn()", "game.state['scroe']", "game.get_agent_by_name('plyer')", "raise GameOvre"]
)
def test_a_bug_is_not_offered_as_an_ending(here, bug):
    with pytest.raises(GameCrashed) as caught:
        play(write(here, catch(END, bug)))
    assert bug in caught.value.explanation and "ends_on" not in caught.value.fix


@pytest.mark.parametrize(
    "ending", ["raise Exception(f'Game over: {self.falls}')", "self.position = (0, 5)", "game.remove_agent(player)"]
)
def test_the_ending_that_is_offered_works_as_a_keyword(here, ending):
    with pytest.raises(GameCrashed) as caught:
        play(write(here, catch(END, ending)))
    play(here, **eval(f"dict({re.search(r'ends_on=.*]', caught.value.fix)[0]})"))


def test_a_misspelt_name_is_not_proposed_as_an_ending(here, monkeypatch):
    monkeypatch.setattr(survey, "SURVEY_STEPS", 200)
    proposal = propose(write(here, catch(SCORE, f"{SCORE}; game.get_agent_by_name('plyer')")))
    assert "ends_on" not in proposal.table and "no agent named plyer" in proposal.warnings[-1]
