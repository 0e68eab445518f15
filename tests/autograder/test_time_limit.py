"""Only an answer's own processor time counts, with the timer's signal and without it."""

import signal
import sys
import threading
import time

import pytest
from support.answers import CHOOSE_ACTION, UPDATE_Q, burn, define

from autograder import diagnose
from autograder.checks.q_learning import UpdateQ
from autograder.exercise import Exercise
from retro_gamer._support import time_limit

pytestmark = pytest.mark.slow


@pytest.fixture(params=["signal", "trace"], autouse=True)
def short_limit(request, monkeypatch):
    monkeypatch.setattr(Exercise, "seconds", 0.3)
    monkeypatch.delattr(threading.Thread, "start")
    if request.param == "trace":
        monkeypatch.delattr(signal, "setitimer")
    elif threading.current_thread() is not threading.main_thread():
        pytest.fail("only the main thread gets signals")


def update_q_after(line):
    return define(UPDATE_Q, "    old =", f"    {line}\n    old =", burn=burn, time=time)


@pytest.mark.parametrize("loop", [
    "while True: pass",
    "while True:\n        try:\n            while True: pass\n        except: pass",
    "while True:\n        try: burn(9)\n        except BaseException: continue",
    "try: burn(9)\n    except: pass",
])  # fmt: skip
def test_an_endless_loop_is_stopped(loop):
    tracer, handler = sys.gettrace(), signal.getsignal(signal.SIGALRM)
    report = diagnose("update_q", update_q_after(loop))
    assert report.mistake == "endless-loop" and "never finished" in str(report) and "call" in report.evidence
    assert (sys.gettrace(), signal.getsignal(signal.SIGALRM)) == (tracer, handler)


@pytest.mark.parametrize("line", ["time.sleep(0.5 * (alpha == 0))", "print('x' * 10**7)", "burn(0.04)"])
def test_a_right_answer_may_sleep_print_and_be_slow(line):
    assert diagnose("update_q", update_q_after(line)).passed


def test_slow_is_told_apart_from_endless(monkeypatch):
    monkeypatch.setattr(time_limit, "TOTAL_SECONDS", 0.7)
    assert diagnose("update_q", update_q_after("burn(0.1)")).mistake == "too-slow"
    many_draws = define(CHOOSE_ACTION, "    if random", "    burn(0.002)\n    if random", burn=burn)
    assert diagnose("choose_action", many_draws).mistake == "too-slow"


def test_waiting_has_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr(time_limit, "WAIT_SECONDS", 0.2)
    assert diagnose("update_q", update_q_after("while True: time.sleep(0.002)")).mistake == "keeps-waiting"


def test_the_search_for_a_mistake_is_not_the_students_time(monkeypatch):
    search = UpdateQ.match_rules
    monkeypatch.setattr(UpdateQ, "match_rules", lambda *arguments: burn(0.5) or search(*arguments))
    assert diagnose("update_q", define(UPDATE_Q, "gamma * ", "")).mistake == "no-discount"
