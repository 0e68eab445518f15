"""Take in what `--student` says, and give each submission the id that it is stored under.

A stored id never changes. Saying whose it is adds an alias, and that person's later files are stored under it too.
"""

from retro_course.hand_in import matching
from retro_course.hand_in.matching import Certainty
from retro_course.hand_in.people import BY_NAME, Owner, People
from retro_course.hand_in.roster import IDS
from retro_course.hand_in.sources import folders, others
from retro_course.hand_in.submission import FOLDER, Identity, Submission, safe_id
from retro_gamer._support.errors import RetroGamerError, did_you_mean

CHOSEN_NAMES = (FOLDER, others.CLASSROOM)  # sources whose names a person typed, so that two people may use one


def settle_stored(people: People, student: str, stated: str) -> None:
    """Say whose a stored submission is. If that is known already, it is the one of theirs that counts."""
    identity = people.stored()[student]
    owner = owner_called(people, stated)
    if people.current_roster and isinstance(owner, str) and owner != student and not people.claims(owner):
        ids = [text for person in people.current_roster.people for text in person.ids]
        raise RetroGamerError(
            f"{stated} is not on the roster.",
            f"--student takes an id or an email address from the roster. {did_you_mean(stated, ids)}".strip(),
            f"Correct it, or give a --roster that has them. To keep it apart from the roster, give --student {student}.",
        )
    if _is_surely(people, identity, owner):
        for twin, finding in people.claims(owner).items():
            if finding.is_sure:
                people.said.set_aside[twin] = student
    else:
        _remember(people, identity, owner)
        for twin, counted in list(people.said.set_aside.items()):
            if counted == student:  # it is no longer the same person's
                del people.said.set_aside[twin]
    people.said.set_aside.pop(student, None)


def confirm_names(people: People, identities: list[Identity]) -> None:
    """`--student by-name`: confirm each submission that fits one person, whom no other submission fits."""
    if people.current_roster is None:
        raise RetroGamerError(
            "There is no roster to match names with.", f"--student {BY_NAME} needs one.", "Add --roster FILE."
        )
    fitting: dict[Owner, list[Identity]] = {}
    for identity in (people.stored() | {each.student: each for each in identities}).values():
        fitting.setdefault(people.owner(identity), []).append(identity)
    for owner, (identity, *rivals) in fitting.items():
        if not rivals and people.find(identity).certainty in (Certainty.LIKELY, Certainty.POSSIBLE):
            _remember(people, identity, owner)


def settle_files(people: People, submission: Submission, stated: str) -> None:
    """Say whose these files are. Different work that is stored under the same name is left as it is."""
    owner = owner_called(people, stated)
    recognise(people, submission)
    if _is_surely(people, submission.identity, owner):
        place(people, submission)
        return
    if _is_someone_elses(people, submission, owner):
        _stop_trusting_the_name(people, submission)
    if earlier := people.said.aliases.get(submission.student):
        submission.notes.append(f"The same work was given as {earlier}'s too.")
        _store_for(people, submission, owner)
        return
    _remember(people, submission.identity, owner)
    _note_fingerprint(people, submission)
    if not _keeps_its_id(people, submission, owner):
        _store_for(people, submission, owner)


def recognise(people: People, submission: Submission) -> None:
    """Correct what the name of a file or a folder says, by what has been seen under that name."""
    if submission.source not in CHOSEN_NAMES:
        return
    stored = people.stored().get(submission.student)
    if stored and stored.source not in CHOSEN_NAMES:  # such as the copy of a Canvas file in submitted/
        submission.take_identity(stored)
    elif submission.student in people.said.shared_names and not is_known_work(people, submission):
        submission.take_identity(submission.unnamed())


def place(people: People, submission: Submission) -> None:
    """Store it with its owner's other work, if the instructor has said whose it is."""
    _note_fingerprint(people, submission)
    if submission.lms_id and submission.student not in people.said.aliases:
        return  # what was said of its name may have been said of a namesake's
    if people.alias(submission.identity):
        owner = people.owner(submission.identity)
        if not _keeps_its_id(people, submission, owner):
            _store_for(people, submission, owner)


def is_known_work(people: People, submission: Submission) -> bool:
    return submission.fingerprint() in people.said.fingerprints.get(submission.student, [])


def could_replace_anothers(people: People, submission: Submission) -> bool:
    """Whether its name is all that links it to different work that is stored, and nothing vouches for that name."""
    if submission.source not in CHOSEN_NAMES or submission.student not in people.stored():
        return False
    finding = people.find(submission.identity)
    is_vouched_for = finding.person or (finding.is_sure and not folders.is_vague(submission.name))
    return not is_vouched_for and not is_known_work(people, submission)


def owner_called(people: People, stated: str) -> Owner:
    """Whom an instructor means by an id, an address or a name. If it is no one known, it is returned as it is."""
    stated = stated.strip()
    if not stated:
        raise RetroGamerError("--student is empty.", "It says whose the work is.", "Give the student's id.")
    roster = people.current_roster
    found = matching.with_stated_id(roster, stated) if roster else []
    if len(found) == 1:
        return found[0]
    if roster and found:
        choices = ", ".join(f"{roster.id_of(person)} ({person})" for person in found[:5])
        fix = f"Give one of these instead: {choices}." if roster.has(IDS) else "Add a column of ids to the roster."
        raise RetroGamerError(f"{stated} fits {len(found)} people on the roster.", "It must be one person's.", fix)
    stored = people.stored().get(stated)
    return people.owner(stored) if stored and people.find(stored).is_sure else stated


def _is_surely(people: People, identity: Identity, owner: Owner) -> bool:
    return people.find(identity).is_sure and people.owner(identity) == owner


def _is_someone_elses(people: People, submission: Submission, owner: Owner) -> bool:
    """Whether the name that it came under has been used by, or belongs to, another person."""
    if submission.source not in CHOSEN_NAMES or people.owner(submission.identity) == owner:
        return False
    if people.alias(submission.identity):
        return True
    if submission.student not in people.stored():
        return folders.is_vague(submission.name) or _is_on_the_roster(people, submission.identity)
    if submission.student in people.said.fingerprints:
        return not is_known_work(people, submission)
    return _is_on_the_roster(people, submission.identity)


def _is_on_the_roster(people: People, identity: Identity) -> bool:
    finding = matching.find(people.current_roster, identity)
    return finding.is_sure and finding.person is not None


def _stop_trusting_the_name(people: People, submission: Submission) -> None:
    if submission.student in people.stored() and is_known_work(people, submission):
        return  # the same work, said to be a second person's
    if not _is_on_the_roster(people, submission.identity):
        people.said.shared_names.append(submission.student)
        people.memory.aliases.pop(submission.student, None)
    submission.take_identity(submission.unnamed())


def _remember(people: People, identity: Identity, owner: Owner) -> None:
    stated = people.id_of(owner)
    people.said.aliases[identity.student] = stated
    is_misnamed = _is_on_the_roster(people, identity)
    if not is_misnamed and (name := people.lasting_name(identity)):
        people.memory.aliases[name] = stated
    elif identity.source in CHOSEN_NAMES and (is_misnamed or folders.is_vague(identity.name)):
        people.said.shared_names.append(identity.student)


def _note_fingerprint(people: People, submission: Submission) -> None:
    known = people.said.fingerprints.setdefault(submission.student, [])
    fingerprint = submission.fingerprint()
    if fingerprint not in known:
        known.append(fingerprint)
        people.said.set_aside.pop(submission.student, None)  # new work is never hidden


def _keeps_its_id(people: People, submission: Submission, owner: Owner) -> bool:
    """An LMS's own id is kept for a person's first work, since the next download will have it again."""
    if submission.student in people.stored():
        return True
    return bool(submission.lms_id) and not _stored_for(people, owner)


def _stored_for(people: People, owner: Owner) -> Identity | None:
    """Where this person's work is already."""
    for student, finding in people.claims(owner).items():
        if finding.is_sure or student == owner:
            return people.stored()[student]
    return None


def _store_for(people: People, submission: Submission, owner: Owner) -> None:
    if stored := _stored_for(people, owner):
        submission.take_identity(stored)
        _note_fingerprint(people, submission)
        return
    stated = people.id_of(owner)
    student = safe_id(stated)
    if student in people.stored() or people.said.aliases.get(student, stated) != stated:  # another's work has that id
        student = safe_id(f"{stated}-{submission.fingerprint()}")
    if student != stated or not isinstance(owner, str):
        people.said.aliases[student] = stated
    submission.take_identity(Identity(student, stated, "", FOLDER))
    _note_fingerprint(people, submission)
