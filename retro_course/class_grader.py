"""Decide whose work needs grading, grade it in parallel, and save each result so that a kill loses nothing.

A result is saved in this order: the kept attempt, the notebook for Formgrader, result.json, and last the gradebook.
A student is up to date only when the last two agree with the first, so the next run finishes whatever was cut short.
"""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator

from tqdm import tqdm

from retro_course.grading.lesson import Lesson
from retro_course.grading.marking import Graded, Job, grade
from retro_course.hand_in.inbox import Submission
from retro_course.hand_in.people import People
from retro_course.hand_in.uploads import folder_uploads
from retro_course.marks import recording
from retro_course.marks.attempts import Attempt, Stamp
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import Result
from retro_course.options import Options
from retro_course.release.course import Course
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.parallel import run_all, workers_that_fit

WORKER_MEGABYTES = 500


class WrongLesson(RetroGamerError):
    """All the work in the inbox is another lesson's."""


class ClassGrader:
    def __init__(
        self, course: Course, lesson: Lesson, gradebook: LessonGradebook, people: People, options: Options
    ) -> None:
        self.course = course
        self.options = options
        self.lesson = lesson
        self.gradebook = gradebook
        self.people = people
        self.folders = Folders(course.directory(), lesson.name)
        self.default_timeout = course.cell_timeout()
        self.inbox = options.path.resolve() if options.path else None
        # joblib asks for jobs from its own threads, which must not touch the database.
        self.times = gradebook.times()
        self.digests = {student: review.digest for student, review in gradebook.reviews()}
        self.automatic_scores = gradebook.automatic_scores()
        self.removed = gradebook.removed()
        self.up_to_date: set[str] = set()
        self.recorded: set[str] = set()
        self.older: set[str] = set()
        self.passed_over: dict[str, str] = {}  # why, by student
        self.inbox_has_answers = False  # to this lesson

    def grade_inbox(self, submissions: list[Submission]) -> None:
        """Work with no answers to this lesson waits, on disk, until it is known that the inbox is not another's."""
        other_lessons: Counter[str] = Counter()
        waiting = 0
        with tempfile.TemporaryFile() as spool:
            for attempt, graded in self._grade(self._new_attempts(submissions), "Grading", len(submissions)):
                if graded.other_lesson:
                    other_lessons[graded.other_lesson] += 1
                if graded.result.has_answers:
                    self.inbox_has_answers = True
                if self.inbox_has_answers:
                    self._take(attempt, graded)
                else:
                    pickle.dump((attempt, graded), spool)
                    waiting += 1
            if other_lessons and not self.inbox_has_answers:
                raise self._wrong_lesson(other_lessons.most_common(1)[0][0])
            spool.seek(0)
            for _ in range(waiting):
                self._take(*pickle.load(spool))

    def regrade_kept(self) -> None:
        """Everyone else whose marks are out of date, from the copy of their newest attempt."""
        others = (self.folders.students() | self.times.keys()) - self.up_to_date - self.recorded - self.removed
        students = sorted(student for student in others if not self.people.replaced(student))
        for attempt, graded in self._grade(self._kept_attempts(students), "Regrading", len(students)):
            if graded.other_lesson:
                continue  # the write-up flags whoever is left out of date
            is_repaired_copy = not attempt.stamp.content and not attempt.refusal
            if is_repaired_copy:
                if recording.would_lose_work(self.gradebook, graded.result):
                    continue  # it may be the copy that lacks something
                graded.result.notes = attempt.notes
            self._save(attempt, graded, copy_to_submitted=True)

    def _new_attempts(self, submissions: list[Submission]) -> Iterator[tuple[Attempt, Result] | None]:
        for submission in submissions:
            student = submission.student
            self.removed.discard(student)
            attempt = Attempt.of(submission)
            kept = self._newest(student)
            if self.folders.is_our_copy(student, attempt.files) and student in self.times:
                self.inbox_has_answers = True
                yield None
                continue
            seen = [stamp for stamp in kept.stamps if stamp.content == attempt.stamp.content] if kept else []
            if any(stamp.has_answers for stamp in seen):
                self.inbox_has_answers = True
            if kept and attempt.is_older_than(kept):
                self.older.add(student)
                self.passed_over[student] = "An older attempt was passed over. The newest one counts."
                if seen or self.inbox_has_answers:  # otherwise only grading it can show whose lesson it is
                    yield None
                    continue
            elif kept:
                attempt.follow(kept)
            result = self._blank_result(attempt, self.options.timeout)
            if student not in self.older and self._is_saved(result):
                self.up_to_date.add(student)
                yield None
            else:
                yield attempt, result

    def _kept_attempts(self, students: list[str]) -> Iterator[tuple[Attempt, Result] | None]:
        for student in students:
            previous = Result.read(self.folders.autograded(student))
            if not self._wrote_marks(previous or Result(student)):
                self._keep_what_stock_graded(student)
            attempt = Attempt.kept(self.folders.attempt(student), with_files=True)
            if attempt is None:
                yield None
                continue
            timeout = self.options.timeout or (previous.timeout if previous else None)
            result = self._blank_result(attempt, timeout)
            yield None if self._is_saved(result) else (attempt, result)

    def _wrote_marks(self, result: Result) -> bool:
        return result.gave(self.automatic_scores.get(result.student, {}))

    def _keep_what_stock_graded(self, student: str) -> None:
        """`nbgrader autograde` reads submitted/, which may have work that this command has never seen."""
        submission = Submission(student, student, uploads=folder_uploads(self.folders.submitted(student)))
        submission.read_timestamp()
        attempt = Attempt.of(submission)
        if not submission.has_work() or self.folders.is_our_copy(student, attempt.files):
            return
        if kept := Attempt.kept(self.folders.attempt(student)):
            if not attempt.is_later_than(kept):
                return
            attempt.follow(kept)
        attempt.keep(self.folders.attempt(student))

    def _newest(self, student: str) -> Attempt | None:
        kept = Attempt.kept(self.folders.attempt(student))
        if kept is None and student in self.times:  # stock nbgrader graded it, or the copy is lost
            time = self.times[student]
            return Attempt(student, Stamp(time=time.isoformat() if time else None))
        return kept

    def _blank_result(self, attempt: Attempt, timeout: float | None) -> Result:
        result = attempt.blank_result(self.lesson.digest, timeout or self.default_timeout)
        result.timeout = timeout
        return result

    def _is_saved(self, result: Result) -> bool:
        student = result.student
        previous = Result.read(self.folders.autograded(student))
        if previous is None or previous.digest != result.digest or not Attempt.kept(self.folders.attempt(student)):
            return False
        if student in self.times:
            is_recorded = self.digests.get(student) == result.digest
            return is_recorded and (bool(previous.refusal) or self._wrote_marks(previous))
        return bool(previous.refusal)

    def _grade(
        self, work: Iterable[tuple[Attempt, Result] | None], title: str, total: int
    ) -> Iterator[tuple[Attempt, Graded]]:
        """`work` has None for a student who needs no grading. It is read only a little ahead of the workers."""
        if not total:
            return
        course = self.course
        hidden = [str(path) for path in (course.top, course.sources, self.folders.root, self.inbox) if path]
        running: dict[str, Attempt] = {}

        def jobs() -> Iterator[Job]:
            for each in work:
                if each is None:
                    bar.update()
                    continue
                attempt, result = each
                running[attempt.student] = attempt
                yield Job(self.lesson, result, attempt.files, result.timeout or self.default_timeout, hidden)

        workers = self.options.workers or workers_that_fit(WORKER_MEGABYTES)
        with tqdm(total=total, desc=title, unit=" students", disable=None, leave=False) as bar:
            for graded in run_all(grade, jobs(), workers, self.options.scheduler, threads=True):
                yield running.pop(graded.result.student), graded
                bar.update()

    def _take(self, attempt: Attempt, graded: Graded) -> None:
        student = attempt.student
        if graded.other_lesson:
            if self._newest(student):
                self.passed_over[student] = f"A file was passed over, because it is {graded.other_lesson}."
            else:
                self._write_result(graded.result)  # it is no attempt at this lesson, so it is not kept
        elif student not in self.older:
            attempt.stamp.has_answers = graded.result.has_answers
            attempt.keep(self.folders.attempt(student))
            is_from_submitted = self.inbox is not None and self.folders.submitted(student).is_relative_to(self.inbox)
            self._save(attempt, graded, copy_to_submitted=not is_from_submitted)

    def _save(self, attempt: Attempt, graded: Graded, copy_to_submitted: bool) -> None:
        result = graded.result
        if result.refusal:  # the marks of the attempt before stay, and so does their feedback
            previous = Result.read(self.folders.autograded(result.student))
            result.marks = previous.marks if previous else []
        self.folders.write_notebooks(result.student, graded.notebooks, graded.receipts, copy_to_submitted)
        self._write_result(result)
        recording.record(self.gradebook, attempt, result)
        self.recorded.add(result.student)

    def _write_result(self, result: Result) -> None:
        folder = self.folders.autograded(result.student)
        folder.mkdir(parents=True, exist_ok=True)
        result.write(folder)

    def _wrong_lesson(self, other: str) -> WrongLesson:
        return WrongLesson(
            f"This is work on {other}, not {self.lesson.name}.",
            f"Nothing in {self.options.path} answers {self.lesson.name}. No mark has been changed.",
            f"Grade it as {other}, or give the submissions of {self.lesson.name}.",
        )
