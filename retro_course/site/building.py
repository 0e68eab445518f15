"""Put a site's files together."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from retro_course.release.edition import library_files, manual_files
from retro_course.release.links import Repository, own_copy
from retro_course.site import python
from retro_course.site.app import WELCOME, app_files
from retro_course.site.archives import Files, under
from retro_course.site.downloads import download_pyodide, download_wheels
from retro_course.site.rehearsal import rehearse
from retro_course.site.welcome import welcome_page


@dataclass
class Site:
    files: Files
    lessons: list[str]  # those that run there
    needs: dict[str, str]  # what each of the others needs

    def remarks(self) -> list[str]:
        remarks = []
        for need in sorted(set(self.needs.values())):
            lessons = ", ".join(lesson for lesson in self.needs if self.needs[lesson] == need)
            remarks.append(f"A browser has no {need}, so the site only says where to run {lessons}.")
        return remarks


def build_site(lessons: Files, repository: Repository | None = None) -> Site:
    """`lessons` are the files of a student edition's notebooks/. The site gets those that can run in a browser."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        pyodide = download_pyodide(scratch)
        wheels = download_wheels(scratch)
        packages = python.packages_in(wheels) | python.start_up_files()
        rehearsal = rehearse(scratch, pyodide, packages | library_files(lessons), lessons)
        needs = {lesson: _in_words(lacking) for lesson, lacking in sorted(rehearsal.lacking.items()) if lacking}
        published = {name: content for name, content in lessons.items() if name.split("/")[1] not in needs}
        # Corrections come from these, so they go with the library, where a browser cannot save over them.
        course = library_files(published) | published
        runtime, kernel_settings = python.python_files(pyodide, packages, course, rehearsal.bytecode)
        own_copies = {own_copy(name): content for name, content in published.items()}
        contents = own_copies | manual_files() | {WELCOME: welcome_page(lessons, needs, repository)}
        files = app_files(scratch, wheels, contents, kernel_settings) | under(python.FOLDER, runtime)
    files[".nojekyll"] = b""  # or GitHub Pages would leave out every name that starts with an underscore
    return Site(files, sorted(rehearsal.lacking.keys() - needs.keys()), needs)


def _in_words(lacking: list[str]) -> str:
    """Wherever there is torch, there is the rest of the course's install."""
    return "torch" if "torch" in lacking else " and ".join(lacking)
