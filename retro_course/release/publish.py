"""Add lessons to a student edition, correct them, or take them out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.notebook.stamp import digest
from retro_course.release import offering
from retro_course.release.course import Course
from retro_course.release.edition import lesson_files, other_files, passing_lessons
from retro_course.release.generate import generated
from retro_course.release.links import Repository
from retro_course.release.manifest import Manifest, require_own_folder
from retro_course.release.release import put_in_place
from retro_course.site import deploying
from retro_course.site.building import build_site
from retro_course.site.tools import require_tools
from retro_gamer._support.errors import RetroGamerError


class StudentEdition:
    def __init__(self, course: Course, folder: Path, settings: dict[str, Any]) -> None:
        """`settings` are --repo, --branch, --hub and --site. Those that are left out stay as they were last time."""
        self.course = course
        self.folder = folder.resolve()
        require_own_folder(course, self.folder, "The student edition")
        self.manifest = Manifest.read(self.folder)
        settings = self.manifest.settings | settings
        if "repo" not in settings:
            raise RetroGamerError(
                "--repo is needed the first time.",
                "The links for students are made from it.",
                "Give the address where you will push the folder, in the form https://HOST/OWNER/NAME.",
            )
        self.repository = Repository(settings["repo"], settings.get("branch", "main"), settings.get("hub"))
        self.manifest.settings = {
            "repo": self.repository.url,
            "branch": self.repository.branch,
            "hub": self.repository.hub_url or "",
        }
        self.has_site = bool(settings.get("site"))
        if self.has_site:
            require_tools()
            self.manifest.settings["site"] = "yes"

    def lessons(self) -> list[str]:
        return sorted(self.manifest.lessons())

    def publish(self, lessons: Sequence[str], remove: Sequence[str]) -> list[str]:
        """Lessons that are in neither list stay as they are. Returns remarks."""
        staying = [lesson for lesson in self.lessons() if lesson not in [*lessons, *remove]]
        fresh, remarks = passing_lessons(self.course, lessons)
        left: dict[str, bytes] = {}
        for lesson in staying:
            left |= self._as_published(lesson)
        files = dict(fresh)
        on_site = []
        if self.has_site:
            site = build_site(left | fresh, self.repository)
            on_site = site.lessons
            files |= deploying.files_to_publish(site, self.repository)
            remarks += [*site.remarks(), deploying.how_to_deploy(self.repository)]
        files |= other_files(self.course, self.repository, left | fresh, on_site)
        remarks += self.manifest.write(files, leave=set(left))
        (self.folder / "postBuild").chmod(0o755)
        for lesson in filter(self._is_out_of_date, staying):
            remarks.append(
                f"{lesson} has changed since it was published. To send the correction, add --lesson {lesson}."
            )
        if self.repository.hub_url:
            remarks += self._update_exchange(lessons, remove)
        return remarks

    def _as_published(self, lesson: str) -> dict[str, bytes]:
        names = [name for name in self.manifest.files if name.startswith(f"notebooks/{lesson}/")]
        return {name: (self.folder / name).read_bytes() for name in names if (self.folder / name).is_file()}

    def _is_out_of_date(self, lesson: str) -> bool:
        if lesson not in self.course.lessons():
            return False
        try:
            with generated(self.course, lesson) as (folder, _):
                fresh = lesson_files(folder)
        except RetroGamerError:
            return True  # it is being edited
        return any(self.manifest.files.get(name) != digest(content) for name, content in fresh.items())

    def _update_exchange(self, lessons: Sequence[str], remove: Sequence[str]) -> list[str]:
        if not self.course.shared_exchange():
            return [
                "Students cannot reach your exchange, so each lesson will tell them to hand in a file. For Assignment "
                "List, set c.Exchange.root in nbgrader_config.py to a folder that the hub shares, and publish again."
            ]
        remarks = self.course.back_up()
        for lesson in lessons:
            with generated(self.course, lesson) as (folder, scratch):
                remarks += put_in_place(self.course, folder, scratch)
            offering.offer(self.course, lesson)
        for lesson in remove:
            offering.withdraw(self.course, lesson)
        return remarks
