"""Small games with the traits of real students' games. Each is the same game of catch, written another way."""

import textwrap

CATCH = """
import random
from retro.game import Game

class Player:
    name, character, position = "player", "@", (2, 4)

    def handle_keystroke(self, key, game):
        x, y = self.position
        dx = {"KEY_LEFT": -1, "KEY_RIGHT": 1}.get(key.name, 0)
        if game.on_board((x + dx, y)):
            self.position = (x + dx, y)

class Star:
    character = "*"

    def __init__(self):
        self.position, self.falls = (random.randrange(5), 0), 0

    def play_turn(self, game):
        player = game.get_agent_by_name("player")
        x, y = self.position
        self.position = (x, y + 1)
        if y + 1 == 4:
            if player.position == self.position:
                game.state["score"] += 1
            self.position, self.falls = (random.randrange(5), 0), self.falls + 1
            if self.falls == 5:
                game.end()

game = Game([Player(), Star()], {"score": 0}, board_size=(5, 5))
game.play()
"""
READ_KEY = 'dx = {"KEY_LEFT": -1, "KEY_RIGHT": 1}.get(key.name, 0)'
SCORE, END, STATE = 'game.state["score"] += 1', "game.end()", '{"score": 0}'
CLASSES, START = CATCH[: CATCH.index("game = Game")], CATCH[CATCH.index("game = Game") :]


def catch(*edits):
    source = CATCH
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


def in_main(before="", after=""):
    body = textwrap.indent(f"{before}\n{START}\n{after}", "    ")
    return f"{CLASSES}\ndef main():\n{body}\n\nif __name__ == '__main__':\n    main()\n"


def write(folder, files):
    for name, source in ({"main.py": files} if isinstance(files, str) else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, encoding="utf-8")
    return folder


ARROWS = ["KEY_LEFT", "KEY_RIGHT"]
# A name -> the game's files, what its table must say, and words that `init` must use
GAMES = {
    "plays at import": (CATCH, {"actions": ARROWS, "reward": "score", "character_set": ["*", "@"]}, ""),
    "goes on afterwards": (in_main("import time, os; time.sleep(60); os.system('clear')", "input('Again? '); 1 / 0"), {}, ""),
    "swallows everything": (catch("game.play()", "try:\n    game.play()\nexcept:\n    print(undefined)"), {}, ""),
    "never calls main": (in_main().partition("if __name__")[0], {}, ""),
    "siblings": ({"game.py": "from player import *\nimport numbers, fractions, queue\nassert numbers.ROWS and queue.SIZE\n" + START,
                  "player.py": CLASSES, "numbers.py": "ROWS = 5", "queue.py": "SIZE = 1"}, {"factory": "game.py"}, ""),
    "package": ({"src/catch/__init__.py": "", "src/catch/parts.py": "from __future__ import annotations\nimport dataclasses\n"
                 "@dataclasses.dataclass\nclass Rules:\n    size: int\n" + CLASSES,
                 "src/catch/__main__.py": "from . import parts\nfrom catch.parts import *\n" + START}, {"factory": "src/catch/__main__.py"}, ""),
    "factory with arguments": (CLASSES + "def create_game(level):\n" + textwrap.indent(START, "    ") + "create_game(1)", {"factory": "main.py"}, ""),
    "keys by ==": (catch(READ_KEY, 'dx = (key == "l") - (key == "j")'), {"actions": ["j", "l"]}, ""),
    "keys by in": (catch(READ_KEY, 'dx = (key in "dD") - (key in "aA")'), {"actions": ["a", "d"]}, ""),
    "unexpected key crashes": (catch(READ_KEY, 'dx = {"a": -1, "d": 1}[key]'), {"actions": ["a", "d"]}, "crash the game"),
    "quit key": (catch(READ_KEY, f'{READ_KEY}\n        if key == "q": game.end()'), {"actions": ARROWS}, "end the game at once: 'q'"),
    "start key": (catch(READ_KEY, f'{READ_KEY} * game.state["on"]\n        game.state["on"] |= key.name == "KEY_ENTER"', STATE, '{"score": 0, "on": 0}'),
                  {"actions": [*ARROWS, "KEY_ENTER"]}, ""),
    "spaces, late, text": (catch(STATE, '{"message": "Go!", "high score": 9}', SCORE, 'game.state["My Score"] = game.state.get("My Score", 0) + 1'),
                           {"reward": "My Score"}, ""),
    "score in text": (catch(STATE, '{"score": "0 stars"}', SCORE, 'game.state["score"] = f"{int(game.state[\'score\'][0]) + 1} stars"'), {}, ""),
    "score on an agent": (catch(STATE, "{}", SCORE, "player.points += 1", "class Player:", "class Player:\n    points = 0"), {"reward": "player.points"}, ""),
    "score in a global": (catch(STATE, "{}", SCORE, "global score; score += 1", "class Player:", "score = 0\nclass Player:"), {"reward": "main.score"}, ""),
    "colour": (catch('character = "*"', 'character, color = "█", "red"', '"@", (2, 4)', '"█", (2, 4)'), {"character_set": ["█", "█:red"]}, "colour"),
    "colours": (catch('character = "*"', 'character, color = "@", "red"', "class Player:", 'class Player:\n    color = "blue"'), {"character_set": ["@", "@:red"]}, "colour"),
    "empty character": (catch('character = "*"', 'character, color = "", "on_red"'), {"character_set": [" :on_red", "@"]}, ""),
    "late character": (catch(SCORE, f'{SCORE}\n                if self.falls > 99: self.character = "é"'), {"character_set": ["*", "@", "é"]}, "never seen"),
    "every 25th turn": (catch("        x, y = self.position", "        if game.turn_number % 25: return\n        x, y = self.position"), {"turns_per_step": 25}, ""),
    "raises on death": (catch(END, 'raise Exception(f"Game over: {self.falls}")'), {"ends_on": ["Exception: Game over"]}, ""),
    "falls off the board": (catch(END, "self.position = (0, 5)"), {"ends_on": ["IllegalMove"]}, ""),
    "exits on death": (catch(END, 'print("Bye"); exit()'), {}, ""),
    "starts by a fatal edge": (catch('"@", (2, 4)', '"@", (0, 4)', "if game.on_board((x + dx, y)):", "if True:"), {"actions": ARROWS, "ends_on": ["IllegalMove"]}, ""),
    "crashes a turn later": (catch(READ_KEY, 'self.key = key; dx = (key == "d") - (key == "a")', "class Star:", '    def play_turn(self, game): "ad".index(getattr(self, "key", "a"))\nclass Star:'),
                             {"actions": ["a", "d"]}, "crash the game"),
    "own exception": (catch(END, "raise Splat", "class Star:", "class Splat(Exception): pass\nclass Star:"), {"ends_on": ["Splat"]}, ""),
    "timed by the clock": (catch("import random", "import random, time\nbegan = time.time()", "self.falls == 5", "self.falls == 5 or time.time() > began + 600"),
                           {"actions": ARROWS}, "reads the real clock"),
    "never ends": (catch(END, "pass"), {}, "never ended"),
    "prints and logs": ({"main.py": catch("import random", "import logging, pathlib, random\nlogging.basicConfig(filename='debug.log')\nrandom.seed()\n"
                         "assert pathlib.Path('best.txt').read_text() == '7'", "(5, 5))", "(5, 5), log_file='log.txt')",
                         SCORE, f"{SCORE}; print('Caught'); game.log('Caught'); logging.error('x'); open('best.txt', 'w').write('0')"),
                         "best.txt": "7", "log.txt": "mine"}, {}, ""),
}  # fmt: skip
