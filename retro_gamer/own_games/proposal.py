"""A proposed [tool.retro-gamer] table: how it is shown, and how it is saved."""

import codecs
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically
from retro_gamer.environments.metadata import GameMetadata


@dataclass(repr=False)
class Proposal:
    """`table` has only the keys that `existing`, the table already in `path`, lacks.

    `confidence` says, of each key that was guessed, how sure that is and why.
    """

    game: str
    path: Path
    existing: dict[str, Any]
    table: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    confidence: dict[str, tuple[str, str]] = field(default_factory=dict)
    folder: Path | None = None  # where the factory is
    obstacle: RetroGamerError | None = None  # why it cannot be written

    def __repr__(self) -> str:
        table = tomlkit.dumps({"tool": {"retro-gamer": self.existing | self.table}})
        return self._among_remarks(table)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook shows the table as the call that loads the game."""
        arguments = [json.dumps(self.game, ensure_ascii=False)]
        for key, value in self.table.items():
            arguments.append(f"{key}={json.dumps(value, ensure_ascii=False)}")
        lines = "".join(f"    {argument},\n" for argument in arguments)
        printer.text(self._among_remarks(f"GameEnvironment.load(\n{lines})\n"))

    def _among_remarks(self, description: str) -> str:
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        rows = [f"  {key:<15} {level}: {why}." for key, (level, why) in self.confidence.items() if key in self.table]
        sureness = ["How sure this is:", *rows, ""] if rows else []
        return "\n".join([*self.notes, "", description, *sureness, *warnings]).strip()

    def guess(self, key: str, value: Any, level: str, why: str) -> None:
        self.table[key] = value
        self.confidence[key] = (level, why)

    @property
    def metadata(self) -> GameMetadata:
        metadata = GameMetadata(**self.existing | self.table)
        is_script = metadata.factory.endswith(".py")
        metadata.folder = self.path.parent if is_script else self.folder
        return metadata

    def write(self) -> None:
        """Add the new keys, and leave everything else in the file as it is."""
        if self.obstacle:
            raise self.obstacle
        content = self.path.read_bytes() if self.path.exists() else b""
        document = tomlkit.parse(content.decode("utf-8-sig"))
        if "tool" not in document:
            document["tool"] = tomlkit.table(is_super_table=True)
        tools: Any = document["tool"]
        if self.existing:
            tools["retro-gamer"].update(self.table)
        else:
            tools["retro-gamer"] = self.table
        text = document.as_string()
        if b"\r\n" in content:
            text = re.sub(r"(?<!\r)\n", "\r\n", text)
        encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        write_atomically(self.path.resolve(), text.encode(encoding))
