"""Take in what `--same NAME ID` says. It holds in the totals only."""

from retro_course.hand_in import matching
from retro_course.hand_in.people import BY_NAME, EVERYONE
from retro_course.hand_in.roster import Roster
from retro_course.marks.term.lessons import Grades
from retro_course.marks.term.register import Register
from retro_course.marks.term.students import NO_ONE
from retro_gamer._support.errors import RetroGamerError, did_you_mean


def take_in(
    given: tuple[tuple[str, str], ...], same: dict[str, str], roster: Roster | None, term: list[Grades]
) -> Register:
    """Add what is `given` to what has been said before, which is `same`."""
    register = Register(roster, term, dict(same))
    for label, stated in given:
        if (label, stated) == (EVERYONE, BY_NAME):
            same |= register.by_name
            continue
        _check_label(label, register)
        stated = stated.strip()
        if stated != NO_ONE:
            _check_id(stated, register)
        for earlier in [earlier for earlier, whose in same.items() if whose == label and stated != NO_ONE]:
            same[earlier] = stated  # what was put in that row moves with it
        same[label] = stated
    return Register(roster, term, same) if given else register


def _check_label(label: str, register: Register) -> None:
    if label not in register.labels:
        raise RetroGamerError(
            f"--same does not know anyone called {label!r}.",
            "It takes a name as a note in the totals gives it, of someone whom the roster does not account for.",
            f"{did_you_mean(label, register.labels)}Copy the command from the note. To give one submission to "
            "another student, run `retro-course grade LESSON ROW --student ID`.",
        )


def _check_id(stated: str, register: Register) -> None:
    """With no roster, it is any id that is wanted in the totals."""
    if stated in ("", "ID"):
        raise RetroGamerError("--same needs an id.", "It says who that is.", "Put the student's id in place of ID.")
    roster = register.roster
    if roster is None:
        return
    people = matching.with_stated_id(roster, stated)
    others = [student.called for student in register.students() if student.person is None]
    if len(people) == 1 or (not people and stated in others):
        return
    ids = [text for person in roster.people for text in person.ids]
    raise RetroGamerError(
        f"{stated} fits {len(people)} people on the roster.",
        "--same takes an id or an email address that is one person's.",
        f"{did_you_mean(stated, set(ids) - {stated})}Correct it, or give {NO_ONE} for someone who is not on the roster.",
    )
