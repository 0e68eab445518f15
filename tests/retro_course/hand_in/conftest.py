"""The steps of `grade` that decide whose work is whose, with no grading in between."""

import json

import pytest
from support.classroom import hand_in

from retro_course.hand_in.inbox import open_inbox
from retro_course.hand_in.people import People
from retro_course.hand_in.uploads import read_files

LESSONS = ["03_q_learning", "10_prediction"]


class Desk:
    def __init__(self, top):
        self.top = top
        self.submissions = []

    def put(self, files):
        """Given only names, each file holds its own."""
        contents = files if isinstance(files, dict) else {name: name for name in files}
        hand_in(self.top, {name: text.encode() if isinstance(text, str) else text for name, text in contents.items()})

    def grade(self, path=None, student=None, roster=None, lesson=LESSONS[0]):
        """The match of everyone who has been graded, by id. `roster` is a file's text."""
        people = People(self.top / "course")
        if roster:
            self.put({"roster.csv": roster})
        listed = people.roster(self.top / "roster.csv" if roster else None, lesson)
        if path:
            with open_inbox(self.top / path, lesson, LESSONS, course_id="rl", people=people, student=student) as found:
                self.submissions = found
                for submission in found:
                    work = [file.content.decode() for file in read_files(submission.uploads)]
                    self.store(submission.student, lesson, **submission.identity._asdict(), work=work)
        results = [json.loads(file.read_text()) for file in self.top.glob(f"course/autograded/*/{lesson}/result.json")]
        self.work = {result["student"]: result.get("work") for result in results}
        return {
            each["student"]: people.identify(
                listed, each["student"], each["name"], each["lms_id"], each.get("source", "")
            )
            for each in results
            if not people.replaced(each["student"])
        }

    def store(self, folder, lesson, **result):
        self.put({f"course/autograded/{folder}/{lesson}/result.json": json.dumps(result)})

    def owners(self, *arguments, **options):
        """Each id's owner by name, with a question mark where there is a doubt."""
        return {
            student: (match.person.name if match.person else "") + ("?" if match.doubt else "")
            for student, match in self.grade(*arguments, **options).items()
        }


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)
