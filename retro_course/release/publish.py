"""Write the student edition: the chosen lessons, the library and the visible checks."""

import hashlib
import json
import os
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
CODE += ["autograder/drivers/*.py"]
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
    if (
        folder == course.top
        or folder in course.top.parents
        or any(folder.is_relative_to(p) for p in (course.sources, course.released, course.work))
    ):
        raise RetroGamerError(
            "The student edition needs a folder of its own.",
            f"{folder} is part of your course.",
            "Give a new one, such as ../rl-students.",
        )
    ours, files, remarks = _read_manifest(folder), _edition(course, repository, lessons), []
    for name in sorted(ours.keys() | files.keys()):
        path, content = folder / name, files.get(name)
        if os.path.lexists(path) and _digest(path.read_bytes()) not in (
            ours.get(name),
            content is not None and _digest(content),
        ):
            remarks.append(f"Kept {name}, which someone has changed. Move it away, and publish again, to replace it.")
        elif content is None:
            path.unlink(missing_ok=True)
            del ours[name]
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            ours[name] = _digest(content)
    (folder / "postBuild").chmod(0o755)
    write_atomically(
        folder / PUBLISHED, json.dumps({"retro_course_edition": FORMAT, "files": ours}, indent=1).encode() + b"\n"
    )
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
        version, files = manifest["retro_course_edition"], dict(manifest["files"])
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
    files, rows = _under(PACKAGE.parent, [*CODE, "autograder/checks/**/*.py"]) | _under(EDITION, FROM_EDITION), []
    for lesson in lessons:
        with generated(course, lesson) as (released, _):  # afresh: notebooks/ may be stale, or worked in
            files |= {f"notebooks/{lesson}/{name}": content for name, content in _under(released, ["**/*"]).items()}
            for notebook in sorted(released.glob("*.ipynb")):
                path, title = (
                    f"{lesson}/{notebook.name}",
                    "".join(f"\\{c}" if c in "\\|[]<>*_`" else c for c in title_of(notebook)),
                )
                rows.append(
                    f"| {title} | [Binder]({repository.binder(f'work/{path}')}) | [JupyterHub]({repository.hub(f'notebooks/{path}')}) |"
                )
    readme = README.read_text(encoding="utf-8").format(
        rows="\n".join(rows), url=repository.url, name=repository.name, hub=repository.hub_note()
    )
    ignored = b".venv/\n__pycache__/\n.ipynb_checkpoints/\n/work/\nruns/\n"
    return files | {"README.md": readme.encode(), "pyproject.toml": _pyproject(), ".gitignore": ignored}


def _pyproject() -> bytes:
    ours: Any = tomlkit.parse((EDITION / "pyproject.toml").read_bytes()).unwrap()
    del ours["project"]["optional-dependencies"]
    ours["tool"] = {
        "hatch": {"build": {"targets": {"wheel": {"packages": ["retro_gamer", "autograder", "retro_course"]}}}}
    }
    return tomlkit.dumps(ours).encode()
