"""What an instructor has said about people and columns, as it is kept in course/people/."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import require_version, write_atomically

FORMAT = 1
FORMAT_KEY = "retro_course_people"


@dataclass
class LessonMemory:
    roster: str = ""  # the name of a copy in rosters/
    column: str = ""
    out_of: float | None = None
    import_file: str = ""  # where the last one was written
    import_digest: str = ""
    aliases: dict[str, str] = field(default_factory=dict)  # whose each id is
    set_aside: dict[str, str] = field(default_factory=dict)  # the id that counts in place of each
    fingerprints: dict[str, list[str]] = field(default_factory=dict)  # of the work that has come under each id
    shared_names: list[str] = field(default_factory=list)  # ids that have proved not to say whose a file is


def copy_name(roster: Path) -> str:
    """Files with the same content have the same one."""
    return hashlib.sha256(roster.read_bytes()).hexdigest()[:12] + roster.suffix.lower()


class Memory:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "people.json"
        self.rosters = folder / "rosters"
        self.roster = ""  # the latest that is good for any lesson
        self.aliases: dict[str, str] = {}  # those that hold in every lesson
        self.lessons: dict[str, LessonMemory] = {}
        if self.path.exists():
            self._read()
        self._saved = self._content()
        self._at_first = self._saved
        self._rosters_at_first = self._rosters_in_use()

    def lesson(self, name: str) -> LessonMemory:
        return self.lessons.setdefault(name, LessonMemory())

    def keep_roster(self, path: Path) -> str:
        """Returns the copy's name."""
        name = copy_name(path)
        self.rosters.mkdir(parents=True, exist_ok=True)
        write_atomically(self.rosters / name, path.read_bytes())
        return name

    def save(self) -> None:
        content = self._content()
        if content == self._saved:
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, content)
        self._saved = content
        in_use = self._rosters_in_use() | self._rosters_at_first
        for copy in self.rosters.glob("[0-9a-f]" * 12 + "*"):
            if copy.name not in in_use:
                copy.unlink()

    def undo(self) -> None:
        """Go back to what it held when it was opened."""
        if self._saved != self._at_first:
            write_atomically(self.path, self._at_first)
            self._saved = self._at_first
            self._read()

    def _rosters_in_use(self) -> set[str]:
        return {self.roster, *(lesson.roster for lesson in self.lessons.values())}

    def _content(self) -> bytes:
        lessons = {name: asdict(lesson) for name, lesson in self.lessons.items() if lesson != LessonMemory()}
        record = {FORMAT_KEY: FORMAT, "roster": self.roster, "aliases": self.aliases, "lessons": lessons}
        return json.dumps(record, indent=1).encode()

    def _read(self) -> None:
        try:
            record = json.loads(self.path.read_bytes())
            version = record[FORMAT_KEY]
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged() from error
        require_version(version, FORMAT, self.path)
        try:
            self.roster = record["roster"]
            self.aliases = dict(record["aliases"])
            self.lessons = {name: LessonMemory(**lesson) for name, lesson in record["lessons"].items()}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._damaged() from error

    def _damaged(self) -> RetroGamerError:
        return RetroGamerError(
            f"{self.path} is damaged.",
            "It holds what --roster, --student, --column and --out-of said. It has not been changed, nor has any mark.",
            "Put back a copy that works, or move it away and give those options again.",
        )
