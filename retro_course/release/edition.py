"""The files of a student edition: the library, and each published lesson with its checks."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import tomlkit

from autograder.checks import MODULES
from retro_course.release.course import EDITION, PACKAGE, Course
from retro_course.release.links import Repository
from retro_course.student.folder import CONFIG, LEFT_BEHIND
from retro_course.student.lab import title_in

# Named one by one, so that nothing new is published by accident.
CODE = ["retro_gamer/**/*", "retro_course/__init__.py", "retro_course/student/**/*", "autograder/*.py"]
CODE += ["autograder/notebook/*", "autograder/checks/__init__.py", "autograder/drivers/__init__.py"]
FROM_EDITION = ["Makefile", "run_lab.py", "environment.yml", "postBuild", "constraints.txt", "hub/*"]
PAGES = ["student", "installing", "glossary", "library", "command-line", "formats"]
FROM_EDITION += [f"docs/{page}.md" for page in PAGES]
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("retro_course.release"), trim_blocks=True, keep_trailing_newline=True
)
IGNORED = b".venv/\n__pycache__/\n.ipynb_checkpoints/\n/work/\nruns/\n"
USES_A_CHECK = re.compile(r"""\b(?:check|diagnose|find_exercise)\(\s*\\?["'](\w+)|\brequire\(([^)]*)""")
IMPORTS_A_CHECK = re.compile(r"autograder\.((?:checks|drivers)\.\w+)")


def lesson_files(released: Path) -> dict[str, bytes]:
    """`released` is the folder that `generated` gave, since notebooks/ may be stale, or worked in."""
    return {f"notebooks/{released.name}/{name}": content for name, content in _under(released, ["**/*"]).items()}


def other_files(course: Course, repository: Repository, lessons: dict[str, bytes]) -> dict[str, bytes]:
    """Whatever goes with the lessons' own files."""
    files = _under(PACKAGE.parent, CODE) | _under(EDITION, FROM_EDITION) | _checks(lessons)
    files["README.md"] = _readme(repository, lessons)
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


def _readme(repository: Repository, lessons: dict[str, bytes]) -> bytes:
    rows = []
    for name in sorted(lessons):
        path = Path(name)
        if path.suffix != ".ipynb" or len(path.parts) != 3:
            continue
        title = title_in(lessons[name]) or path.stem
        row = [re.sub(r"[\\|\[\]<>*_`]", r"\\\g<0>", title)]  # so that Markdown shows it as it is
        if repository.is_on_the_internet():
            row.append(f"[Binder]({repository.binder(f'work/{path.parent.name}/{path.name}')})")
        if repository.hub_url:
            row.append(f"[JupyterHub]({repository.hub(name)})")
        rows.append(row)
    return TEMPLATES.get_template("student_readme.md").render(rows=rows, repository=repository).encode()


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
