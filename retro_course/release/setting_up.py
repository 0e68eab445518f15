"""`init` and `upgrade`: the two ways in which this package's lessons get into a course folder."""

from pathlib import Path

from retro_course.release import offering
from retro_course.release.course import EDITION, Course, unpack
from retro_course.release.generate import NotReleasable
from retro_course.release.release import release
from retro_course.release.shipped import SOURCES, take_shipped
from retro_course.student.folder import CONFIG
from retro_gamer._support.errors import RetroGamerError


def init(top: Path) -> list[str]:
    """Returns remarks. Run again, it only releases the lessons that the gradebook has never had."""
    remarks = []
    if (top / CONFIG).exists():
        remarks.append(
            "This is a course folder already, so it keeps its lessons. `retro-course upgrade` takes newer ones."
        )
    course = unpack(top)
    with course.gradebook() as gradebook:
        known = {assignment.name for assignment in gradebook.assignments}
    for lesson in course.lessons():
        if lesson in known:
            continue
        try:
            remarks += release(course, lesson, offer=not course.shared_exchange())
        except NotReleasable:
            remarks.append(f"{lesson} was not released. `retro-course release {lesson}` says why.")
    return remarks


def upgrade(course: Course, names: list[str]) -> list[str]:
    """Returns remarks. Students get nothing from it until a lesson is published or released."""
    if course.top == EDITION.resolve():
        raise RetroGamerError(
            "This folder is the package itself.",
            "It is a clone, so its lessons are always those of the package.",
            "Run `git pull` to take newer ones.",
        )
    lessons = [Course(EDITION).lesson(name) for name in names]
    remarks = course.back_up()
    outcome = take_shipped(EDITION, course.top, lessons)
    for lesson in _lessons(outcome.added):
        remarks += [f"Added {lesson}.", *release(course, lesson, offer=False)]
    for lesson in _lessons(outcome.replaced):
        remarks += [f"Replaced {lesson}.", *release(course, lesson, offer=False)]
        if offering.is_offered(course, lesson) and not course.shared_exchange():
            offering.offer(course, lesson)
    for item in outcome.kept:
        remarks.append(f"Kept {item}, which is your own or which you have changed. Ours is {EDITION / item}.")
    if outcome.kept:
        remarks.append("To have ours, move yours out of the course, and run `retro-course upgrade LESSON`.")
    if outcome.backups:
        remarks.append(f"What was replaced is in {outcome.backups}. Publish a lesson to give students its new version.")
    if not (outcome.added or outcome.replaced or outcome.kept):
        remarks.append("There is nothing newer.")
    return remarks


def _lessons(items: list[str]) -> list[str]:
    return [Path(item).name for item in items if item.startswith(f"{SOURCES}/")]
