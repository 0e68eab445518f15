"""The parts of a picture, as plain data. svg.py draws them, and so can figure.py, with matplotlib."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from retro.game import Game

from retro_gamer.environments import render

Panel = dict[str, Any]
# Viridis gets steadily lighter, and Okabe and Ito's colours stay distinct, for every common kind of colour blindness.
VALUE_COLOURS = [(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)]
LINE_COLOURS = ["#2b8fd6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#999999"]
CURVE_POINTS = 200
LARGEST_DRAWN = 1e100  # beyond it are NaN, infinity, and numbers that would overflow an axis
KEY_LABELS = {"KEY_LEFT": "←", "KEY_DOWN": "↓", "KEY_RIGHT": "→", "KEY_UP": "↑", " ": "space", None: "nothing"}


def key_label(key: Any) -> str:
    return KEY_LABELS.get(key) or str(key).removeprefix("KEY_")


def number(value: float, digits: int = 3) -> str:
    return f"{value + 0.0:.{digits}f}" if abs(value) < 10 else f"{value:.1f}" if abs(value) < 1e4 else f"{value:.0e}"


def _hex(colour: Sequence[float]) -> str:
    return "#" + "".join(f"{round(part):02x}" for part in colour)


def shade(value: float, low: float, high: float) -> dict[str, str]:
    """A value's fill, and an ink that can be read on it."""
    share = (value - low) / (high - low) if high > low else 0.0
    share = min(1, max(0, share)) if math.isfinite(share) else 0.0
    fill = [np.interp(share, np.linspace(0, 1, len(VALUE_COLOURS)), part) for part in zip(*VALUE_COLOURS, strict=True)]
    return {"fill": _hex(fill), "ink": "#000000" if share > 0.5 else "#ffffff"}


LEGEND_COLOURS = [shade(step, 0, 23)["fill"] for step in range(24)]


def grid(title: str, width: int, height: int, cells: Sequence[Mapping[str, Any]], **more: Any) -> Panel:
    """A cell has x and y, and any of: fill, ink, text (large), below (small), corner (small), ring and agent."""
    return {"kind": "grid", "title": title, "width": int(width), "height": int(height), "cells": list(cells), **more}


def legend(low: float, high: float) -> dict[str, Any]:
    return {"low": number(low), "high": number(high), "colours": LEGEND_COLOURS}


def game_board(game: Game, title: str = "") -> Panel:
    """A retro game as a terminal would show it."""
    cells = [
        {
            "x": int(x),
            "y": int(y),
            "text": character,
            "ink": _hex(ink),
            "fill": _hex(ink if character == "█" else paper),
        }
        for (x, y), (character, ink, paper) in render.coloured_cells(game).items()
    ]
    width, height = game.view_size
    return grid(title, width, height, cells, paper=_hex(render.colours(game.color)[1]))


def text_board(title: str, text: str) -> Panel:
    """Lines of text, with a cell for each character."""
    lines = text.strip("\n").splitlines() or [" "]
    cells = [
        {"x": x, "y": y, "text": character, "ink": "#ffffff", "fill": "#000000"}
        for y, line in enumerate(lines)
        for x, character in enumerate(line)
        if character != " "
    ]
    return grid(title, max(map(len, lines)), len(lines), cells, paper="#000000")


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]], marked: Sequence[int] = ()) -> Panel:
    """`marked` is the (row, column) to highlight."""
    return {"kind": "table", "title": title, "columns": list(columns), "rows": list(rows), "marked": list(marked)}


def q_bars(values: Mapping[Any, float]) -> Panel:
    finite = {key_label(name): float(value) if math.isfinite(value) else 0.0 for name, value in values.items()}
    rows = [{"name": name, "value": value, "text": number(value)} for name, value in finite.items()]
    return {"kind": "bars", "title": "Q-values", "rows": rows, "colour": LINE_COLOURS[0], "best": LINE_COLOURS[1]}


def strip(title: str, groups: Mapping[str, Sequence[float]], paired: bool = False) -> Panel:
    """A dot for each value, and a bar at the mean."""
    drawn = [
        {"name": name, "values": list(values), "colour": LINE_COLOURS[i % len(LINE_COLOURS)]}
        for i, (name, values) in enumerate(groups.items())
    ]
    return {"kind": "strip", "title": title, "groups": drawn, "paired": paired}


def image(title: str, pixels: np.ndarray) -> Panel:
    from PIL import Image  # the first lessons do without it

    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "png", compress_level=1)  # it may be one of 50 a second
    return {
        "kind": "image",
        "title": title,
        "width": pixels.shape[1],
        "height": pixels.shape[0],
        "png": base64.b64encode(png.getvalue()).decode(),
    }


def note(text: str) -> Panel:
    return {"kind": "note", "text": text}


def curve(title: str, x_label: str, lines: Mapping[str, tuple[ArrayLike, ...]]) -> Panel:
    """Each line is (xs, ys). Long ones are averaged in runs, so that a picture's size does not grow with training."""
    drawn = []
    for i, (name, (xs, ys)) in enumerate(lines.items()):
        points = np.column_stack([xs, ys]).astype(float)
        points = points[(np.abs(points) < LARGEST_DRAWN).all(axis=1)]
        if len(points) > CURVE_POINTS:
            starts = np.linspace(0, len(points), CURVE_POINTS, endpoint=False).astype(int)
            points = np.add.reduceat(points, starts) / np.diff([*starts, len(points)])[:, None]
        drawn.append({"name": name, "colour": LINE_COLOURS[i % len(LINE_COLOURS)], "points": points.tolist()})
    return {"kind": "curve", "title": title, "x_label": x_label, "lines": drawn}


def smoothed(values: Sequence[float], window: int = 20) -> tuple[Sequence[float], Sequence[float]]:
    """A line for `curve`: each value averaged with up to `window - 1` before it, against its count from 1."""
    totals = np.concatenate([[0], np.cumsum(values)])
    counts = np.arange(1, len(values) + 1)
    starts = np.maximum(counts - window, 0)
    return counts.tolist(), ((totals[counts] - totals[starts]) / (counts - starts)).tolist()
