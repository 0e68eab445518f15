"""The files of a student edition: the library, and each published lesson with its checks."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import tomlkit

from autograder.checks import MODULES
from retro_course.release.course import EDITION, PACKAGE, Course
from retro_course.release.generate import NotReleasable, generated
from retro_course.release.links import Repository, own_copy
from retro_course.release.passing import require_passing
from retro_course.student.folder import CONFIG, LEFT_BEHIND
from retro_course.student.lab import title_in

# Named one by one, so that nothing new is published by accident.
LIBRARY = ["retro_gamer/**/*", "autograder/*.py", "autograder/notebook/*"]
LIBRARY += ["autograder/checks/__init__.py", "autograder/drivers/__init__.py"]
COMMAND = ["retro_course/__init__.py", "retro_course/student/**/*"]
FROM_EDITION = ["Makefile", "run_lab.py", "environment.yml", "postBuild", "constraints.txt", "hub/*"]
PAGES = ["student", "installing", "glossary", "library", "command-line", "formats"]
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("retro_course.release"), trim_blocks=True, keep_trailing_newline=True
)
IGNORED = b".venv/\n__pycache__/\n.ipynb_checkpoints/\n/work/\nruns/\n"
IGNORED += b"!/site/**\n"  # many people have git ignore build/, and a site has a folder of that name
USES_A_CHECK = re.compile(r"""\b(?:check|diagnose|find_exercise)\(\s*\\?["'](\w+)|\brequire\(([^)]*)""")
IMPORTS_A_CHECK = re.compile(r"autograder\.((?:checks|drivers)\.\w+)")


def lesson_files(released: Path) -> dict[str, bytes]:
    """`released` is the folder that `generated` gave, since notebooks/ may be stale, or worked in."""
    return {f"notebooks/{released.name}/{name}": content for name, content in _under(released, ["**/*"]).items()}


def passing_lessons(course: Course, lessons: Sequence[str]) -> tuple[dict[str, bytes], list[str]]:
    """Their files, and remarks. A lesson whose own solution fails stops them all."""
    files: dict[str, bytes] = {}
    remarks = []
    try:
        for lesson in lessons:
            with generated(course, lesson) as (folder, scratch):
                remarks += require_passing(course, folder, scratch)
                files |= lesson_files(folder)
    except NotReleasable as error:
        fix = f"{error.fix}\nNo lesson has been published. To publish only others, name each with --lesson."
        raise NotReleasable(error.heading, error.explanation, fix) from error
    return files, remarks


def library_files(lessons: dict[str, bytes]) -> dict[str, bytes]:
    """What these lessons import: the library, and their own checks."""
    return _under(PACKAGE.parent, LIBRARY) | _checks(lessons)


def manual_files() -> dict[str, bytes]:
    return _under(EDITION, [f"docs/{page}.md" for page in PAGES])


def titles(lessons: dict[str, bytes]) -> dict[str, str]:
    """Each notebook's title, written so that Markdown shows it as it is."""
    found = {}
    for name in sorted(lessons):
        path = Path(name)
        if path.suffix == ".ipynb" and len(path.parts) == 3:
            title = title_in(lessons[name]) or path.stem
            found[name] = re.sub(r"[\\|\[\]<>*_`]", r"\\\g<0>", title)
    return found


def other_files(
    course: Course, repository: Repository, lessons: dict[str, bytes], on_site: Sequence[str] = ()
) -> dict[str, bytes]:
    """Whatever goes with the lessons' own files. `on_site` are the lessons that the edition's site has."""
    files = library_files(lessons) | _under(PACKAGE.parent, COMMAND) | _under(EDITION, FROM_EDITION)
    files |= manual_files()
    files["README.md"] = _readme(repository, lessons, on_site)
    files[CONFIG] = _config(course, repository)
    files["pyproject.toml"] = _pyproject()
    files["Makefile"] = files["Makefile"].partition(b"\n# For developers")[0]
    files[".gitignore"] = IGNORED
    return files


def _under(top: Path, patterns: Sequence[str]) -> dict[str, bytes]:
    files = {}
    for pattern in patterns:
        for path in sorted(top.glob(pattern)):
            name = path.relative_to(top)
            if path.is_file() and LEFT_BEHIND.isdisjoint(name.parts):
                files[name.as_posix()] = path.read_bytes()
    return files


def _checks(lessons: dict[str, bytes]) -> dict[str, bytes]:
    """The modules that these lessons' exercises are in, and those that they import."""
    code = b"\n".join(content for name, content in lessons.items() if name.endswith((".ipynb", ".py")))
    text = code.decode(errors="replace")
    names = {name for call in USES_A_CHECK.findall(text) for name in re.findall(r"\w+", " ".join(call))}
    wanted = {f"checks.{MODULES[name]}" for name in names if name in MODULES}
    wanted.update(IMPORTS_A_CHECK.findall(text))
    found: set[str] = set()
    files: dict[str, bytes] = {}
    while wanted - found:
        module = min(wanted - found)
        found.add(module)
        path = "autograder/" + module.replace(".", "/")
        for name, content in _under(PACKAGE.parent, [f"{path}.py", f"{path}/*.py"]).items():
            files[name] = content
            wanted.update(IMPORTS_A_CHECK.findall(content.decode()))
    return files


def _readme(repository: Repository, lessons: dict[str, bytes], on_site: Sequence[str]) -> bytes:
    site = repository.pages() if on_site else None
    rows = []
    for name, title in titles(lessons).items():
        row = [title]
        if site and Path(name).parent.name in on_site:
            row.append(f"[Open]({site}lab/index.html?path={quote(own_copy(name))})")
        elif site:
            row.append("")
        row += [f"[{place}]({link})" for place, link in repository.links(name).items()]
        rows.append(row)
    return TEMPLATES.get_template("student_readme.md").render(rows=rows, repository=repository, site=site).encode()


def _config(course: Course, repository: Repository) -> bytes:
    exchange = course.shared_exchange() if repository.hub_url else None
    template = TEMPLATES.get_template("student_config.py.jinja")
    return template.render(course_id=repr(course.directory().course_id), exchange=repr(str(exchange or ""))).encode()


def _pyproject() -> bytes:
    ours: Any = tomlkit.parse((EDITION / "pyproject.toml").read_bytes()).unwrap()
    del ours["project"]["optional-dependencies"]
    wheel = {
        "packages": ["retro_gamer", "autograder", "retro_course"],
        "shared-data": ours["tool"]["hatch"]["build"]["targets"]["wheel"]["shared-data"],
    }
    ours["tool"] = {"hatch": {"build": {"targets": {"wheel": wheel}}}}
    return tomlkit.dumps(ours).encode()
