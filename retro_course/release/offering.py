"""Offer lessons in nbgrader's exchange, and withdraw them. On Windows, where it refuses to run, there is none."""

import sys
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeError, ExchangeFactory

from retro_course.release.course import QUIET, Course
from retro_gamer._support.errors import RetroGamerError


def has_exchange() -> bool:
    return sys.platform != "win32"


def is_offered(course: Course, lesson: str) -> bool:
    return Path(course.exchange(), course.directory().course_id, "outbound", lesson).is_dir()


def offer(course: Course, lesson: str) -> None:
    if has_exchange():
        _run(ExchangeFactory(config=course.config).ReleaseAssignment, course, lesson, force=True)


def withdraw(course: Course, lesson: str) -> None:
    """What has been handed in stays."""
    if is_offered(course, lesson):
        _run(ExchangeFactory(config=course.config).List, course, lesson, remove=True)


def _run(step: Any, course: Course, lesson: str, **settings: bool) -> None:
    directory = course.directory(assignment_id=lesson)
    authenticator = Authenticator(config=course.config, log=QUIET)
    try:
        step(coursedir=directory, authenticator=authenticator, config=course.config, log=QUIET, **settings).start()
    except ExchangeError as error:
        raise RetroGamerError(
            f"The exchange could not be changed for {lesson}.",
            str(error),
            "Check c.Exchange.root in nbgrader_config.py.",
        ) from error
