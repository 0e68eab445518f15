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

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import append_records, require_version, write_atomically
from retro_gamer.environments.engine import GameCrashed
from retro_gamer.training import curve_file

FORMAT = 3
MOST_CHECKPOINTS = 30
MOST_BYTES = 300 * 2**20
Folder = str | os.PathLike[str]
Checkpoint = int | str | os.PathLike[str] | None


class Diverged(RetroGamerError):
    """What the learner has learned means nothing now."""


class Run:
    def __init__(self, folder: Folder) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.config_path = self.folder / "config.json"
        self.log_path = self.folder / "log.txt"
        self.metrics_path = self.folder / "metrics.jsonl"
        self.checkpoint_folder = self.folder / "checkpoints"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, so it goes with the process, even after kill -9."""
        import filelock  # a browser has neither this nor safetensors, and its lessons keep no runs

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
        folder = self.folder.resolve()
        names = (folder.with_name(f"{folder.name}.old-{number}") for number in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        aside.mkdir()
        for part in reversed(self._parts()):
            part.rename(aside / part.name)
        return aside

    def checkpoints(self) -> dict[int, Path]:
        """By step, in order."""
        paths = {}
        for path in self.checkpoint_folder.glob("step_*"):
            if match := re.fullmatch(r"step_(\d+)\.safetensors", path.name):
                paths[int(match[1])] = path
        return dict(sorted(paths.items()))

    def last_step(self) -> int | None:
        return max(self.checkpoints(), default=None)

    def find(self, checkpoint: Checkpoint = None) -> Path:
        return self.checkpoints()[self.step_of(checkpoint)]

    def step_of(self, checkpoint: Checkpoint) -> int:
        """A checkpoint is given by its step or its file's name, or as "first". None is the last."""
        paths = self.checkpoints()
        if not paths:
            raise RetroGamerError(
                f"There is no trained agent in {self.folder}.",
                "It has no checkpoints." if self.folder.is_dir() else "There is no such folder.",
                "Check the path, or train one with `retro-gamer train GAME --run DIR`.",
            )
        name = "last" if checkpoint is None else Path(str(checkpoint)).name
        word = name.removesuffix(".safetensors").removeprefix("step_").replace(",", "").lower()
        named_steps = {"first": min(paths), "last": max(paths), "latest": max(paths)}
        step = int(word) if word.isdecimal() else named_steps.get(word)
        if step is None or step not in paths:
            raise RetroGamerError(
                f"This run has no checkpoint {checkpoint}.",
                f"Its checkpoints are at steps {', '.join(map(str, paths))}.",
                'Give one of those, or "first" or "last".',
            )
        return step

    def load(self, checkpoint: Checkpoint = None) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """A checkpoint's arrays and its record. The file holds only numbers and JSON, so no code runs."""
        import safetensors

        path = self.find(checkpoint)
        try:
            with safetensors.safe_open(path, "numpy") as file:
                record = json.loads(file.metadata()["retro_gamer"])
                require_version(record["retro_gamer_run"], FORMAT, path)
                if record["retro_gamer_run"] == 1:
                    _upgrade_format_1(record)
                if record["retro_gamer_run"] <= 2:
                    _upgrade_format_2(record)
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (safetensors.SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
            raise _damaged(path, f"Reading {path} failed: {error}.") from error
        if name := _not_finite(arrays):
            raise _damaged(path, f"In {path}, {name} holds NaN or infinity, so an agent's choices would mean nothing.")
        return arrays, record

    def write_config(self, config: dict[str, Any]) -> None:
        write_atomically(self.config_path, json.dumps({"retro_gamer_run": FORMAT, **config}, indent=2).encode() + b"\n")

    def save(self, step: int, arrays: dict[str, np.ndarray], record: dict[str, Any]) -> None:
        import safetensors.numpy

        if name := _not_finite(arrays):
            raise Diverged(
                "The learning has diverged.",
                f"By step {step:,}, {name} held NaN or infinity. The run is back at its last checkpoint.",
                "Try a lower learning rate, or a lower gamma. If the update or the loss is your own, check it.",
            )
        self.checkpoint_folder.mkdir(exist_ok=True)
        content = safetensors.numpy.save(arrays, {"retro_gamer": json.dumps({"retro_gamer_run": FORMAT, **record})})
        write_atomically(self.checkpoint_folder / f"step_{step:09}.safetensors", content)
        how_many_fit = min(MOST_CHECKPOINTS, MOST_BYTES // len(content))
        self._thin(keep=max(3, how_many_fit))

    def _thin(self, keep: int) -> None:
        """The first and the last stay. The rest are spread evenly over the cube root of the step.

        So early ones, between which an agent changes most, stay closer together than late ones.
        """
        paths = self.checkpoints()
        while len(paths) > keep:
            steps = list(paths)
            gaps_if_dropped = {
                step: math.cbrt(after) - math.cbrt(before)
                for before, step, after in zip(steps, steps[1:], steps[2:], strict=False)
            }
            most_crowded = min(gaps_if_dropped, key=gaps_if_dropped.__getitem__)
            paths.pop(most_crowded).unlink()

    def metrics(self) -> list[dict[str, Any]]:
        """The learning curve, as far as the last checkpoint."""
        return curve_file.read_points(self.metrics_path, self.last_step() or 0)

    def add_points(self, points: list[dict[str, Any]]) -> None:
        append_records(self.metrics_path, points)

    def drop_points_after(self, step: int) -> None:
        curve_file.drop_points_after(self.metrics_path, step)

    def log(self, line: str) -> None:
        with open(self.log_path, "a", encoding="utf-8") as file:
            file.write(line + "\n")

    def report_crash(self, crash: GameCrashed, step: int) -> None:
        """Keep what repeats it, and have the error say so."""
        path = self.folder / "crash.json"
        write_atomically(path, json.dumps({"error": crash.heading, "seed": crash.seed, "keys": crash.keys}).encode())
        crash.fix += f" The run is kept, at step {step:,}, and the seed and keys are in {path}."
        self.log(str(crash))


def _upgrade_format_1(record: dict[str, Any]) -> None:
    """It had one learner, and these settings were fixed. The file itself is left as it is."""
    fixed = {"scale_rewards": True, "scale_inputs": True, "optimizer": "adam"}
    record["learner"] = "dqn"
    record["own_parts"] = []
    record["identity"] |= fixed | {"network": None}
    record["settings"] |= fixed


def _upgrade_format_2(record: dict[str, Any]) -> None:
    """Its DQN had one kind of network."""
    if record["learner"] == "dqn":
        record["identity"] |= {"waves": False, "table": False}


def _not_finite(arrays: dict[str, np.ndarray]) -> str | None:
    """The name of an array that holds NaN or infinity."""
    return next((name for name, array in arrays.items() if not np.isfinite(array).all()), None)


def _damaged(path: Path, explanation: str) -> RetroGamerError:
    return RetroGamerError(
        f"The checkpoint {path.name} is damaged.",
        f"{explanation} It has not been changed.",
        "Copy it again, or move it out of the folder to use the one before.",
    )
