"""Answer the marking screen's requests. Each is one transaction, so a mark is in the gradebook before it is shown.

The screen keeps its own place, and says with each request what it has open. So any number of screens can share a
desk, and any number of desks a gradebook.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from retro_course.hand_in.memory import Memory
from retro_course.marks.by_hand import turns
from retro_course.marks.by_hand.anonymity import names_in_files, without_names
from retro_course.marks.by_hand.flag_pile import Flag, FlagPile
from retro_course.marks.by_hand.likeness import like_with_like
from retro_course.marks.by_hand.notebook import require_graded
from retro_course.marks.by_hand.pile import Pile, Request, Shown
from retro_course.marks.by_hand.question_pile import QuestionPile
from retro_course.marks.by_hand.questions import Question, read_questions
from retro_course.marks.by_hand.rubrics import question_piles
from retro_course.marks.by_hand.work import Work
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import FIND_STUDENT, LessonGradebook
from retro_course.marks.upgrade import take_over
from retro_course.release.course import BeingGraded, Course
from retro_gamer._support.errors import RetroGamerError

MOVES = ("open", "next", "step", "go")


class Desk:
    def __init__(self, course: Course, lesson: str) -> None:
        self.course = course
        self.lesson = course.lesson(lesson)
        self.folders = Folders(course.directory(), self.lesson)
        require_graded(course, self.lesson)
        with suppress(BeingGraded), course.only_writer():  # or else whoever has the lock is doing this
            course.back_up()
            take_over(course, [self.lesson])
        self.database = course.gradebook()
        self.questions: list[Question] = []
        self.points: dict[str, float] = {}
        self.orders: dict[str, list[str]] = {}  # by question
        self.flags: dict[str, Flag] = {}
        self.people = Memory(self.folders.root / "people")
        self.people_changed = _last_changed(self.people.path)
        self._sort_every_question()

    def _sort_every_question(self) -> None:
        """Now, so that no key waits for it, and no other marker."""
        work_of = cache(self._work)
        try:
            for pile in self._question_piles(LessonGradebook(self.database, self.lesson)):
                self.orders[pile.name] = like_with_like(pile.texts(work_of))
        finally:
            self.database.db.commit()

    def _work(self, student: str) -> Work:
        return Work(self.folders, student)

    def handle(self, request: Request) -> Shown:
        """Returns the screen, with a `problem` if the request was refused. With no `pile`, there is only that."""
        try:
            try:
                return self._screen(request)
            except RetroGamerError as error:
                self.database.db.rollback()
                return self._screen(request | {"action": "go"}) | {"problem": str(error)}
        except (RetroGamerError, OSError) as error:
            return {"problem": f"Nothing was saved.\n\n{error}"}
        finally:
            self.database.db.rollback()

    def close(self) -> None:
        self.database.close()

    def _screen(self, request: Request) -> Shown:
        gradebook = LessonGradebook(self.database, self.lesson)
        if request["action"] == "leave":
            turns.claim(gradebook, request["marker"], "")
            gradebook.commit()
            return {}
        turns.lock(gradebook)
        piles = self._piles(gradebook)
        remarks = [remark for each in piles if isinstance(each, QuestionPile) for remark in each.follow_rubric()]
        pile = _asked_for(piles, request)
        at = request.get("at") or ""
        if at not in self._order(pile):
            at = ""
        if request["action"] not in MOVES:
            remarks.append(self._act(pile, at, request))
            piles = self._piles(gradebook)  # a mark can settle a flag, and a flag a mark
            pile = _asked_for(piles, request)
        claimed = turns.claimed_by_others(gradebook, request["marker"])
        pile, at = self._move(piles, pile, at, request, claimed)
        turns.claim(gradebook, request["marker"], at)
        screen: Shown = {
            "lesson": self.lesson,
            "pile": pile.name,
            "piles": [
                {"name": each.name, "title": each.title, "size": each.size(), "left": len(each.waiting())}
                for each in piles
            ],
            "remarks": list(filter(None, remarks)),
        }
        if at:
            screen |= self._open(gradebook, pile, at, request) | {"is_claimed": at in claimed}
        gradebook.commit()
        return screen

    def _piles(self, gradebook: LessonGradebook) -> list[Pile]:
        return [*self._question_piles(gradebook), FlagPile(gradebook, self.flags, self._set_aside())]

    def _question_piles(self, gradebook: LessonGradebook) -> list[QuestionPile]:
        if gradebook.points != self.points:  # at first, and when the lesson is released again
            self.questions = read_questions(self.course.sources / self.lesson)
            self.points = gradebook.points
        return question_piles(self.course, gradebook, self.questions, self._set_aside())

    def _set_aside(self) -> set[str]:
        """A large class's record of people is slow to read, so that is done only when it has changed."""
        changed = _last_changed(self.people.path)
        if changed != self.people_changed:
            self.people = Memory(self.people.path.parent)
            self.people_changed = changed
        return set(self.people.lesson(self.lesson).set_aside)

    def _order(self, pile: Pile) -> list[str]:
        """A question's answers are sorted once, and again when others arrive."""
        if isinstance(pile, QuestionPile):
            if set(self.orders.get(pile.name, [])) != pile.by_id.keys():
                self.orders[pile.name] = like_with_like(pile.texts(self._work))
            pile.in_order = self.orders.get(pile.name, [])
        return pile.order()

    def _act(self, pile: Pile, at: str, request: Request) -> str:
        if not at:
            raise RetroGamerError("That was not saved.", "It is no longer in the gradebook.", "Go on with this one.")
        return pile.act(request, self._work(pile.student(at)))

    def _move(self, piles: list[Pile], pile: Pile, at: str, request: Request, claimed: set[str]) -> tuple[Pile, str]:
        order = self._order(pile)
        if request["action"] == "step" and at:
            place = min(max(order.index(at) + request["by"], 0), len(order) - 1)
            return pile, order[place]
        if request["action"] == "go" and not at:
            return pile, self._next_in(pile, "", claimed) or next(iter(order), "")
        if request["action"] not in ("open", "next", "clear"):
            return pile, at
        start = piles.index(pile)
        for avoided in (claimed, set()):  # what another marker has open is left until last
            for each in piles[start:] + piles[:start]:
                if found := self._next_in(each, at, avoided):
                    return each, found
        return pile, at or next(iter(order), "")

    def _next_in(self, pile: Pile, after: str, avoided: set[str]) -> str:
        """The next that is still to do, going round. Empty if there is none."""
        waiting = pile.waiting() - avoided - {after}
        if not waiting:
            return ""
        order = self._order(pile)
        start = order.index(after) if after in order else 0
        return next(at for at in order[start:] + order[:start] if at in waiting)

    def _open(self, gradebook: LessonGradebook, pile: Pile, at: str, request: Request) -> Shown:
        work = self._work(pile.student(at))
        shown = {"at": at, "place": self._order(pile).index(at) + 1, **pile.state(at, work)}
        has_it_already = request.get("at") == at and request.get("seen", {}).get("work") == shown["seen"]["work"]
        if request["action"] in MOVES or not has_it_already:
            shown["exhibits"] = pile.exhibits(at, work)
        row = gradebook.db.execute(FIND_STUDENT, {"student": work.student}).one()
        name = " ".join(filter(None, [row.first_name, row.last_name]))
        if request.get("names"):
            return shown | {"who": f"{name} ({work.student})" if name else work.student}
        if isinstance(pile, FlagPile):
            _hide_names(shown, [work.result.name, *name.split(), *names_in_files(work), *gradebook.times()])
        return shown


def _last_changed(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _asked_for(piles: list[Pile], request: Request) -> Pile:
    return next((pile for pile in piles if pile.name == request.get("pile")), piles[0])


def _hide_names(flag: Shown, names: list[str]) -> None:
    flag["reason"] = without_names(flag["reason"], names)
    if exhibits := flag.get("exhibits"):
        exhibits["facts"] = [without_names(fact, names) for fact in exhibits["facts"]]
