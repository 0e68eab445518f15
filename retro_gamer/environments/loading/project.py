"""Read a game's pyproject.toml."""

import tomllib
from pathlib import Path
from typing import Any

from retro_gamer._support.errors import RetroGamerError

_EXAMPLE = '[tool.retro-gamer]\nactions = ["KEY_LEFT", "KEY_RIGHT"]\nreward = "score"'
KEYWORDS = {"actions": 'actions=["KEY_LEFT", "KEY_RIGHT"]', "reward": 'reward="score"'}


class NoTable(RetroGamerError):
    """The game does not describe itself."""


def project_files(folder: Path, module: str) -> list[Path]:
    """Look beside the game and, for a package, up to its project's folder (past src/)."""
    depth = module.count(".") + 2 if (folder / "__init__.py").exists() else 0
    paths = [place / "pyproject.toml" for place in [folder, *folder.parents[:depth]]]
    return [path for path in paths if path.is_file()]


def find_table(folder: Path, module: str) -> tuple[Path, dict[str, Any]]:
    seen: list[str] = []
    for path in project_files(folder, module):
        table = _section(path, "tool.retro-gamer")
        if table is not None:
            return path, table
        seen += [f"[tool.{name}]" for name in _section(path, "tool") or {}]
    raise NoTable(
        "The game has no [tool.retro-gamer] table.",
        f"No pyproject.toml in {folder} has one." + (f" The tables there are {', '.join(seen)}." if seen else ""),
        f"Give GameEnvironment.load the game's own keys and score, as in {', '.join(KEYWORDS.values())}. "
        "Or run `retro-gamer init` on the game, in a terminal, to write a table.",
    )


def commands(folder: Path) -> list[str]:
    """The "module:attr" of each command that the project installs, with any called `play` first."""
    scripts: dict[str, Any] = {}
    for path in project_files(folder, ""):
        scripts = scripts or _section(path, "project.scripts") or _section(path, "tool.poetry.scripts") or {}
    names = sorted(scripts, key=lambda name: name != "play")
    return [scripts[name] for name in names if isinstance(scripts[name], str)]


def _section(path: Path, name: str) -> dict[str, Any] | None:
    try:
        section: Any = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise RetroGamerError(
            f"{path} is not valid TOML.",
            f"{error}.",
            f"Save it as UTF-8, and check that plain quotes and brackets come in pairs, as in:\n\n{_EXAMPLE}",
        ) from error
    for part in name.split("."):
        section = section.get(part)
        if not isinstance(section, dict):
            return None
    return section
