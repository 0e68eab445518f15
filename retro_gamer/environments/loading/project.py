"""Read a game's pyproject.toml."""

import tomllib
from pathlib import Path
from typing import Any

from retro_gamer._support.errors import RetroGamerError

_EXAMPLE = '[tool.retro-gamer]\nactions = ["KEY_LEFT", "KEY_RIGHT"]\nreward = "score"'
KEYWORDS = {"actions": 'actions=["KEY_LEFT", "KEY_RIGHT"]', "reward": 'reward="score"'}


class NoTable(RetroGamerError):
    """The game does not describe itself."""


def find_table(folder: Path, module: str) -> tuple[Path, dict[str, Any]]:
    """Look beside the game and, for a package, up to its project's folder (past src/)."""
    depth = module.count(".") + 2 if (folder / "__init__.py").exists() else 0
    seen: list[str] = []
    for path in (place / "pyproject.toml" for place in [folder, *folder.parents[:depth]]):
        if not path.is_file():
            continue
        try:
            tools = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("tool", {})
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise RetroGamerError(
                f"{path} is not valid TOML.",
                f"{error}.",
                f"Save it as UTF-8, and check that plain quotes and brackets come in pairs, as in:\n\n{_EXAMPLE}",
            ) from error
        if isinstance(tools, dict) and isinstance(tools.get("retro-gamer"), dict):
            return path, tools["retro-gamer"]
        seen += [f"[tool.{name}]" for name in tools] if isinstance(tools, dict) else []
    raise NoTable(
        "The game has no [tool.retro-gamer] table.",
        f"No pyproject.toml in {folder} has one." + (f" The tables there are {', '.join(seen)}." if seen else ""),
        f"Give GameEnvironment.load the game's own keys and score, as in {', '.join(KEYWORDS.values())}. "
        "Or run `retro-gamer init` on the game, in a terminal, to write a table.",
    )
