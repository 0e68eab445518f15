"""`propose` finds the right keys and reward, says how sure it is, and always comes back."""

import sys
import threading

import pytest
from support.student_games import ARROWS, CATCH, END, READ_KEY, SCORE, STATE, catch, write

from retro_gamer import RetroGamerError, propose
from retro_gamer.environments.loading import program
from retro_gamer.own_games import progress, survey, tryout

pytestmark = pytest.mark.slow
ALL_ARROWS = ["KEY_UP", "KEY_DOWN", *ARROWS]
TARGETS = """
import random
from retro.game import Game

class Target:
    position = (0, 0)

    def __init__(self):
        self.character = random.choice(LABELS)

    def handle_keystroke(self, key, game):
        if IS_HIT:
            game.state["score"] += 1
            game.remove_agent(self)
        else:
            MISS

class Spawner:
    display = False

    def play_turn(self, game):
        if game.turn_number == FIRST_TURN:
            game.add_agent(Target())
        if game.turn_number == FIRST_TURN + 8:
            game.end()

Game([Spawner()], {"score": 0}, board_size=(2, 2)).play()
"""
SNAKE = """
from retro.game import Game
WAYS = MOVES

class Head:
    character, position, way = "@", START, (1, 0)

    def handle_keystroke(self, key, game):
        way = WAYS.get(key.name or key, self.way)
        if way == (-self.way[0], -self.way[1]):
            game.end()
        self.way = way

    def play_turn(self, game):
        position = (self.position[0] + self.way[0], self.position[1] + self.way[1])
        if game.on_board(position) and game.turn_number < 20:
            self.position = position
        else:
            game.end()

Game([Head()], {"score": 0}, board_size=SIZE).play()
"""


@pytest.fixture(autouse=True)
def short_survey(monkeypatch):
    monkeypatch.setattr(survey, "SURVEY_STEPS", 400)


def filled(source, **blanks):
    for blank, text in blanks.items():
        source = source.replace(blank, str(text))
    return source


def targets(labels, is_hit, miss="pass", first_turn=1):
    return filled(TARGETS, LABELS=repr(labels), IS_HIT=is_hit, MISS=miss, FIRST_TURN=first_turn)


def snake(keys, start, size):
    moves = dict(zip(keys, [(0, -1), (0, 1), (-1, 0), (1, 0)], strict=True))
    return filled(SNAKE, MOVES=moves, START=start, SIZE=size)


def on_key(line):
    return catch(READ_KEY, f"{READ_KEY}\n        {line}")


def pausable(starts_paused):
    reading = f'if key == "p": game.paused = not game.paused\n        {READ_KEY} * (not game.paused)'
    return catch(READ_KEY, reading, "game.play()", f"game.paused = {starts_paused}; game.play()")


KEYS = {
    "its own character": (targets("0123456789", "key == self.character"), list("0123456789")),
    "in capitals": (targets("FJKZ", "key.upper() == self.character"), list("fjkz")),
    "by a sum": (targets("123", "key.isdigit() and int(key) == 2 * int(self.character)"), list("246")),
    "in a dict, late": (targets("+?x", "{self.character: True}.get(key)", first_turn=50), list("+?x")),
    "a miss is fatal": (targets("wxyz", "self.character.startswith(key)", "game.end()"), list("wxyz")),
    "a miss is fined": (targets("xyz", "key == self.character", "game.state['score'] -= 1"), list("xyz")),
    "reversing": (snake(ALL_ARROWS, (4, 4), (9, 9)), ALL_ARROWS),
    "reversing, in a corner": (snake("ikjl", (0, 0), (9, 9)), list("ijkl")),
    "reversing, in a corridor": (snake(ALL_ARROWS, (0, 0), (30, 2)), ALL_ARROWS),
    "two sets": (catch(READ_KEY, 'dx = (key.name == "KEY_RIGHT" or key in ("d", "D")) - (key.name == "KEY_LEFT" or key == "a")'), ARROWS),
    "any key": (catch(READ_KEY, "dx = 1"), [" "]),
    "any key to start": (on_key('self.character = "A"'), ARROWS),
    "out of reach": (on_key('if key == "e" and game.state["score"] > 9: self.character = "E"'), [*ARROWS, "e"]),
    "pause": (pausable(False), ARROWS),
    "starts paused": (pausable(True), [*ARROWS, "p"]),
    "a title screen": (catch(READ_KEY, f'if key == "s": self.awake = True\n        {READ_KEY} * hasattr(self, "awake")'), [*ARROWS, "s"]),
    "quits in its own way": (on_key('if key == "q": game.playing = False'), ARROWS),
    "by number": (catch(READ_KEY, "dx = (ord(key[0]) == 108) - (ord(key[0]) == 106)"), ["j", "l"]),
    "a key that asks": (on_key('if key == "p": input("Paused")'), ARROWS),
}  # fmt: skip


@pytest.mark.parametrize("name", KEYS)
def test_the_keys_are_found(here, name):
    source, keys = KEYS[name]
    assert propose(write(here, source)).table["actions"] == keys


def test_a_key_that_acts_only_straight_after_another_is_seen_to(here):
    reading = f"""{READ_KEY} * (self.mode == "picked")
        self.mode = "picked" if key == "1" else "off"
        self.character = "A" if key == "1" else "@\""""
    proposal = propose(write(here, catch(READ_KEY, reading, "class Player:", "class Player:\n    mode = 'off'")))
    assert (proposal.table["actions"], proposal.confidence["actions"][0]) == ([*ARROWS, "1"], "sure")


def counting(each_turn="pass", on_a_catch="pass", at_the_end="pass", on_a_key="pass", state="{}"):
    return catch(SCORE, on_a_catch, STATE, state, END, f"{at_the_end}; {END}", READ_KEY, f"{READ_KEY}; {on_a_key}",
                 "        player = game", f"        s = game.state; {each_turn}\n        player = game")  # fmt: skip


NONE = ("game.turn_number", "a guess")
REWARDS = {
    "a score": (CATCH, ("score", "sure")),
    "a level appears": (counting("s['Level'] = 1"), NONE),
    "a level is set up": (counting("s['Level'] = 1; s['Gear'] = 3", state="{'Level': 0, 'Gear': 0}"), NONE),
    "a level appears later": (counting(on_a_catch="s['Level'] = 1"), NONE),
    "clocks": (counting("s['Wave'] = s['Comets'] = game.turn_number // 6"), NONE),
    "a clock that is earned": (counting("s['Pipes'] = game.turn_number // 6", "game.end()"), ("Pipes", "a guess")),
    "key presses": (counting(on_a_key="game.state['Moves'] += dx > 0", state="{'Moves': 0}"), NONE),
    "misfortunes": (counting(on_a_catch="s['timesHurt'] += 1; s['hit points'] = 9; s['coins_left'] -= 1", state="{'timesHurt': 0, 'coins_left': 9}"), NONE),
    "how it ended": (counting(at_the_end="s['caught'] = player.position[0] > 2", state="{'caught': False}"), NONE),
    "look-alikes": (counting(on_a_catch="s['High score'] = s['top_score'] = s['coin_x'] = s['CPU score'] = s['Stars'] = s['Stars'] + 1", state="{'Stars': 0}"), ("Stars", "a guess")),
    "a prize": (counting("s['Level'] = 1", "s['XP'] += 5", state="{'XP': 0}"), ("XP", "fairly sure")),
    "out of reach": (counting("s['lives'] -= 1; s['score'] += 0", state="{'lives': 99, 'score': 0}"), ("score", "fairly sure")),
    "a score left over": (counting(on_a_catch="s['Stars'] += 1", state="{'score': 0, 'Stars': 0}"), ("Stars", "a guess")),
    "two scores": (counting(on_a_catch="s['Red score'] += 1; s['Blue score'] += 2", state="{'Red score': 0, 'Blue score': 0}"), ("Red score", "a guess")),
}  # fmt: skip


@pytest.mark.parametrize("name", REWARDS)
def test_the_reward_is_found_and_is_no_surer_than_its_evidence(here, name):
    source, (reward, level) = REWARDS[name]
    proposal = propose(write(here, source))
    assert (proposal.table["reward"], proposal.confidence["reward"][0]) == (reward, level)
    assert proposal.confidence.keys() == proposal.table.keys() and f"{level}: " in str(proposal)


def test_nothing_is_said_of_characters_that_the_table_already_lists(here):
    red = catch('character = "*"', 'character, color = "@", "red"')
    write(here, {"main.py": red, "pyproject.toml": '[tool.retro-gamer]\ncharacter_set = ["@"]'})
    assert "colour" not in str(propose(here))


def test_a_choice_among_games_is_a_guess_and_the_others_are_not_read(here):
    proposal = propose(write(here, {"main.py": CATCH, "nav.py": catch('"*"', '"O"')}))
    level, why = proposal.confidence["factory"]
    assert level == "a guess" and "nav.py" in why and proposal.table["character_set"] == ["*", "@"]


def test_a_game_that_no_seed_fixes_has_its_keys_read_from_its_code(here):
    unfixed = on_key('if key == " ": self.position = (2, 4)\n        if key == "q": game.end()')
    proposal = propose(write(here, unfixed.replace("random.randrange", "random.SystemRandom().randrange")))
    assert proposal.table["actions"] == [*ARROWS, " "] and proposal.confidence["actions"][0] == "a guess"


@pytest.mark.parametrize("slow", ["        player = game", "game = Game"], ids=["turns", "start"])
def test_a_slow_game_gets_an_answer_from_what_there_was_time_for(here, monkeypatch, slow):
    monkeypatch.setattr(survey, "SECONDS", 1.0)
    source = on_key('if key == "q": game.end()').replace("import random", "import random, threading")
    start = slow.removesuffix(slow.strip())
    proposal = propose(write(here, source.replace(slow, f"{start}threading.Event().wait(0.1)\n{slow}")))
    assert (proposal.table["actions"], proposal.table["reward"]) == (ARROWS, "score")
    assert proposal.confidence["actions"][0] == "a guess" and "The game is slow" in str(proposal)


@pytest.mark.parametrize("forever", ["while True: pass", "import threading; threading.Event().wait()"])
def test_a_turn_that_never_ends_is_reported_with_its_line_and_python_is_left_as_it_was(here, monkeypatch, forever):
    monkeypatch.setattr(tryout, "HANG_SECONDS", 0.5)
    before = (sys.stdout, open, sys.modules["__main__"])
    with pytest.raises(RetroGamerError, match=r"(?s)hangs on turn 20.*line 29 of main.py"):
        propose(write(here, catch(END, forever)))
    assert (sys.stdout, open, sys.modules["__main__"]) == before


def test_a_key_that_freezes_the_game_is_named_and_can_be_left_out(here, monkeypatch):
    monkeypatch.setattr(tryout, "HANG_SECONDS", 0.5)
    threads = threading.active_count()
    with pytest.raises(RetroGamerError, match=r"(?s)after the key 'p'.*list the others"):
        propose(write(here, on_key('while key == "p": pass')))
    write(here, {"pyproject.toml": f"[tool.retro-gamer]\nactions = {ARROWS}"})
    assert propose(here).table["reward"] == "score"
    assert threading.active_count() <= threads + 1  # tqdm has one


@pytest.mark.parametrize(("start", "fix"), [
    ("while True: pass", "loop that never ends"),
    ("Game([type('Wall', (), {'display': False})() for _ in range(10**6)], {})", "make the game smaller"),
])  # fmt: skip
def test_a_start_that_takes_too_long_is_reported_with_its_line(here, monkeypatch, start, fix):
    monkeypatch.setattr(program, "START_SECONDS", 0.2)
    with pytest.raises(RetroGamerError, match=rf"(?s)did not start.*line 2 of main.py.*{fix}"):
        propose(write(here, f"from retro.game import Game\n{start}{CATCH}"))


@pytest.mark.parametrize("is_watched", [True, False])
def test_progress_is_a_bar_in_a_notebook_and_lines_in_a_pipe(here, monkeypatch, capsys, is_watched):
    monkeypatch.setattr(progress, "browser_attached", lambda: is_watched)
    propose(write(here, CATCH))
    shown = capsys.readouterr().out
    assert "Trying keys" in shown and ("\r" in shown) == is_watched
