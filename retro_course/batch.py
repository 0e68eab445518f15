"""Grade a class: find the submissions, run them in parallel, write the gradebook, then the pages."""

import compileall
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import filelock
from tqdm import tqdm

from retro_course.grading import sandbox
from retro_course.grading.lesson import Lesson, load_lesson
from retro_course.grading.marking import Graded, Job, grade
from retro_course.hand_in.inbox import Submission, open_inbox
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.roster import Roster
from retro_course.hand_in.uploads import read_files
from retro_course.marks import lms_files, pages, tables
from retro_course.marks.gradebook import Ledger
from retro_course.marks.results import Result
from retro_course.marks.standing import Standing, settle, standing_of
from retro_course.release.course import Course
from retro_gamer.errors import RetroGamerError
from retro_gamer.files import write_atomically
from retro_gamer.parallel import run_all, workers_that_fit

OURS = ".copied-by-retro-course"  # marks a folder in submitted/ that holds no original
DEMO = ".demo"  # marks a course folder whose class is generated


@dataclass
class Summary:
    standings: list[Standing]
    graded_now: int
    no_sandbox: str
    remarks: list[str]
    files: dict[str, Path]


class Batch:
    def __init__(self, course: Course, lesson: str, path: Path, seconds: float | None = None) -> None:
        self.course, self.name, self.path, self.directory = course, lesson, path.resolve(), course.directory()
        self.seconds = seconds or course.config.Execute.get("timeout") or 30
        self.reports = Path(self.directory.root, "reports")

    def folder(self, step: str, student: str) -> Path:
        """Where nbgrader keeps a student's "submitted", "autograded" or "feedback" files."""
        return Path(self.directory.format_path(getattr(self.directory, f"{step}_directory"), student, self.name))

    def run(
        self,
        csv: Path | None = None,
        roster: Path | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Summary:
        csv = csv or self.reports / f"{self.name}.csv"
        tables.refuse_to_replace(csv)
        people = Roster(roster) if roster else None
        try:
            lock = filelock.FileLock(Path(self.directory.root, ".grading.lock")).acquire(blocking=False)
        except filelock.Timeout:
            raise RetroGamerError(
                "This course is already being graded.",
                "The gradebook has one writer at a time.",
                "Wait for the other command to end.",
            ) from None
        with lock, open_inbox(self.path, self.name, self.course.lessons()) as submissions:
            lesson = load_lesson(self.course, self.name)
            for package in sandbox.PACKAGES:  # the sandbox cannot write bytecode, and would compile for every student
                compileall.compile_dir(package, quiet=2)
            with self.course.gradebook() as gradebook:
                ledger, count = Ledger(gradebook, self.name), 0
                with tqdm(total=len(submissions), desc="Grading", unit=" students", disable=None, leave=False) as bar:
                    jobs = self.jobs(submissions, lesson, ledger.students(), bar)
                    for graded in run_all(grade, jobs, workers or workers_that_fit(500), scheduler, threads=True):
                        self.record(graded, ledger)
                        count += 1
                        bar.update()
                return self.write_up(lesson, ledger, people, csv, count)

    def jobs(self, submissions: list[Submission], lesson: Lesson, in_gradebook: set[str], bar: tqdm) -> Iterator[Job]:
        """One for each submission that has changed, read only when a worker is nearly ready for it."""
        hidden = [str(path) for path in (self.course.top, self.course.sources, self.directory.root, self.path)]
        for each in submissions:
            time = each.time.isoformat() if each.time else None
            result = Result(
                each.student, each.name, each.lms_id, time, "", lesson.digest, notes=each.notes, flags=each.flags
            )
            try:
                files = read_files(each.uploads)
            except Refused as refusal:
                files, result.refusal = [], str(refusal)
            digest = hashlib.sha256(repr([result, self.seconds]).encode())
            for file in files:
                digest.update(repr((file.path, hashlib.sha256(file.content).digest())).encode())
            result.digest, previous = digest.hexdigest(), Result.read(self.folder("autograded", each.student))
            superseded = previous and previous.time and time and previous.time > time
            if (
                previous
                and (previous.digest == result.digest or superseded)
                and (previous.refusal or each.student in in_gradebook)
            ):
                bar.update()
            else:
                yield Job(lesson, result, files, self.seconds, hidden)

    def record(self, graded: Graded, ledger: Ledger) -> None:
        """result.json is written last: it is what says that this student is done."""
        result = graded.result
        autograded, submitted = self.folder("autograded", result.student), self.folder("submitted", result.student)
        files = {f"{name}.ipynb": text.encode() for name, text in graded.notebooks.items()} | graded.receipts
        folders = {autograded: files, self.folder("feedback", result.student): graded.receipts}
        # Formgrader lists whoever is in submitted/, and stock autograde reads it. An original there stays as it is.
        if (
            graded.notebooks
            and ((submitted / OURS).exists() or not submitted.exists())
            and self.path not in submitted.parents
        ):
            folders[submitted] = {OURS: b""} | files
        for folder, contents in folders.items():
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in contents.items():
                (folder / name).write_bytes(content)
        ledger.record(result, Result.read(autograded))
        result.write(autograded)

    def write_up(self, lesson: Lesson, ledger: Ledger, roster: Roster | None, csv: Path, count: int) -> Summary:
        """The whole class as the gradebook has it now, including anyone graded before."""
        entries, standings = ledger.entries(self.course.config), []
        report = pages.ClassReport(self.reports / f"{self.name}.html")
        top = Path(self.directory.root, self.directory.autograded_directory)
        for student in sorted({folder.name for folder in top.iterdir()} | entries.keys()):
            result = Result.read(self.folder("autograded", student))
            if result is None and student not in entries:
                continue
            standing = standing_of(result or Result(student), entries.get(student), lesson.digest, roster)
            standings.append(standing)
            if person := standing.person:
                first, last, email = (
                    re.sub(r'[<>"&`\\]', "", text) for text in (person.first, person.last, person.email)
                )
                ledger.name_student(student, first_name=first, last_name=last, email=email)
            if result:
                page = self.folder("feedback", student) / f"{lesson.notebooks[0].name}.html"
                page.parent.mkdir(parents=True, exist_ok=True)
                html = pages.feedback_page(self.name, standing, result, entries.get(student), ledger.max_score)
                page.write_text(html, encoding="utf-8")
                report.add(standing, result, page)
        ledger.db.commit()
        standings = settle(standings, roster)
        self.reports.mkdir(exist_ok=True)
        write_atomically(
            report.path, report.page(self.name, standings, ledger.max_score, (self.course.top / DEMO).exists()).encode()
        )
        tables.write_grades(csv, standings, ledger.max_score)
        files = {
            "Report": report.path,
            "Grades": csv,
            "Feedback": Path(self.directory.root, self.directory.feedback_directory),
        }
        if roster and (to_import := lms_files.write_import(csv, roster, standings, self.name, ledger.max_score)):
            files["To import"] = to_import
        return Summary(standings, count, report.no_sandbox, lesson.remarks, files)
