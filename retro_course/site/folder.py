"""A site in a folder of its own, as `retro-course site` keeps it."""

from collections.abc import Sequence
from pathlib import Path

from retro_course.release.course import Course
from retro_course.release.edition import passing_lessons
from retro_course.release.manifest import Manifest, require_own_folder
from retro_course.site.building import build_site
from retro_course.site.tools import require_tools
from retro_gamer._support.errors import RetroGamerError

SEPARATOR = "/"  # no lesson's name has one


class SiteManifest(Manifest):
    NAME = ".site.json"
    KEY = "retro_course_site"
    FORMAT = 1


class SiteFolder:
    def __init__(self, course: Course, folder: Path) -> None:
        self.course = course
        self.folder = folder.resolve()
        require_own_folder(course, self.folder, "A site")
        self.manifest = SiteManifest.read(self.folder)
        self._require_no_other_site()
        require_tools()

    def _require_no_other_site(self) -> None:
        if (self.folder / "index.html").exists() and not (self.folder / SiteManifest.NAME).exists():
            raise RetroGamerError(
                f"{self.folder} already holds a website.",
                "It has an index.html that `retro-course site` did not write. Nothing has been changed.",
                f"Give a new folder, such as {self.folder / 'rl'}. If `publish --site` wrote it, publish again.",
            )

    def lessons(self) -> list[str]:
        """All that have been asked for, whether or not they run there."""
        return list(filter(None, self.manifest.settings.get("lessons", "").split(SEPARATOR)))

    def build(self, add: Sequence[str], remove: Sequence[str]) -> list[str]:
        """Every lesson is made afresh from its source. Returns remarks."""
        wanted = [
            lesson for lesson in self.course.lessons() if lesson in [*self.lessons(), *add] and lesson not in remove
        ]
        lessons, remarks = passing_lessons(self.course, wanted)
        site = build_site(lessons)
        if not site.lessons:
            raise RetroGamerError(
                "The site would have no lesson that runs in a browser.",
                " ".join([*(f"{lesson} needs {need}." for lesson, need in site.needs.items()), "Nothing was changed."]),
                "Leave out --lesson, for all that do run there. For the others, see `retro-course publish`.",
            )
        self.manifest.settings = {"lessons": SEPARATOR.join(wanted)}
        remarks += self.manifest.write(site.files, leave=set())
        return [*remarks, *site.remarks(), f"The site has {', '.join(site.lessons)}."]
