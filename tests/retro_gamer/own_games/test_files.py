"""A game's files work for it as they would in a terminal, and the real ones never change."""

import os
import shelve
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from itertools import count, takewhile

import pytest
from support.student_games import ARROWS, CLASSES, START, write

from retro_gamer import GameCrashed, GameEnvironment
from retro_gamer.environments.loading import surroundings

IMPORTS = "import atexit, csv, dbm, glob, json, logging, os, pickle, shelve, shutil, sqlite3, tempfile\nfrom os import remove\nfrom pathlib import Path\n"
FILES = {"log.txt": "old\n", "best.json": '{"best": 7}', "saves/one.txt": "1"}
USES = {
    "append": "with open('log.txt', 'a') as f: f.write('new')\nassert open('log.txt').read() == 'old\\nnew'",
    "a+": "with open('log.txt', 'a+') as f: f.seek(0); assert f.read() == 'old\\n'; f.write('x')",
    "r+": "with open('log.txt', 'r+') as f: f.write('n'); f.flush(); os.fsync(f.fileno())\nassert Path('log.txt').read_text() == 'nld\\n'",
    "x": "open('new.txt', 'x').close()\nassert fails(open, 'new.txt', 'x') and fails(open, 'log.txt', 'x')",
    "json": "assert json.load(open('best.json'))['best'] == 7\njson.dump({'best': 8}, open(file='best.json', mode='w'))\nassert json.load(open('best.json'))['best'] == 8",
    "exists": "assert not os.path.exists('new.txt') and os.path.isfile('log.txt')\nopen('new.txt', 'w').write('abc')\nassert os.path.getsize('new.txt') == 3",
    "remove": "remove('log.txt'); os.unlink(path='best.json')\nassert not Path('log.txt').exists() and fails(open, 'best.json') and fails(remove, 'log.txt')",
    "rename": "os.rename('log.txt', 'a'); os.replace('a', 'best.json')\nassert open('best.json').read() == 'old\\n' and not os.path.exists('log.txt')",
    "pathlib": "p = Path(__file__).parent / 'log.txt'\np.write_text(p.read_text() * 2); p.touch(); p.rename('b')\nassert len(Path('b').resolve().read_text()) == 8\nPath('b').unlink()",
    "folders": "assert fails(open, 'a/b/c', 'w')\nos.makedirs('a/b'); os.makedirs('saves', exist_ok=True); open('a/b/c', 'w').close()\nassert os.listdir('a/b') == ['c']",
    "listing": "Path('saves/two.txt').touch(); remove('saves/one.txt')\nassert glob.glob('saves/*') == [os.path.join('saves', 'two.txt')]\nassert [p.name for p in Path().rglob('t*.txt')] == ['two.txt']",
    "shutil": "shutil.copy2('log.txt', 'saves'); shutil.copytree('saves', 'b'); shutil.rmtree('saves'); shutil.move('b', 'c')\nassert sorted(os.listdir('c')) == ['log.txt', 'one.txt'] and not os.path.isdir('saves')",
    "chdir": "os.chdir('saves'); open('one.txt', 'a').write('2')\nassert open('../saves/one.txt').read() == '12'",
    "elsewhere": "p = Path(__file__).parents[1] / 'mine.txt'\nassert p.read_text() == 'mine'\np.write_text('lost'); p.unlink()",
    "tempfile": "with tempfile.NamedTemporaryFile('w', dir='.', delete=False) as f: f.write('t')\nos.replace(f.name, 'log.txt')\nassert open('log.txt').read() == 't'\ntempfile.NamedTemporaryFile().close()",
    "shelve": "with shelve.open('shelf') as s: s['best'] += 1\nwith shelve.open('shelf') as s: assert s['best'] == 8",
    "dbm": "with dbm.open('new', 'c') as d: assert 'a' not in d; d['a'] = 'b'\nwith dbm.open('new') as d: assert d['a'] == b'b'",
    "sqlite": "db = sqlite3.connect('scores.db'); db.execute('insert into s values (8)'); db.commit(); db.close()\ndb = sqlite3.connect('scores.db'); assert len(db.execute('select * from s').fetchall()) == 2; db.close()",
    "a log": "log = logging.getLogger('my game'); log.addHandler(logging.FileHandler('log.txt')); log.error('x')\nassert len(log.handlers) < 2",
    "nowhere": "open(os.devnull, 'w').write('x')",
}  # fmt: skip
FAILS = "def fails(function, *arguments):\n    try: function(*arguments)\n    except OSError: return True\n"


def game_that(use, when="in a turn"):
    source = f"{IMPORTS}{FAILS}{CLASSES}def use():\n{textwrap.indent(use, '    ')}\n"
    if when == "at the start":
        return f"{source}use()\n{START}"
    user = "class User:\n    display = False\n    def play_turn(self, game): use()\n"
    return source + user + START.replace("Star()", "Star(), User()")


def load(folder):
    return GameEnvironment.load(folder, actions=ARROWS, reward="score", character_set="@*")


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("when", ["at the start", "in a turn"])
@pytest.mark.parametrize("use", USES)
def test_each_game_finds_the_real_files_and_changes_only_its_own(here, use, when):
    folder = write(here / "game", FILES | {"main.py": game_that(USES[use], when), "../mine.txt": "mine"})
    with shelve.open(str(folder / "shelf")) as shelf:
        shelf["best"] = 7
    with closing(sqlite3.connect(folder / "scores.db")) as database:
        database.executescript("pragma synchronous = off; create table s (n); insert into s values (7)")
    before = everything_in(here)
    env = load(folder)
    other = env.copy()
    env.reset()
    other.reset()
    env.step(None)
    other.step(None)
    assert everything_in(here) == before and os.getcwd() == str(here)


def test_a_missing_file_is_reported_by_the_games_own_name_for_it(here):
    env = load(write(here, FILES | {"main.py": game_that("remove('log.txt'); open('log.txt')")}))
    env.reset()
    with pytest.raises(GameCrashed, match="No such file or directory: 'log.txt'"):
        env.step(None)


def test_a_file_that_is_opened_on_import_is_not_shared_by_a_factorys_games(here):
    factory = "log = open('log.txt', 'a', 1)\ndef create_game():\n    log.write('x\\n')\n    return Game([Player()], {'score': len(open('log.txt').read())})"
    env = load(write(here, FILES | {"main.py": CLASSES + factory}))
    assert [env.create_game().state["score"] for _ in range(3)] == [6, 6, 6]


@pytest.mark.parametrize(
    "use",
    [
        "global log, shelf\nlog = open('log.txt', 'a'); shelf = shelve.open('shelf'); shelf['a'] = 1\natexit.register(lambda: open('log.txt', 'w'))",
        "global logs\nlogs = [open(f'{n}.txt', 'w') for n in range(10)]",
        "global level\nlevel = open('log.txt')",
    ],
    ids=["a shelf", "many files", "only read"],
)
def test_files_left_open_do_not_run_out_and_nothing_is_saved_on_exit(here, use):
    write(here / "game", FILES | {"main.py": game_that(use, "at the start")})
    (here / "temp").mkdir()
    before = everything_in(here)
    code = """import gc, resource, retro_gamer
resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)); gc.disable()
env = retro_gamer.GameEnvironment.load(".", actions=["a"], reward="score", character_set="@*")
for _ in range(300): env.reset()"""
    variables = os.environ | {"TMPDIR": str(here / "temp")}
    done = subprocess.run([sys.executable, "-c", code], cwd=here / "game", env=variables, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and everything_in(here) == before


@pytest.mark.parametrize("module", ["__main__", "scores"])
def test_a_game_pickles_its_own_classes_and_reads_what_it_saved_in_real_play(here, module):
    use = """assert type(pickle.load(open('best', 'rb'))) is Best
pickle.dump(Best(), open('best', 'wb'))
with shelve.open('shelf') as shelf: shelf['best'] = Best(); assert type(shelf['best']) is Best"""
    best = "class Best: pass\n"
    first_line = best if module == "__main__" else "from scores import Best\n"
    write(here, {"main.py": first_line + game_that(use), "scores.py": best, "best": f"c{module}\nBest\n)R."})
    main = sys.modules["__main__"]
    envs = [load(here), load(here)]
    for env in envs:
        env.reset()
    assert not any(env.step(None)[2] for env in envs)
    assert sys.modules["__main__"] is main and "scores" not in sys.modules


def test_an_interrupt_at_any_line_leaves_the_real_disk_and_screen_in_place(here):
    env = load(write(here, CLASSES + START))
    before = (sys.stdout, os.remove, sys.modules["__main__"])

    def is_interrupted(at_line):
        lines = count()

        def trace(frame, event, argument):
            if frame.f_code.co_filename == surroundings.__file__ and next(lines) == at_line:
                raise KeyboardInterrupt
            return trace

        env.reset()
        sys.settrace(trace)
        try:
            env.step(None)
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(None)
        return False

    for line in takewhile(is_interrupted, count(step=3)):
        assert (sys.stdout, os.remove, sys.modules["__main__"]) == before and not surroundings.current(), line
    assert line > 50
