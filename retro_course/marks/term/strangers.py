"""Rows for work that no roster knows. It goes by what its source, or --student, calls the person in every lesson."""

from collections import Counter, defaultdict

from retro_course.hand_in.names import plain, words
from retro_course.hand_in.submission import CANVAS, MOODLE
from retro_course.marks.term.lessons import Grades, Work
from retro_course.marks.term.students import NO_ONE, Student, doubt_about, same_command

MOST_ALIKE = 5  # the rows that one is compared with, for each of its names


class Strangers:
    def __init__(self, term: list[Grades]) -> None:
        self._by_key: dict[str, Student] = {}
        self._case_matters: set[str] = set()
        self._canvas_users: dict[str, str] = {}  # a user's id, by each NAME_ID that they have had
        for grades in term:
            spellings = defaultdict(set)
            for work in grades.work:
                spellings[work.label.casefold()].add(work.label)
                if work.lasting_name and work.identity.source == CANVAS:
                    self._canvas_users[work.identity.student] = work.identity.lms_id
            self._case_matters.update(key for key, labels in spellings.items() if len(labels) > 1)

    def students(self) -> list[Student]:
        return list(self._by_key.values())

    def student(self, work: Work) -> Student:
        student = self.called(work.label)
        if not work.lasting_name:
            student.id = work.standing.student
        if work.identity.source == MOODLE and not student.name:
            student.name = work.identity.name
        return student

    def called(self, label: str) -> Student:
        key = label if label.casefold() in self._case_matters else label.casefold()
        if label in self._canvas_users:
            key = f"{CANVAS}/{self._canvas_users[label]}"
        return self._by_key.setdefault(key, Student(label, label=label))

    def doubt_moodles_names(self, same: dict[str, str]) -> dict[str, str]:
        """Flag the rows that only a name holds together. Returns what would confirm each."""
        joined = {}
        for student in self.students():
            uses = Counter(work.label for work in student.all_work())
            names = (work.label for work in student.all_work() if work.is_moodles_name and work.label not in same)
            if name := next((name for name in names if uses[name] > 1), None):
                joined[name] = student.called
                student.doubt(
                    f"{name}: With no roster, Moodle's downloads have only the name in common. If it is two people's, "
                    f"give each lesson its worksheet. If it is one's, run: {same_command(name, student.called)}"
                )
        return joined

    def doubt_lookalikes(self, same: dict[str, str]) -> None:
        """Flag the rows that may each be half of one person."""
        seen: dict[str, list[Student]] = defaultdict(list)
        for student in self.students():
            if not student.work or same.get(student.called) == NO_ONE:
                continue
            keys = _likenesses(student)
            alike = dict.fromkeys(other for key in keys for other in seen[key][:MOST_ALIKE])
            others = [other for other in alike if _could_be_one(student, other)]
            if others:
                reason = f"It may be the same person as {' or '.join(other.called for other in others)}."
                doubt = doubt_about(student.called, reason, others[0].called if len(others) == 1 else "")
                for each in [student, *others]:
                    each.doubt(doubt)
            for key in keys:
                seen[key].append(student)


def _likenesses(student: Student) -> list[str]:
    """Its names and numbers, less their order, case, punctuation and leading zeros."""
    keys = set()
    for work in student.all_work():
        if work.standing.doubt:  # its lesson asks whose it is
            continue
        name = work.stated or work.identity.name
        parts = words(name.partition("@")[0])
        keys.add("".join(parts).lstrip("0"))
        keys.add("".join(parts[-1:] + parts[:-1]).lstrip("0"))
        if work.identity.source == CANVAS:
            keys.add(plain(work.identity.lms_id))
    return sorted(keys - {""})


def _could_be_one(student: Student, other: Student) -> bool:
    if student.work.keys() & other.work.keys():
        return False
    return not (_has_a_canvas_id(student) and _has_a_canvas_id(other))


def _has_a_canvas_id(student: Student) -> bool:
    return any(work.identity.source == CANVAS for work in student.all_work())
