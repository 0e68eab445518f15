"""Bring a lesson's questions, their rubrics and the class's answers together."""

from retro_course.marks.by_hand.question_pile import QuestionPile
from retro_course.marks.by_hand.questions import Question, read_questions
from retro_course.marks.by_hand.teaching_page import TeachingPage
from retro_course.marks.by_hand.turns import lock
from retro_course.marks.gradebook import LessonGradebook
from retro_course.release.course import Course
from retro_gamer._support.errors import RetroGamerError


def question_piles(
    course: Course, gradebook: LessonGradebook, questions: list[Question], set_aside: set[str]
) -> list[QuestionPile]:
    page = TeachingPage(course.teaching_page(gradebook.lesson))
    return [
        QuestionPile(gradebook, question, page, set_aside) for question in questions if question.key in gradebook.points
    ]


def follow_rubrics(course: Course, gradebook: LessonGradebook) -> list[str]:
    """Re-mark whoever has an item that was changed in the teaching page. Returns remarks."""
    lock(gradebook)
    try:
        piles = question_piles(course, gradebook, read_questions(course.sources / gradebook.lesson), set())
        return [remark for pile in piles for remark in pile.follow_rubric()]
    except RetroGamerError as error:
        return [f"{error.heading} {error.explanation} {error.fix}"]
    finally:
        gradebook.commit()
