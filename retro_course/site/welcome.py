"""The site's first page: its lessons, and where to run the others."""

from urllib.parse import quote

from retro_course.release.edition import TEMPLATES, titles
from retro_course.release.links import Repository
from retro_course.site.archives import Files
from retro_course.student.lab import HOW_A_LESSON_WORKS


def welcome_page(lessons: Files, needs: dict[str, str], repository: Repository | None) -> bytes:
    here = []
    elsewhere = []
    for name, title in titles(lessons).items():
        _, lesson, notebook = name.split("/")
        if lesson in needs:
            links = repository.links(name) if repository else {}
            elsewhere.append({"title": title, "needs": needs[lesson], "links": links})
        else:
            here.append({"title": title, "path": quote(f"{lesson}/{notebook}")})
    template = TEMPLATES.get_template("site_welcome.md")
    how = HOW_A_LESSON_WORKS.read_text(encoding="utf-8")
    return template.render(here=here, elsewhere=elsewhere, repository=repository, how_a_lesson_works=how).encode()
