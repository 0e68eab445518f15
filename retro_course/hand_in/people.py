"""The course's memory of who is who: a roster, and what the instructor has said where that was not enough."""

import json
import shlex
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from retro_course.hand_in import matching
from retro_course.hand_in.matching import Certainty, Finding
from retro_course.hand_in.memory import LessonMemory, Memory, copy_name
from retro_course.hand_in.names import looks_like_a_group
from retro_course.hand_in.roster import Kind, Person, Roster
from retro_course.hand_in.sources import canvas, folders, moodle
from retro_course.hand_in.submission import CANVAS, EXCHANGE, FOLDER, MOODLE, Identity

BY_NAME = "by-name"  # given as --student, it confirms every match by name
EVERYONE = "all"  # given in place of a path, beside it
Owner = Person | str  # someone on the roster, or else just an id


@dataclass(frozen=True)
class Match:
    person: Person | None = None
    doubt: str = ""  # empty when sure; otherwise a flag's text, which says how to settle it


class People:
    """Kept under nbgrader's root. Every change is written at once, so make one only while holding the grading lock.

    `autograded` is nbgrader's autograded_directory. Each result.json there says whose a stored submission is.
    """

    def __init__(self, root: Path, autograded: str = "autograded") -> None:
        self.root = root
        self.memory = Memory(root / "people")
        self.autograded = root / autograded
        self.lesson = ""
        self.current_roster: Roster | None = None
        self.roster_is_remembered = False
        self._stored: dict[str, Identity] | None = None
        self._claims: dict[Owner, dict[str, Finding]] | None = None
        self._unlisted: dict[str, Person] = {}
        self._rosters: dict[str, Roster] = {}  # by the name of each one's copy

    @property
    def said(self) -> LessonMemory:
        return self.memory.lesson(self.lesson)

    def roster(self, path: Path | None, lesson: str) -> Roster | None:
        """Read and remember the roster at `path`. With no path: this lesson's last one, or else the course's.

        Call this on every run, before `open_inbox` and `identify`: it also says which lesson they are about.
        """
        self.lesson = lesson
        self.look_again()
        self.roster_is_remembered = path is None
        if path is None:
            copy = self.memory.rosters / (self.said.roster or self.memory.roster)
            self.current_roster = self._read_copy(copy) if copy.is_file() else None
            return self.current_roster
        self.current_roster = self.read_roster(path)
        self.said.roster = self.memory.keep_roster(path)
        if self.current_roster.kind is not Kind.WORKSHEET:
            self.memory.roster = self.said.roster
        self.memory.save()
        return self.current_roster

    def read_roster(self, path: Path) -> Roster:
        """It is not remembered. Lessons that share a roster get the same people, who can then be told by identity."""
        roster = Roster(path)
        return self._rosters.setdefault(copy_name(path), roster)

    def _read_copy(self, copy: Path) -> Roster:
        if copy.name not in self._rosters:
            self._rosters[copy.name] = Roster(copy)
        return self._rosters[copy.name]

    def identify(self, roster: Roster | None, student: str, name: str, lms_id: str, source: str) -> Match:
        """Who a submission belongs to. Call it with no roster too: an anonymous file is still in doubt.

        Call it once the run's results are written. A doubt holds a whole command, so do not cut it short.
        A match may have both a person and a doubt.
        """
        if roster is not self.current_roster:
            self.current_roster = roster
            self.look_again()
        identity = self._completed(Identity(student, name, lms_id, source))
        finding = self.find(identity)
        rivals = self.claims(self.owner(identity, finding))
        if finding.is_sure:
            return Match(finding.person, self._doubt_between_twins(identity, finding, rivals))
        is_alone = rivals.keys() <= {student}
        person = finding.person if finding.certainty is Certainty.LIKELY and is_alone else None
        return Match(person, self._doubt(identity, finding, is_alone))

    def replaced(self, student: str) -> bool:
        """Whether the instructor has said that another submission of the same person's counts in place of this one.

        Leave it out of the grades and reports. It stays in the gradebook, and comes back if new work comes under it.
        """
        return student in self.said.set_aside

    def find(self, identity: Identity) -> Finding:
        """What the instructor said of this very submission, else an exact match, else what they said of its name."""
        if stated := self.said.aliases.get(identity.student):
            return self._as_stated(identity, stated)
        finding = matching.find(self.current_roster, identity)
        stated = self.memory.aliases.get(self.lasting_name(identity))
        if stated and not (finding.is_sure and finding.person):
            return self._as_stated(identity, stated)
        return finding

    def alias(self, identity: Identity) -> str:
        """Whose the instructor has said it is, if they have."""
        return self.said.aliases.get(identity.student) or self.memory.aliases.get(self.lasting_name(identity), "")

    def lasting_name(self, identity: Identity) -> str:
        """What its source will call the same person in the next lesson. Empty if nothing can be relied on."""
        name = identity.name
        if identity.source in (FOLDER, EXCHANGE):
            return "" if folders.is_vague(name) or self._has_namesakes(name) else identity.student
        if identity.source == CANVAS and name != canvas.ANONYMOUS and not canvas.is_group(name):
            return identity.student
        if identity.source == MOODLE and not moodle.is_anonymous(name) and not looks_like_a_group(name):
            return "" if self._has_namesakes(name) else f"{MOODLE}:{name}"
        return ""

    def owner(self, identity: Identity, finding: Finding | None = None) -> Owner:
        finding = finding or self.find(identity)
        if finding.person and finding.person.row and finding.certainty is not Certainty.UNKNOWN:
            return finding.person
        return self.alias(identity) or identity.student

    def id_of(self, owner: Owner) -> str:
        if isinstance(owner, str):
            return owner
        assert self.current_roster
        return self.current_roster.id_of(owner)

    def stored(self) -> dict[str, Identity]:
        """The submissions that this lesson already has."""
        if self._stored is None:
            self._stored = {}
            for folder in sorted(self.autograded.glob("*")):
                if (folder / self.lesson).is_dir():
                    self._stored[folder.name] = self._completed(_stored_identity(folder, self.lesson))
        return self._stored

    def identity_of(self, student: str) -> Identity:
        """One that is only in the gradebook goes by its id, as a folder does."""
        return self.stored().get(student, Identity(student, student, "", FOLDER))

    def claims(self, owner: Owner) -> dict[str, Finding]:
        """The stored submissions that are, or may be, this person's."""
        if self._claims is None:
            self._claims = defaultdict(dict)
            for student, identity in self.stored().items():
                if student not in self.said.set_aside:
                    finding = self.find(identity)
                    self._claims[self.owner(identity, finding)][student] = finding
        return self._claims.get(owner, {})

    def look_again(self) -> None:
        """Call it when the results or the aliases have changed."""
        self._stored = None
        self._claims = None

    def _has_namesakes(self, name: str) -> bool:
        return self.current_roster is not None and len(self.current_roster.with_name(name)) > 1

    def _completed(self, identity: Identity) -> Identity:
        """An earlier release stored no source. Canvas writes a name as one word in lower case."""
        name = identity.name or identity.student
        if identity.source or not identity.lms_id:
            return identity._replace(name=name, source=identity.source or FOLDER)
        roster_is_moodles = self.current_roster and self.current_roster.kind in (Kind.MOODLE, Kind.WORKSHEET)
        from_moodle = roster_is_moodles or " " in name or name != name.lower()
        return identity._replace(name=name, source=MOODLE if from_moodle else CANVAS)

    def _as_stated(self, identity: Identity, stated: str) -> Finding:
        people = matching.with_stated_id(self.current_roster, stated) if self.current_roster else []
        if len(people) == 1:
            return Finding(Certainty.SURE, people[0])
        if stated == identity.student:
            return Finding(Certainty.SURE)
        if self.current_roster is None:
            return Finding(Certainty.SURE, self._unlisted.setdefault(stated, Person([], [stated], stated, "", "")))
        finding = matching.find(self.current_roster, identity)
        if finding.is_sure:
            return finding
        reason = f"It was said to be {stated}'s, which fits {len(people)} people on this roster."
        return Finding(Certainty.UNKNOWN, reason=reason)

    def _command(self, student: str, stated: str) -> str:
        path = f"./{student}" if student.startswith("-") else student
        return shlex.join(["retro-course", "grade", self.lesson, path, "--student", stated])

    def _doubt(self, identity: Identity, finding: Finding, is_alone: bool) -> str:
        if finding.person is None:
            return f"{finding.reason} To say whose it is, run: {self._command(identity.student, 'ID')}"
        confirm = f"If it is theirs, run: {self._command(identity.student, self.id_of(finding.person))}"
        if not is_alone:
            return f"{finding.reason} Another submission fits them too. {confirm}"
        if finding.certainty is Certainty.UNKNOWN:
            return f"{finding.reason} {confirm}"
        return f"{finding.reason} `{self._command(EVERYONE, BY_NAME)}` confirms all such matches. {confirm}"

    def _doubt_between_twins(self, identity: Identity, finding: Finding, rivals: dict[str, Finding]) -> str:
        twins = (student for student, rival in rivals.items() if rival.is_sure and student != identity.student)
        if twin := next(twins, None):
            command = self._command(identity.student, self.id_of(self.owner(identity, finding)))
            return f"{twin} is the same person's. To count this one, run: {command}"
        return ""


def _stored_identity(folder: Path, lesson: str) -> Identity:
    try:
        result = json.loads((folder / lesson / "result.json").read_bytes())
        return Identity(folder.name, result["name"], result["lms_id"], result.get("source", ""))
    except (OSError, ValueError, KeyError, TypeError):  # stock nbgrader graded it
        return Identity(folder.name, "", "", "")
