"""A run folder: config.json, log.txt, metrics.jsonl and checkpoints/. docs/formats.md describes them."""

import itertools
import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import safetensors
import safetensors.numpy

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import read_records, require_version, write_atomically

FORMAT = 1
MOST_CHECKPOINTS, MOST_BYTES = 30, 300 * 2**20
Checkpoint = int | str | os.PathLike[str] | None


class Run:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.config_path, self.log_path = self.folder / "config.json", self.folder / "log.txt"
        self.metrics_path, self.checkpoint_folder = self.folder / "metrics.jsonl", self.folder / "checkpoints"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, so it goes with the process, even after kill -9."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.folder / ".lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise RetroGamerError(
                "Another trainer is using this run.",
                f"Two trainers writing to {self.folder} would overwrite each other's checkpoints.",
                "Stop the other one, or choose another folder.",
            ) from None
        try:
            yield
        finally:
            lock.release()

    def _parts(self) -> list[Path]:
        return [p for p in (self.config_path, self.log_path, self.metrics_path, self.checkpoint_folder) if p.exists()]

    def refuse_strangers(self) -> None:
        """Never write over, or move, files that merely have our names."""
        if self._parts() and not self.checkpoints():
            try:
                json.loads(self.config_path.read_bytes())["retro_gamer_run"]
            except (OSError, ValueError, KeyError, TypeError):
                raise RetroGamerError(
                    f"{self.folder} is not a run.",
                    f"It holds {', '.join(path.name for path in self._parts())}, which training would replace.",
                    "Choose a new or empty folder.",
                ) from None

    def set_aside(self) -> Path | None:
        """Move the run to a new folder beside this one."""
        if not self._parts():
            return None
        names = (self.folder.resolve().with_name(f"{self.folder.resolve().name}.old-{n}") for n in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        aside.mkdir()
        for part in reversed(self._parts()):
            part.rename(aside / part.name)
        return aside

    def checkpoints(self) -> dict[int, Path]:
        """By step, in order."""
        named = ((re.fullmatch(r"step_(\d+)\.safetensors", p.name), p) for p in self.checkpoint_folder.glob("step_*"))
        return dict(sorted((int(match[1]), path) for match, path in named if match))

    def find(self, checkpoint: Checkpoint = None) -> Path:
        """A checkpoint by its step or its file's name, or "first"; by default the last."""
        paths = self.checkpoints()
        if not paths:
            raise RetroGamerError(
                f"There is no trained agent in {self.folder}.",
                "It has no checkpoints." if self.folder.is_dir() else "There is no such folder.",
                "Check the path, or train one with `retro-gamer train GAME --run DIR`.",
            )
        word = (
            "last"
            if checkpoint is None
            else Path(str(checkpoint)).name.removesuffix(".safetensors").removeprefix("step_")
        )
        word = word.replace(",", "").lower()
        step = (
            int(word) if word.isdecimal() else {"first": min(paths), "last": max(paths), "latest": max(paths)}.get(word)
        )
        if step not in paths:
            raise RetroGamerError(
                f"This run has no checkpoint {checkpoint}.",
                f"Its checkpoints are at steps {', '.join(map(str, paths))}.",
                'Give one of those, or "first" or "last".',
            )
        return paths[step]

    def load(self, checkpoint: Checkpoint = None) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """A checkpoint's arrays and its record. The file holds only numbers and JSON, so no code runs."""
        path = self.find(checkpoint)
        try:
            with safetensors.safe_open(path, "numpy") as file:
                record = json.loads(file.metadata()["retro_gamer"])
                require_version(record["retro_gamer_run"], FORMAT, path)
                return {name: file.get_tensor(name) for name in file.keys()}, record  # noqa: SIM118
        except (safetensors.SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
            raise RetroGamerError(
                f"The checkpoint {path.name} is damaged.",
                f"Reading {path} failed: {error}. It has not been changed.",
                "Copy it again, or move it out of the folder to use the one before.",
            ) from error

    def write_config(self, config: dict[str, Any]) -> None:
        write_atomically(self.config_path, json.dumps({"retro_gamer_run": FORMAT, **config}, indent=2).encode() + b"\n")

    def save(self, step: int, arrays: dict[str, np.ndarray], record: dict[str, Any]) -> None:
        self.checkpoint_folder.mkdir(exist_ok=True)
        content = safetensors.numpy.save(arrays, {"retro_gamer": json.dumps({"retro_gamer_run": FORMAT, **record})})
        write_atomically(self.checkpoint_folder / f"step_{step:09}.safetensors", content)
        paths = self.checkpoints()
        while len(paths) > max(3, min(MOST_CHECKPOINTS, MOST_BYTES // len(content))):
            # Drop the one whose neighbours are closest, so that the first, the last and the story between remain.
            steps = list(paths)
            crowded = min(range(1, len(steps) - 1), key=lambda i: math.cbrt(steps[i + 1]) - math.cbrt(steps[i - 1]))
            paths.pop(steps[crowded]).unlink()

    def metrics(self) -> list[dict[str, Any]]:
        return read_records(self.metrics_path)

    def log(self, line: str) -> None:
        with open(self.log_path, "a", encoding="utf-8") as file:
            file.write(line + "\n")
