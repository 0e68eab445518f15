"""Which groups share one submission's marks, and why the others do not."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from retro_course.hand_in.groups import Group, group_heading, read_groups, why_not_for_sharing
from retro_course.hand_in.people import People
from retro_course.hand_in.roster import Person
from retro_course.hand_in.submission import safe_id
from retro_course.marks.hand_ins import HandIn
from retro_course.marks.review import Doubt
from retro_course.marks.standing import Standing, listed_as

LARGEST = 4
GROUP = "group"  # a kind of doubt, which is withdrawn when the roster or the group's submissions change


@dataclass
class Outcome:
    """Of a group in which someone has handed in."""

    group: Group
    hand_ins: list[HandIn]
    why_not: str = ""  # nothing is shared; empty if marks are
    fix: str = ""  # empty if there is nothing for a person to settle
    flags_the_work: bool = False  # as well as the members who have none
    absent: list[Person] = field(default_factory=list)

    @property
    def refusal(self) -> str:
        return f"No marks are shared in group {self.group.name}, because {self.why_not}."


def keep_groups(people: People) -> None:
    """When a lesson is first graded, a remembered roster with groups becomes its own, which later ones leave alone."""
    roster = people.current_roster
    if roster and not people.said.roster and group_heading(roster) and not why_not_for_sharing(roster):
        people.said.roster = people.memory.roster
        people.memory.save()


class Sharing:
    def __init__(self, people: People, hand_ins: dict[str, HandIn], stored_ids: set[str]) -> None:
        self.lesson = people.lesson
        self.outcomes: list[Outcome] = []
        self.unused = ""  # why the roster's groups are not used at all
        self.has_column = False
        self.is_a_later_roster = False
        self._of_student: dict[str, list[Outcome]] = defaultdict(list)
        self._taken = {student.casefold() for student in [*stored_ids, *hand_ins]}
        roster = people.current_roster
        if roster is None or not group_heading(roster):
            return
        self.has_column = True
        self.unused = why_not_for_sharing(roster)
        if not self.unused and not people.said.roster:
            self.is_a_later_roster = True
            self.unused = "the roster came after this lesson was graded, and groups may have changed"
        by_person = defaultdict(list)
        for hand_in in hand_ins.values():
            by_person[hand_in.likeliest].append(hand_in)
        for group in read_groups(roster):
            handed_in = [hand_in for person in group.members for hand_in in by_person[person]]
            if not handed_in or len(group.members) == 1:
                continue
            outcome = Outcome(group, handed_in, absent=[person for person in group.members if not by_person[person]])
            self._decide(outcome)
            self.outcomes.append(outcome)
            for hand_in in handed_in:
                self._of_student[hand_in.student].append(outcome)

    def _decide(self, outcome: Outcome) -> None:
        members = outcome.group.members
        handed_in = len(members) - len(outcome.absent)
        give_again = f"give it as `retro-course grade {self.lesson} --roster FILE`"
        in_doubt = [hand_in.student for hand_in in outcome.hand_ins if hand_in.match.doubt]
        if self.unused:
            outcome.why_not = self.unused
            if handed_in == 1 and len(members) <= LARGEST and not self.is_a_later_roster:
                outcome.fix = (
                    f'If they worked together, make a class list with one column headed "group", and {give_again}.'
                )
        elif len(members) > LARGEST:
            outcome.why_not = f"it has {len(members)} members, and more than {LARGEST} may be a tutorial section"
            outcome.flags_the_work = handed_in == 1
            if handed_in <= len(outcome.absent):  # where most hand in their own work, it is a section
                command = f"retro-course grade {self.lesson} FILE --student ID"
                outcome.fix = f"If they worked together, run `{command}` for each member who has no work."
        elif twice := outcome.group.listed_twice:
            outcome.why_not = f"the roster lists {twice[0]} more than once, or in more than one group"
            outcome.flags_the_work = True
            outcome.fix = f"Correct the roster, and {give_again}."
        elif in_doubt:
            outcome.why_not = f"it is not certain whose work {in_doubt[0]} is"
            outcome.fix = f"Settle that, as the note on {in_doubt[0]} says."
        elif handed_in > 1:
            students = ", ".join(hand_in.student for hand_in in outcome.hand_ins)
            outcome.why_not = f"{handed_in} of its members handed in work ({students})"
            outcome.flags_the_work = True
            outcome.fix = f"To change who is with whom, edit the roster, and {give_again}."

    def partners(self, student: str) -> list[Person]:
        """Those who handed in nothing, and get this submission's marks."""
        return [person for outcome in self._of_student[student] if not outcome.why_not for person in outcome.absent]

    def doubts(self, student: str) -> list[Doubt]:
        doubts = []
        for outcome in self._of_student[student]:
            if outcome.flags_the_work:
                text = (
                    f"{outcome.refusal} This work keeps its own marks: if that is right, clear the flag. {outcome.fix}"
                )
                doubts.append(Doubt(outcome.refusal, text, GROUP))
        return doubts

    def share(self, standing: Standing) -> list[Standing]:
        """A standing for each partner."""
        partners = self.partners(standing.student)
        if not partners:
            return []
        (outcome,) = self._of_student[standing.student]
        if standing.score is None:
            outcome.why_not = f"its work, {standing.student}, could not be graded"
            outcome.fix = f"Settle that, as the note on {standing.student} says."
            return []
        group = outcome.group.name
        note = f"These are the marks of group {group}, whose work {standing.person} handed in."
        shared = [self._copy_for(person, standing, note) for person in partners]
        standing.notes.append(f"These marks are shared with group {group}: {', '.join(map(str, partners))}.")
        return shared

    def _copy_for(self, person: Person, standing: Standing, note: str) -> Standing:
        student = safe_id(listed_as(person))  # it names their folder of feedback
        while student.casefold() in self._taken:
            student += "-partner"
        self._taken.add(student.casefold())
        return replace(
            standing,
            student=student,
            person=person,
            notes=[note, *standing.notes],
            flags=list(standing.flags),
            shared_from=standing.student,
        )

    def explain(self, missing: list[Standing]) -> None:
        """Tell each member who has no work why they have no marks either. They stay missing."""
        by_person = {standing.person: standing for standing in missing}
        for outcome in self.outcomes:
            for standing in (by_person[person] for person in outcome.absent if person in by_person):
                if outcome.fix:
                    standing.flag(f"{outcome.refusal} {outcome.fix}")
                else:
                    standing.notes.append(outcome.refusal)

    def remarks(self) -> list[str]:
        """What became of the groups, for the command and the report to say."""
        if self.unused:
            return [
                f"No marks are shared in groups, because {self.unused}. To share them, give this lesson a class list "
                'with one column headed "group", as --roster.'
            ]
        if not self.has_column:
            return []
        if not self.outcomes:
            return ["No marks are shared: by the roster, nobody who handed in work is in a group with anyone else."]
        shared = len([outcome for outcome in self.outcomes if not outcome.why_not])
        return [
            f"Marks are shared in {shared} of the {len(self.outcomes)} groups that handed in work: only a group of at "
            f"most {LARGEST}, in which exactly one member handed in, shares them."
        ]
