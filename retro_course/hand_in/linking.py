"""Who on one roster a person on another is."""

from retro_course.hand_in.matching import NOT_THERE, Certainty, Finding
from retro_course.hand_in.names import plain
from retro_course.hand_in.roster import EMAILS, IDS, Kind, Person, Roster

LASTING_IDS = [heading for heading in IDS if heading != "identifier"]  # a worksheet's is for one assignment


def label(person: Person, roster: Roster) -> str:
    """What to call them, so that no one on any roster is likely to be called the same."""
    ids = _lasting_ids(person, roster)
    if not ids and len(roster.with_name(person.name)) == 1:
        return person.name
    own = roster.id_of(person)
    return f"{person.name} ({own})" if person.name and own != person.name else own


def link(person: Person, own: Roster, other: Roster) -> Finding:
    """An id alone is not enough where there are names: the same number may be another's, in another column."""
    ids = _lasting_ids(person, own)
    holders = dict.fromkeys(holder for text in ids for holder in other.with_id(text))
    agreeing = other.with_id(person.email) if "@" in person.email and person.email in ids else []
    agreeing = agreeing or [holder for holder in holders if _agree(person, own, holder, other)]
    agreeing = agreeing or _with_the_same_mailbox(person, ids, other)
    if len(agreeing) == 1:
        return Finding(Certainty.SURE, agreeing[0])
    if agreeing:
        return Finding(Certainty.UNKNOWN, reason=f"It fits {len(agreeing)} people on the roster.")
    by_name = _by_name(person, own, other)
    if by_name.person:
        return by_name
    if holder := next(iter(holders), None):
        return Finding(Certainty.UNKNOWN, holder, f"{holder} has that id, but another name.")
    if holder := next((each for text in ids for each in other.with_number(text)), None):
        return Finding(Certainty.UNKNOWN, holder, f"{holder} has that id, but for its leading zeros.")
    return by_name


def _lasting_ids(person: Person, roster: Roster) -> list[str]:
    """Less a filler, such as "none", that several people have."""
    identifier = roster.cell(person.row, ["identifier"])
    return [text for text in person.ids if text != identifier and _is_their_own(person, text, roster)]


def _is_their_own(person: Person, text: str, roster: Roster) -> bool:
    """It may still be another person's in another column."""
    return roster.with_id(text) == [person] or (text.isdecimal() and bool(person.name))


def _agree(person: Person, own: Roster, holder: Person, other: Roster) -> bool:
    """Whether someone who has one of their ids is the same person."""
    if not person.name or not holder.name:
        return not _ids_differ(person, own, holder, other)
    shared = {text.casefold() for text in person.ids} & {text.casefold() for text in holder.ids}
    return _names_agree(person, holder) or len(shared) > 1 or any("@" in text for text in shared)


def _names_agree(person: Person, other: Person) -> bool:
    return person.could_be_called(other.name) or other.could_be_called(person.name)


def _with_the_same_mailbox(person: Person, ids: list[str], other: Roster) -> list[Person]:
    """One roster has a username, and the other an address that starts with it."""
    holders = [holder for text in ids for holder in other.with_mailbox(text)]
    holders += other.with_id(person.email.partition("@")[0])
    return [holder for holder in dict.fromkeys(holders) if _names_agree(person, holder)]


def _by_name(person: Person, own: Roster, other: Roster) -> Finding:
    named = other.with_name(person.name)
    if not named:
        return Finding(Certainty.UNKNOWN, reason=NOT_THERE)
    if len(named) > 1 or len(own.with_name(person.name)) > 1:
        return Finding(Certainty.UNKNOWN, reason="Two people have that name.")
    (namesake,) = named
    if _ids_differ(person, own, namesake, other):
        return Finding(Certainty.UNKNOWN, namesake, f"{namesake} has that name, but another id.")
    if not _lasting_ids(person, own) and not _lasting_ids(namesake, other):  # names are all that this class goes by
        return Finding(Certainty.SURE, namesake)
    return Finding(Certainty.LIKELY, namesake, "The two rosters have only the name in common.")


def _ids_differ(person: Person, own: Roster, candidate: Person, other: Roster) -> bool:
    """Whether the rosters give them different ids of one kind. A spreadsheet may have dropped zeros."""
    kinds = [EMAILS, *([heading] for heading in LASTING_IDS)]
    if (own.kind is Kind.CANVAS) != (other.kind is Kind.CANVAS):
        kinds.remove(["id"])  # there it is Canvas's own number
    for headings in kinds:
        ours = plain(own.cell(person.row, headings)).lstrip("0")
        theirs = plain(other.cell(candidate.row, headings)).lstrip("0")
        if ours and theirs and ours != theirs and ours.isdecimal() == theirs.isdecimal():
            return True
    return False
