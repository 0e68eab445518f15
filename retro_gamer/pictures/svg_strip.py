"""Draw a strip panel as SVG: for each group, a column of dots and a bar at their mean."""

import statistics
import textwrap
from collections.abc import Mapping
from typing import Any

from retro_gamer.pictures.markup import Drawing, Markup, element, text, text_width
from retro_gamer.pictures.panels import LARGEST_DRAWN, Panel
from retro_gamer.pictures.svg_curve import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH, Axis, rules, thin_line

NAME_ROW = 15  # pixels
FEWEST_LETTERS = 6  # in a row of a group's name
GOLDEN_RATIO = 0.618  # steps of this size spread dots evenly, however many there are


def draw_strip(panel: Panel) -> Drawing:
    groups = panel["groups"]
    y_axis = Axis([value for group in groups for value in _drawable(group)], HEIGHT - BOTTOM, TOP)
    column = max((WIDTH - LEFT - RIGHT) / max(1, len(groups)), text_width("0" * FEWEST_LETTERS))
    middles = [LEFT + (i + 0.5) * column for i in range(len(groups))]
    right = max(WIDTH - RIGHT, LEFT + column * len(groups))
    strip = Drawing(right + RIGHT, HEIGHT, rules(y_axis, right))
    if panel["paired"]:
        for pair in zip(*(group["values"] for group in groups), strict=False):
            ends = [(x, y) for x, y in zip(middles, pair, strict=True) if abs(y) < LARGEST_DRAWN]
            strip.parts.append(thin_line([f"{x:.1f} {y_axis.place(y):.1f}" for x, y in ends], "#999999"))
    for group, middle in zip(groups, middles, strict=True):
        strip.parts += _column(group, middle, column, y_axis)
        y = y_axis.start
        for words in textwrap.wrap(group["name"], round(column / text_width("0"))):
            y += NAME_ROW
            strip.parts.append(text(words, middle, y))
        strip.height = max(strip.height, y + NAME_ROW / 2)
    return strip


def _column(group: Mapping[str, Any], middle: float, width: float, y_axis: Axis) -> list[Markup]:
    values = _drawable(group)
    parts = []
    for i, value in enumerate(values):
        x = middle + 0.16 * width * (i * GOLDEN_RATIO % 1 - 0.5)
        parts.append(element("circle", cx=x, cy=y_axis.place(value), r=4, fill=group["colour"], opacity=0.7))
    if values:
        y = y_axis.place(statistics.fmean(values))
        parts.append(element("rect", x=middle - 0.2 * width, y=y - 1, width=0.4 * width, height=2))
    return parts


def _drawable(group: Mapping[str, Any]) -> list[float]:
    return [float(value) for value in group["values"] if abs(value) < LARGEST_DRAWN]
