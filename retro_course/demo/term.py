"""Teach the generated class for three weeks, with the commands that an instructor would type."""

from collections.abc import Callable

from retro_course.demo import hand_ins
from retro_course.demo.hand_ins import WEEK_1, WEEK_2, WEEK_3, login
from retro_course.demo.written import key_for
from retro_course.marks.by_hand.desk import Desk
from retro_course.release.course import Course
from retro_course.student.folder import CONFIG

LATE_POLICY = 'c.LateSubmissionPlugin.penalty_method = "zero"\n'
TOTALS = """drop_lowest = 1

[weights]
01_frozen_lake = 1
02_bellman = 1
03_q_learning = 2
"""


def teach(course: Course, run: Callable[[str], None], say: Callable[[str], None]) -> None:
    """`run` runs one of our commands, in the course folder. Teaching it again changes no mark and no setting."""
    _set_up(course)
    say("Week 1: a download from Canvas. A program then marks its written answers, with the rubric.")
    run(f"grade {WEEK_1} week-1.zip --roster canvas.csv")
    _mark(course, WEEK_1)
    run(f"return {WEEK_1}")

    say("Week 2: they work in pairs, and one pair's notebook comes by email. The program marks these too.")
    run(f"grade {WEEK_2} week-2 --roster pairs.csv")
    run(f"grade {WEEK_2} email/{WEEK_2}.ipynb --student {login(hand_ins.BY_EMAIL)}")
    _mark(course, WEEK_2)
    run(f"return {WEEK_2}")

    say("Week 3: messy files. Two students are a day late, and one of them has an extension.")
    run(f"due {WEEK_3} 2026-10-16 23:59 UTC")
    run(f"extend {WEEK_3} {login(hand_ins.LATE[0])} --days 2")
    run(f"grade {WEEK_3} submissions --roster canvas.csv")

    say("The term: week 3 counts double, and each student's lowest lesson is dropped.")
    run("totals")


def _set_up(course: Course) -> None:
    top = course.top
    hand_ins.write_canvas_export(top / "canvas.csv")
    hand_ins.write_pairs(top / "pairs.csv")
    hand_ins.write_canvas_download(course, top / "week-1.zip")
    hand_ins.write_pairs_work(course, top / "week-2", top / "email")
    hand_ins.write_messy_work(course, top / "submissions")
    if not (top / "course/totals.toml").exists():
        (top / "course/totals.toml").write_text(TOTALS, encoding="utf-8")
    config = (top / CONFIG).read_text(encoding="utf-8")
    if LATE_POLICY.strip() not in config.splitlines():
        (top / CONFIG).write_text(config + LATE_POLICY, encoding="utf-8")


def _mark(course: Course, lesson: str) -> None:
    """Press the keys that a marker would, for each answer that is unmarked."""
    desk = Desk(course, lesson)
    request = {"marker": "demo", "action": "open"}
    screen = desk.handle(request)
    passed = set()
    while screen.get("kind") == "answer" and screen["score"] is None and screen["at"] not in passed:
        passed.add(screen["at"])
        request |= {"pile": screen["pile"], "at": screen["at"], "seen": screen["seen"]}
        if key := key_for(screen["pile"].partition("/")[2], screen["exhibits"]["answer"]["text"]):
            desk.handle(request | {"action": "press", "key": key})
        screen = desk.handle(request | {"action": "next"})
    desk.close()
