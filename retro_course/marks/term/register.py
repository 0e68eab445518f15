"""Put each lesson's work in the right student's row, whatever route and roster it came by.

A lesson's own grades have the first word. Whom they name is then looked for on the term's roster, and else on the
other lessons' rosters. Work that no roster knows goes by the name that its source gives it in every lesson.
"""

import shlex
from collections import Counter
from dataclasses import replace

from retro_course.hand_in import linking, matching
from retro_course.hand_in.matching import Certainty, Finding
from retro_course.hand_in.people import Owner
from retro_course.hand_in.roster import Kind, Person, Roster
from retro_course.hand_in.submission import CANVAS, FOLDER, MOODLE
from retro_course.marks.term.lessons import Grades, Work, set_namesakes_apart
from retro_course.marks.term.strangers import Strangers
from retro_course.marks.term.students import NO_ONE, Place, Student, doubt_about

Candidate = tuple[Finding, Roster]


class Register:
    """`same` is what --same has said: for each label, an id."""

    def __init__(self, roster: Roster | None, term: list[Grades], same: dict[str, str]) -> None:
        self.roster = roster
        self.same = same
        rosters = [roster, *(grades.roster for grades in term)]
        self.rosters = list(dict.fromkeys(filter(None, rosters)))
        self.labels: set[str] = set()  # all that --same can be given
        self.by_name: dict[str, str] = {}  # what `--same all by-name` would confirm
        self.unowned: set[str] = set()  # the lessons with a submission that could be anyone's
        self._places: dict[Person, Place] = {}
        set_namesakes_apart(term)
        self._strangers = Strangers(term)
        self._listed = [self._of_person(person, each).student for each in self._classes() for person in each.people]
        for grades in term:
            self._add_lesson(grades)
        self.labels.update(student.called for student in self._strangers.students() if student.work)
        if roster is None:
            self.by_name |= self._strangers.doubt_moodles_names(same)
            self._strangers.doubt_lookalikes(same)

    def students(self) -> list[Student]:
        """In the roster's order, and then the others."""
        others = [place.student for place in self._places.values()] + self._strangers.students()
        with_work = sorted((student for student in others if student.work), key=lambda student: student.id)
        return list(dict.fromkeys(self._listed + with_work))

    def _classes(self) -> list[Roster]:
        """The rosters whose people have a row even with no work."""
        return [self.roster] if self.roster else self.rosters

    def _add_lesson(self, grades: Grades) -> None:
        places = {work: self._of_work(work) for work in grades.work}
        claims = Counter(place.student for place in places.values())
        for work, place in places.items():
            if place.is_by_name and claims[place.student] > 1:  # a name is no reason to doubt the other submission
                apart = self._strangers.student(work)
                place = replace(place, student=apart, suggestion=place.student, is_by_name=False)
                self.by_name.pop(place.label, None)
            self._add(work, place)
        for student in claims:
            _doubt_twins(student, grades.lesson)
        for standing in grades.absent:
            if standing.flags and standing.person:
                self._of_owner(standing.person, grades).flagged_absences.add(grades.lesson)
        for owner in grades.extended:
            self._of_owner(owner, grades).extensions.add(grades.lesson)

    def _of_owner(self, owner: Owner, grades: Grades) -> Student:
        if isinstance(owner, Person) and grades.roster:
            return self._of_person(owner, grades.roster).student
        return self._called(self.same.get(str(owner), str(owner)), self.rosters).student

    def _add(self, work: Work, place: Place) -> None:
        student = place.student
        student.work.setdefault(work.lesson, []).append(work)
        doubts = [place.doubt] if place.doubt else []
        if work.standing.doubt and work not in student.settled:
            doubts.append(f"{work.standing.student}, in {work.lesson}: {work.standing.doubt}")
        for doubt in doubts:
            student.doubt(doubt, holds_back=matching.MOODLE_NAME_ONLY not in doubt)  # as in a lesson's own import
            if place.suggestion:
                place.suggestion.doubt(doubt)
        if doubts and student.person is None and not place.suggestion:
            self.unowned.add(work.lesson)

    def _of_work(self, work: Work) -> Place:
        if work.listed and work.roster:
            return self._of_listed_work(work, self._of_person(work.listed, work.roster))
        label = work.label
        self.labels.add(label)
        if self.same.get(label, NO_ONE) != NO_ONE:
            return self._settle(work, self._called(self.same[label], self.rosters))
        others = [roster for roster in self.rosters if roster is not work.roster]
        candidates = [(_find(work, roster), roster) for roster in others]
        if sure := self._surely(candidates):
            return self._settle(work, sure)
        apart = self._strangers.student(work)
        if label in self.same:
            return self._settle(work, Place(apart))
        if work.standing.doubt:  # the lesson asks whose it is
            return Place(apart, suggestion=self._suggested_by_the_lesson(work))
        if work.roster and not any(finding.person for finding, _ in candidates):  # accepted, though not on the roster
            return Place(apart)
        return self._doubtfully(label, candidates, apart)

    def _of_listed_work(self, work: Work, place: Place) -> Place:
        """The term's roster may be sure where the lesson's is not, such as by Canvas's id."""
        is_in_doubt = place.doubt or not work.finding.is_sure
        if not is_in_doubt or self.roster is None or self.roster is work.roster or work.standing.shared_from:
            return place
        direct = self._surely([(_find(work, self.roster), self.roster)])
        if direct is None:
            return place
        if direct.student is place.student:
            return self._settle(work, direct)
        if work.finding.is_sure or work.identity.source != CANVAS:
            return place
        doubt = (
            f"{work.standing.student}: The grades of {work.lesson} take it for {work.listed}'s, by name, but Canvas's id "
            f"is {direct.student.id}'s. With the totals' roster as FILE, run: retro-course grade {work.lesson} --roster FILE"
        )
        return Place(direct.student, doubt, suggestion=place.student)

    def _settle(self, work: Work, place: Place) -> Place:
        if work.standing.doubt and not work.finding.is_sure:  # else the doubt is which of two submissions counts
            place.student.settled.add(work)
        return place

    def _suggested_by_the_lesson(self, work: Work) -> Student | None:
        if work.finding.person and work.finding.person.row and work.roster:
            return self._of_person(work.finding.person, work.roster).student
        return None

    def _of_person(self, person: Person, roster: Roster) -> Place:
        if person not in self._places:
            self._places[person] = self._link(person, roster)
        return self._places[person]

    def _link(self, person: Person, roster: Roster) -> Place:
        """Only to a roster before theirs, so that no chain of links goes round."""
        if roster is self.roster:
            return Place(Student(roster.id_of(person), person.name, person))
        label = linking.label(person, roster)
        self.labels.add(label)
        earlier = self.rosters[: self.rosters.index(roster)]
        if self.same.get(label, NO_ONE) != NO_ONE:
            return self._called(self.same[label], earlier)
        candidates = [(linking.link(person, roster, other), other) for other in earlier]
        apart = Student(roster.id_of(person), person.name)
        if sure := self._surely(candidates):
            return sure
        return Place(apart) if label in self.same else self._doubtfully(label, candidates, apart)

    def _called(self, text: str, rosters: list[Roster]) -> Place:
        for roster in rosters:
            people = matching.with_stated_id(roster, text)
            if len(people) == 1:
                return self._of_person(people[0], roster)
        return Place(self._strangers.called(text))

    def _surely(self, candidates: list[Candidate]) -> Place | None:
        for finding, roster in candidates:
            if finding.is_sure and finding.person:
                return self._of_person(finding.person, roster)
        return None

    def _doubtfully(self, label: str, candidates: list[Candidate], apart: Student) -> Place:
        for finding, roster in candidates:
            if finding.person:
                student = self._of_person(finding.person, roster).student
                doubt = doubt_about(label, finding.reason, student.called)
                if finding.certainty is not Certainty.UNKNOWN:
                    self.by_name[label] = student.called
                if finding.certainty is Certainty.LIKELY:
                    return Place(student, doubt, label, is_by_name=True)
                return Place(apart, doubt, label, suggestion=student)
        reasons = [finding.reason for finding, _ in candidates]
        if self.roster is None:  # then being on none is no surprise
            reasons = [reason for reason in reasons if reason != matching.NOT_THERE]
        return Place(apart, doubt_about(label, reasons[0]), label) if reasons else Place(apart)


def _find(work: Work, roster: Roster) -> Finding:
    """Who it is, on a roster that is not its lesson's."""
    identity = work.identity
    is_anothers = work.stated not in ("", identity.student)
    if is_anothers:
        identity = identity._replace(name=work.stated, source=FOLDER)
    if work.roster and identity.source != CANVAS and len(matching.with_stated_id(work.roster, identity.name)) > 1:
        return Finding(Certainty.UNKNOWN, reason="It fits several people on its lesson's roster.")
    if is_anothers:
        people = matching.with_stated_id(roster, work.stated)
        return Finding(Certainty.SURE, people[0]) if len(people) == 1 else matching.find(roster, identity)
    if not work.lasting_name and identity.source == MOODLE:
        return Finding(Certainty.UNKNOWN, reason="That name in Moodle is not one person's.")
    if identity.source == MOODLE and roster.kind is Kind.WORKSHEET:  # another assignment's, with other ids
        return matching.by_name(roster, identity.name)
    finding = matching.find(roster, identity)
    if finding.certainty is Certainty.LIKELY and roster.with_number(identity.name):  # 007 may not be 7
        return replace(finding, certainty=Certainty.POSSIBLE)
    return finding


def _doubt_twins(student: Student, lesson: str) -> None:
    twins = student.work.get(lesson, [])
    if len(twins) < 2 or all(work.finding.is_sure and work.standing.doubt for work in twins):  # the lesson asks
        return
    kept, other, *_ = sorted(twins, key=lambda work: work.identity.source != FOLDER)
    ids = ", ".join(work.standing.student for work in twins)
    command = shlex.join(["retro-course", "grade", lesson, other.standing.student, "--student", kept.standing.student])
    student.doubt(f"{ids}, in {lesson}: They are one person's. To be asked which counts, run: {command}")
