"""What `retro-course extend` does, and says."""

from retro_course.hand_in.people import Owner
from retro_course.hand_in.roster import Person
from retro_course.hand_in.settling import owner_called
from retro_course.marks.extensions import count_days
from retro_course.marks.grants import Grant
from retro_course.marks.roll import Roll
from retro_gamer._support.errors import RetroGamerError, did_you_mean

FEWEST_DAYS = 0.01
MOST_DAYS = 365


def check_days(days: float) -> None:
    if days != 0 and not FEWEST_DAYS <= days <= MOST_DAYS:
        raise RetroGamerError(
            f"--days cannot be {days:g}.",
            f"An extension is from {FEWEST_DAYS} to {MOST_DAYS} days, counted from the lesson's due date.",
            "Give a number such as 2 or 0.5, or 0 to take an extension away.",
        )


def give_extension(roll: Roll, stated: str, days: float) -> list[str]:
    """Returns what to tell the instructor."""
    extensions = roll.extensions
    owner = _owner(roll, stated.strip())
    grants = extensions.grants
    earlier = [grant for grant in grants.given if extensions.owner_of(grant) == owner]
    if not earlier:
        _refuse_a_stranger(roll, owner)
    own_work = [student for student, hand_in in roll.hand_ins.items() if hand_in.owner == owner]
    extensions.apply()
    before = [extensions.of_work[student] for student in own_work if student in extensions.of_work]
    replaced = [f"{count_days(each.days)}, set in nbgrader" for each in before if each.is_nbgraders]
    replaced = replaced or [count_days(grant.days) for grant in earlier[-1:] if grant.days != days]

    grants.given = [grant for grant in grants.given if grant not in earlier]
    if days:
        grants.given.append(_grant(roll, owner, days))
    extensions.apply(overwrite=own_work)

    lesson = roll.gradebook.lesson
    lines = [f"In {lesson}, {_called(roll, owner)} has {extensions.of_owner.get(owner, 'no extension')}."]
    lines += [f"Until now it was {text}." for text in replaced]
    if days and extensions.due is None:
        lines.append(
            f"{lesson} has no due date, so nothing is late yet. Set one with `retro-course due {lesson} WHEN`."
        )
    return lines + _about_their_work(roll, owner, own_work, days)


def _owner(roll: Roll, stated: str) -> Owner:
    if not stated:
        raise RetroGamerError("STUDENT is empty.", "It says whose the extension is.", "Give the student's id.")
    owner = owner_called(roll.people, stated)
    if isinstance(owner, Person):
        return owner
    owners = roll.extensions.owners_of(Grant([owner], "", 0))
    if len(owners) > 1:
        choices = sorted(student for student, hand_in in roll.hand_ins.items() if hand_in.owner in owners)
        raise RetroGamerError(
            f"{stated} fits {len(owners)} submissions.",
            "An extension is one person's.",
            f"Give one of these instead: {', '.join(choices[:5])}.",
        )
    return owners[0] if owners else owner


def _refuse_a_stranger(roll: Roll, owner: Owner) -> None:
    if roll.roster is None or roll.extensions.is_known(owner) or owner in _stored_in_any_lesson(roll):
        return
    known = [text for person in roll.roster.people for text in [*person.ids, person.name]]
    raise RetroGamerError(
        f"{owner} is not on the roster, and has handed in nothing.",
        "STUDENT is an id in the grades, or an id, email address or name on the roster. No extension was given.",
        f"{did_you_mean(owner, [*known, *roll.hand_ins])}Correct it, or give `grade` a --roster that has them.",
    )


def _stored_in_any_lesson(roll: Roll) -> list[str]:
    return [folder.name for folder in roll.people.autograded.glob("*")]


def _grant(roll: Roll, owner: Owner, days: float) -> Grant:
    if isinstance(owner, str):
        return Grant([owner], "", days)
    ids = dict.fromkeys([roll.people.id_of(owner), *owner.ids])
    return Grant(list(ids), owner.name, days)


def _called(roll: Roll, owner: Owner) -> str:
    student = roll.people.id_of(owner)
    return student if str(owner) == student else f"{owner} ({student})"


def _about_their_work(roll: Roll, owner: Owner, own_work: list[str], days: float) -> list[str]:
    groups_work = [student for student in roll.hand_ins if owner in roll.sharing.partners(student)]
    work = own_work or groups_work
    if not work:
        return [_before_handing_in(roll, owner)] if days else []
    lines = []
    times = roll.gradebook.times()
    for student in work:
        if roll.sharing.partners(student):
            extension = roll.extensions.of_work.get(student, "no extension")
            lines.append(f"A group's work takes the longest extension of any member. {student} has {extension}.")
        if student in times and times[student] is None:
            lines.append(f"{student} came with no time, so it has no late penalty here in any case.")
    lines.append(f"Run `retro-course grade {roll.gradebook.lesson}` to work out late penalties again.")
    return lines


def _before_handing_in(roll: Roll, owner: Owner) -> str:
    if roll.extensions.is_known(owner):
        return "Nothing of theirs has been graded yet. It will apply when their work is."
    stored = _stored_in_any_lesson(roll)
    if owner in stored:
        return "That id is from another lesson. It will apply when work comes under it."
    if roll.roster:
        return f"{owner} is not on the roster, and has handed in nothing."
    guess = did_you_mean(owner, stored)
    return f"There is no roster to check that id against, and no work under it. {guess}It will apply if some comes."
