"""The answers to one question, and what a marker can do with them and with its rubric."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict

from retro_course.marks.by_hand.answers import Answer, Answers
from retro_course.marks.by_hand.pile import Pile, Request, Shown, changed_meanwhile
from retro_course.marks.by_hand.questions import Question
from retro_course.marks.by_hand.rubric import FULL_MARKS, KEYS, NO_MARKS, Item
from retro_course.marks.by_hand.teaching_page import TeachingPage
from retro_course.marks.by_hand.work import Work
from retro_course.marks.changes import text_digest
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.markdown import render_markdown
from retro_course.marks.spreadsheet import number
from retro_gamer._support.errors import RetroGamerError

LONGEST_NOTE = 20_000


class QuestionPile(Pile):
    def __init__(self, gradebook: LessonGradebook, question: Question, page: TeachingPage, set_aside: set[str]) -> None:
        """`set_aside` are submissions that do not count, and so need no marking."""
        self.gradebook = gradebook
        self.question = question
        self.name = question.key
        self.title = question.title
        self.page = page
        self.rubric = page.rubric(question)
        self.answers = Answers(gradebook, question.key)
        self.by_id = {at: answer for at, answer in self.answers.by_id.items() if answer.student not in set_aside}
        self.in_order: list[str] = []

    def follow_rubric(self) -> list[str]:
        """Returns remarks."""
        remarks = []
        if count := self.answers.follow(self.rubric):
            remarks.append(f"{self.title}: re-marked {_answers(count)}, because the rubric has changed.")
        for key, count in sorted(self._uses().items()):
            if self.rubric.lacks(key):
                remarks.append(
                    f"{self.title}: item {key} is no longer in {self.page.path.name}. The marks of the "
                    f"{_answers(count)} with it are kept. Put it back, or mark them again."
                )
        return remarks

    def texts(self, work_of: Callable[[str], Work]) -> dict[str, str]:
        """This reads every answer."""
        return {at: work_of(answer.student).answer_text(self.question) for at, answer in self.by_id.items()}

    def order(self) -> list[str]:
        return self.in_order

    def size(self) -> int:
        return len(self.by_id)

    def waiting(self) -> set[str]:
        lost = set(self.rubric.lacks(KEYS))
        return {at for at, answer in self.by_id.items() if answer.is_unmarked or not lost.isdisjoint(answer.keys)}

    def student(self, at: str) -> str:
        return self.by_id[at].student

    def state(self, at: str, work: Work) -> Shown:
        answer = self.by_id[at]
        uses = self._uses()
        score = answer.automatic_score if answer.score is None else answer.score
        return {
            "kind": "answer",
            "seen": {
                "mark": answer.revision,
                "work": work.fingerprint(self.question),
                "items": [text_digest(repr(item)) for item in self.rubric.items],
            },
            "points": self.answers.points,
            "score": None if answer.is_unmarked else score,
            "keys": self._keys(answer),
            "note": answer.note,
            "caution": _caution(answer),
            "items": [asdict(item) | {"uses": uses[item.key]} for item in self.rubric.items],
            "advice": render_markdown(self.rubric.advice),
        }

    def exhibits(self, at: str, work: Work) -> Shown:
        question = self.question
        names = question.cells_above if self.rubric.shown_with is None else self.rubric.shown_with
        cells = work.cells(question.notebook, names, question.cell)
        files = work.files([name for name in names if "." in name])
        cells.sort(key=lambda exhibit: (bool(exhibit.code), not exhibit.text))  # more words, then results, then code
        return {
            "question": render_markdown(question.text),
            "model_answer": render_markdown(question.model_answer),
            "answer": asdict(work.answer(question)),
            "beside": [asdict(exhibit) for exhibit in cells + files],
        }

    def act(self, request: Request, work: Work) -> str:
        answer = self.by_id[request["at"]]
        match request:
            case {"action": "press", "key": key} if key in (NO_MARKS, FULL_MARKS) or self.rubric.item(key):
                self._require_as_seen(request, answer, work)
                self._give(answer, self.rubric.after_pressing(key, self._keys(answer), self.answers.points), request)
            case {"action": "press", "key": key}:
                raise RetroGamerError(f"There is no item {key}.", "Nothing has changed.", "Press + to add an item.")
            case {"action": "copy", "source": source}:
                self._require_as_seen(request, answer, work)
                self._give(answer, self._keys_of_earlier(source), request)
            case {"action": "note", "text": text}:
                self._require_as_seen(request, answer, work)
                self._write_note(answer, text)
            case {"action": "item", "was": was, "marks": marks, "comment": comment}:
                return self._save_item(was, marks, comment)
            case {"action": "remove", "was": was}:
                return self._remove_item(was)
        return ""

    def _uses(self) -> Counter[str]:
        return Counter("".join(answer.keys for answer in self.by_id.values()))

    def _keys(self, answer: Answer) -> str:
        """An answer that has changed starts again from none."""
        return "" if answer.is_unmarked else answer.keys

    def _keys_of_earlier(self, source: str | None) -> str:
        keys = self._keys(self.by_id[source]) if source in self.by_id else ""
        if not keys or self.rubric.lacks(keys):
            raise RetroGamerError(
                "There is nothing to copy.", "The answer before has no items.", "Press an item's key."
            )
        return keys

    def _require_as_seen(self, request: Request, answer: Answer, work: Work) -> None:
        if request["seen"]["work"] != work.fingerprint(self.question):
            raise changed_meanwhile("The student's answer")
        if request["seen"]["mark"] != answer.revision:
            raise changed_meanwhile("Its mark")

    def _give(self, answer: Answer, keys: str, request: Request) -> None:
        for item in self.rubric.items:
            if item.key in keys and text_digest(repr(item)) not in request["seen"]["items"]:
                raise changed_meanwhile(f"Item {item.key}")
        if not self.rubric.has_keys:  # so that moving a line of the page cannot change what a key means
            self.page.write(self.question, self.rubric.items)
        self.answers.give(answer, keys, self.rubric)
        if answer.is_flagged:
            with self.gradebook.entry(answer.student) as entry:
                assert entry
                entry.review.settle_mark(self.question.key)

    def _write_note(self, answer: Answer, text: str) -> None:
        if len(text) > LONGEST_NOTE:
            raise RetroGamerError("That note is too long.", f"It may have {LONGEST_NOTE:,} characters.", "Shorten it.")
        self.answers.write_note(answer, text)

    def _save_item(self, was: Request | None, marks: str, comment: str) -> str:
        """`was` is the item as the marker saw it, or None for a new one."""
        items = self.rubric.items
        if was is None:
            items.append(Item.parse(self._free_key(), marks, comment))
        else:
            items[items.index(self._as_seen(was))] = Item.parse(was["key"], marks, comment)
        self.page.write(self.question, items)
        count = self.answers.follow(self.rubric)
        return f"Saved in {self.page.path.name}. Re-marked {_answers(count)}." if was else ""

    def _remove_item(self, was: Request) -> str:
        item = self._as_seen(was)
        if was["uses"] != self._uses()[item.key]:
            raise changed_meanwhile("The number of answers with that item")
        self.rubric.items.remove(item)
        self.page.write(self.question, self.rubric.items)
        count = self.answers.take_away(item.key, self.rubric)
        return f"Removed item {item.key} from {_answers(count)}. Any that had no other item is to be marked again."

    def _as_seen(self, was: Request) -> Item:
        item = Item(was["key"], was["marks"], was["comment"])
        if item not in self.rubric.items:
            raise changed_meanwhile("That item")
        return item

    def _free_key(self) -> str:
        """Not one that an answer still has, from an item that has gone."""
        in_use = "".join(answer.keys for answer in self.answers.by_id.values())
        for key in self.rubric.lacks(KEYS):
            if key not in in_use:
                return key
        raise RetroGamerError("The rubric is full.", "It has a key for nine items.", "Remove one, or write a note.")


def _caution(answer: Answer) -> str:
    if answer.score is None:
        return "" if answer.is_unmarked else "It is blank, so it has 0."
    if answer.is_unmarked:
        return f"It had {number(answer.score)}, and has changed since. That mark stays until you give another."
    return "" if answer.keys else "This mark was not given with the rubric. Any item's key replaces it."


def _answers(count: int) -> str:
    return "1 answer" if count == 1 else f"{count:,} answers"
