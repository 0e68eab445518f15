"""Write the student edition: the chosen lessons, the library and the visible checks."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from retro_course.release.course import EDITION, PACKAGE, Course
from retro_course.release.generate import generated
from retro_course.release.links import Repository
from retro_course.student.folder import PUBLISHED
from retro_course.student.lab import title_of
from retro_gamer.errors import RetroGamerError
from retro_gamer.files import require_version, write_atomically

FORMAT = 1
# Named one by one, so that nothing new is published by accident.
CODE = ["retro_gamer/**/*", "retro_course/__init__.py", "retro_course/student/*", "autograder/*.py"]
CODE += ["autograder/notebook/*", "autograder/drivers/*.py", "autograder/checks/**/*.py"]
FROM_EDITION = [
    "environment.yml",
    "postBuild",
    "constraints.txt",
    "docs/student.md",
    "docs/library.md",
    "docs/command-line.md",
    "docs/formats.md",
]
README = Path(__file__).with_name("student_readme.md")


def publish(course: Course, folder: Path, repository: Repository, lessons: Sequence[str]) -> list[str]:
    """Returns remarks. A file that was changed or added since the last time is never replaced or removed."""
    folder = folder.resolve()
    holds_course = course.top.is_relative_to(folder)
    is_in_lessons = any(folder.is_relative_to(part) for part in (course.sources, course.released, course.work))
    if holds_course or is_in_lessons:
        raise RetroGamerError(
            "The student edition needs a folder of its own.",
            f"{folder} is part of your course.",
            "Give a new one, such as ../rl-students.",
        )
    ours = _read_manifest(folder)
    files = _edition(course, repository, lessons)
    remarks = []
    for name in sorted(ours.keys() | files.keys()):
        path = folder / name
        content = files.get(name)
        unchanged = {ours.get(name)}
        if content is not None:
            unchanged.add(_digest(content))
        if os.path.lexists(path) and _digest(path.read_bytes()) not in unchanged:
            remarks.append(f"Kept {name}, which someone has changed. Move it away, and publish again, to replace it.")
        elif content is None:
            path.unlink(missing_ok=True)
            del ours[name]
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            ours[name] = _digest(content)
    (folder / "postBuild").chmod(0o755)
    manifest = json.dumps({"retro_course_edition": FORMAT, "files": ours}, indent=1)
    write_atomically(folder / PUBLISHED, f"{manifest}\n".encode())
    return remarks


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]  # git may change line ends


def _read_manifest(folder: Path) -> dict[str, str]:
    if not (folder / PUBLISHED).exists():
        if (folder / "source_notebooks").exists():
            raise RetroGamerError(
                f"{folder} holds solutions.", "It has a source_notebooks folder.", "Give a new folder."
            )
        return {}
    try:
        manifest = json.loads((folder / PUBLISHED).read_bytes())
        version = manifest["retro_course_edition"]
        files = dict(manifest["files"])
    except (ValueError, KeyError, TypeError) as error:
        raise RetroGamerError(
            f"{folder / PUBLISHED} is damaged.",
            "It says which files are safe to replace.",
            "Restore it from git, or give a new folder.",
        ) from error
    require_version(version, FORMAT, folder / PUBLISHED)
    return {name: digest for name, digest in files.items() if (folder / name).resolve().is_relative_to(folder)}


def _under(top: Path, patterns: Sequence[str]) -> dict[str, bytes]:
    paths = (path for pattern in patterns for path in sorted(top.glob(pattern)))
    return {
        path.relative_to(top).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }


def _edition(course: Course, repository: Repository, lessons: Sequence[str]) -> dict[str, bytes]:
    files = _under(PACKAGE.parent, CODE) | _under(EDITION, FROM_EDITION)
    rows = []
    for lesson in lessons:
        with generated(course, lesson) as (released, _):  # afresh: notebooks/ may be stale, or worked in
            for name, content in _under(released, ["**/*"]).items():
                files[f"notebooks/{lesson}/{name}"] = content
            for notebook in sorted(released.glob("*.ipynb")):
                rows.append(_row_of_links(repository, lesson, notebook))
    readme = README.read_text(encoding="utf-8").format(
        rows="\n".join(rows), url=repository.url, name=repository.name, hub=repository.hub_note()
    )
    ignored = b".venv/\n__pycache__/\n.ipynb_checkpoints/\n/work/\nruns/\n"
    return files | {"README.md": readme.encode(), "pyproject.toml": _pyproject(), ".gitignore": ignored}


def _row_of_links(repository: Repository, lesson: str, notebook: Path) -> str:
    title = re.sub(r"[\\|\[\]<>*_`]", r"\\\g<0>", title_of(notebook))  # so that Markdown shows it as it is
    binder = repository.binder(f"work/{lesson}/{notebook.name}")
    hub = repository.hub(f"notebooks/{lesson}/{notebook.name}")
    return f"| {title} | [Binder]({binder}) | [JupyterHub]({hub}) |"


def _pyproject() -> bytes:
    ours: Any = tomlkit.parse((EDITION / "pyproject.toml").read_bytes()).unwrap()
    del ours["project"]["optional-dependencies"]
    ours["tool"] = {
        "hatch": {"build": {"targets": {"wheel": {"packages": ["retro_gamer", "autograder", "retro_course"]}}}}
    }
    return tomlkit.dumps(ours).encode()
