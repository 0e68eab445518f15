"""A run's metrics.jsonl: its learning curve, with one point on each line."""

import json
import warnings
from pathlib import Path

from retro_gamer._support.files import write_atomically
from retro_gamer.training.progress import Point

ALWAYS_NUMBERS = ("steps", "episodes", "seconds")
NUMBERS_OR_NONE = ("reward", "length")


def read_points(path: Path, last_step: int) -> list[Point]:
    points: list[Point] = []
    damaged = []
    for number, line in enumerate(_lines(path), start=1):
        point = _point_in(line)
        if point is None:
            if line.strip():
                damaged.append(number)
            continue
        # Format 1 kept its stale points when a run went back to a checkpoint. The later line is the true one.
        while points and points[-1]["steps"] >= point["steps"]:
            points.pop()
        points.append(point)
    if damaged:
        warnings.warn(
            f"{path} has {len(damaged)} damaged lines, starting at line {damaged[0]}. The curve is drawn without them.",
            stacklevel=2,
        )
    return [point for point in points if point["steps"] <= last_step]


def drop_points_after(path: Path, step: int) -> None:
    """Every other line stays as it is, damaged or not."""
    lines = _lines(path)
    kept = [line for line in lines if not _is_after(line, step)]
    if len(kept) < len(lines):
        write_atomically(path, b"".join(kept))


def _is_after(line: bytes, step: int) -> bool:
    point = _point_in(line)
    return point is not None and point["steps"] > step


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines(keepends=True) if path.exists() else []


def _point_in(line: bytes) -> Point | None:
    try:
        point = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(point, dict) or not point.keys() >= {*ALWAYS_NUMBERS, *NUMBERS_OR_NONE}:
        return None
    has_its_counts = all(isinstance(point[name], int | float) for name in ALWAYS_NUMBERS)
    has_only_numbers = all(isinstance(value, int | float | None) for value in point.values())
    return point if has_its_counts and has_only_numbers else None
