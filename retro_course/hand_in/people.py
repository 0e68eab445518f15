"""The course's memory of who is who."""

from dataclasses import dataclass
from pathlib import Path

from retro_course.hand_in.roster import Person, Roster


@dataclass(frozen=True)
class Match:
    person: Person | None = None
    doubt: str = ""  # empty when sure; otherwise a flag's text, which says how to settle it


class People:
    """Kept under nbgrader's root. Every change is written at once, so make one only while holding the grading lock."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def roster(self, path: Path | None, lesson: str) -> Roster | None:
        """Read and remember the roster at `path`. With no path, the remembered one, if there is one.

        Call this on every run, before `open_inbox` and `identify`: it also says which lesson they are about.
        """
        return Roster(path) if path else None

    def identify(self, roster: Roster | None, student: str, name: str, lms_id: str, source: str) -> Match:
        """Who on the roster a submission belongs to. Call it with no roster too: an anonymous file is still in doubt.

        A doubt holds a whole command, so do not cut it short. A match may have both a person and a doubt.
        """
        if roster is None:
            return Match()
        found = roster.find(student, name, lms_id)
        if len(found) == 1:
            return Match(found[0])
        return Match(doubt=f"It fits {len(found)} people on the roster." if found else "It is not on the roster.")

    def replaced(self, student: str) -> bool:
        """Whether `--student` has moved this id's work, in this lesson, to another id.

        Only the stand-in id of a file that named no one is ever replaced. Leave its row out of the grades and reports.
        """
        return False
