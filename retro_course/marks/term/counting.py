"""Which lessons count, and the formula that the settings make of them."""

from retro_course.marks.term.formula import PERCENT, Formula
from retro_course.marks.term.lessons import Grades
from retro_course.marks.term.settings import Settings
from retro_gamer._support.errors import RetroGamerError

NOT_SET = "no graded work"


def why_not_counted(lesson: str, grades: Grades | None, settings: Settings) -> str:
    """Empty if it counts. A lesson has `grades` if it has been handed in, or is released and in the settings' list."""
    if settings.weights.get(lesson) == 0:
        return "weight 0"
    if settings.lessons is None and not (grades and grades.graded):
        return NOT_SET
    if settings.lessons is not None and lesson not in settings.lessons:
        return "not among the settings' lessons"
    if grades is None:
        raise settings.error(
            f"It counts {lesson}, whose points are not known until it is released.",
            f"Run `retro-course release {lesson}`, or take it out of `lessons`.",
        )
    return "" if grades.points else "no points"


def make_formula(term: list[Grades], not_counted: dict[str, str], settings: Settings) -> Formula:
    if not term and set(not_counted.values()) <= {NOT_SET}:
        raise RetroGamerError(
            "Nothing has been graded yet.", "The totals add up graded lessons.", "Run `retro-course grade LESSON PATH`."
        )
    if not term:
        raise settings.error("It leaves out every lesson that has graded work.", "Let at least one count.")
    if settings.drop_lowest >= len(term):
        raise settings.error(
            f"drop_lowest = {settings.drop_lowest} would drop every lesson, since only {len(term)} can be counted.",
            f"Make it at most {len(term) - 1}, until more lessons are graded.",
        )
    points = {grades.lesson: grades.points for grades in term}
    if settings.is_weighted:
        weights = {lesson: settings.weights.get(lesson, 1.0) for lesson in points}
        return Formula(points, weights, PERCENT, settings.drop_lowest)
    out_of = PERCENT if settings.drop_lowest else sum(points.values())
    return Formula(points, points, out_of, settings.drop_lowest)
