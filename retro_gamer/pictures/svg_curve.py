"""Draw a curve panel as SVG: axes, lines, and a key if there are several."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from retro_gamer.pictures.markup import Drawing, Markup, element, text, text_width
from retro_gamer.pictures.panels import Panel

WIDTH = 380  # pixels, as are the other sizes
HEIGHT = 250
LEFT = 46
RIGHT = 18
TOP = 8
BOTTOM = 38
KEY_ROW = 18
DASHES = [None, "7 3", "7 3 2 3", "2 3"]


class Axis:
    """Round ticks that cover the values, from the pixel `start` to the pixel `end`."""

    def __init__(self, values: Sequence[float], start: float, end: float, smallest_step: float = 0.0) -> None:
        self.start = start
        self.end = end
        low = min(values, default=0.0)
        high = max(values, default=0.0)
        if math.isclose(low, high, rel_tol=1e-4, abs_tol=1e-100):  # too close for labels to tell apart
            low = min(low, 0.0)
            high = max(high, 0.0)
        if high - low < 1e-100:
            high = 1.0
        rough = max(smallest_step, (high - low) / 5)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * unit for factor in (1, 2, 5, 10, 20) if factor * unit >= rough)
        self.ticks = [count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)]

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self.start + share * (self.end - self.start)

    def label(self, tick: float) -> str:
        largest = max(map(abs, self.ticks))
        if tick == 0:
            return "0"
        if not 1e-3 <= largest < 1e9:
            return f"{tick:.2g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
        if largest >= 1e6:
            return f"{tick / 1e6:g}M"
        return f"{tick / 1e3:g}k" if largest >= 1e4 else f"{tick:g}"


def draw_curve(panel: Panel) -> Drawing:
    width = panel.get("pixels_wide", WIDTH)
    points = [point for line in panel["lines"] for point in line["points"] + line.get("dots", []) + _band(line)]
    xs = [x for x, _ in points]
    is_a_count = all(x == round(x) for x in xs)
    x_axis = Axis([0, *xs], LEFT, width - RIGHT, smallest_step=1 if is_a_count else 0)
    y_axis = Axis([0, *(y for _, y in points)], HEIGHT - BOTTOM, TOP)

    def places(points: Sequence[Sequence[float]]) -> list[str]:
        return [f"{x_axis.place(x):.1f} {y_axis.place(y):.1f}" for x, y in points]

    parts = _axes(x_axis, y_axis, panel["x_label"])
    for i, line in enumerate(panel["lines"]):
        if "band" in line:
            parts.append(element("polygon", points=" ".join(places(_band(line))), fill=line["colour"], opacity=0.15))
        if line.get("dots"):
            parts.append(_dots(places(line["dots"]), line["colour"], size=3.5, opacity=0.35))
        if len(line["points"]) == 1:
            parts.append(_dots(places(line["points"]), line["colour"], size=6, opacity=1))
        if panel.get("thin"):
            parts.append(thin_line(places(line["points"]), line["colour"]))
        else:
            parts.append(_line(places(line["points"]), line["colour"], i))
    if len(panel["lines"]) < 2 or panel.get("thin"):
        return Drawing(width, HEIGHT, parts)
    key = _key(panel["lines"], width)
    return Drawing(max(width, key.width), HEIGHT + key.height, [*parts, key.at(0, HEIGHT)])


def _band(line: Mapping[str, Any]) -> list[tuple[float, float]]:
    """Its outline: out along the bottom, and back along the top."""
    if "band" not in line:
        return []
    xs = [x for x, _ in line["points"]]
    bottom, top = (list(zip(xs, edge, strict=True)) for edge in line["band"])
    return bottom + top[::-1]


def rules(y_axis: Axis, right: float) -> list[Markup]:
    """A line across the picture at each tick, with its label."""
    path = "".join(f"M{LEFT} {y_axis.place(tick):.1f}H{right}" for tick in y_axis.ticks)
    labels = [text(y_axis.label(tick), LEFT - 5, y_axis.place(tick), "end") for tick in y_axis.ticks]
    return [element("path", d=path, stroke="currentColor", stroke_opacity=0.18), *labels]


def _axes(x_axis: Axis, y_axis: Axis, x_label: str) -> list[Markup]:
    return [
        *rules(y_axis, x_axis.end),
        *(text(x_axis.label(tick), x_axis.place(tick), y_axis.start + 13) for tick in x_axis.ticks),
        text(x_label, (x_axis.start + x_axis.end) / 2, HEIGHT - 9),
    ]


def _line(places: Sequence[str], colour: str, number: int) -> Markup:
    return element(
        "polyline",
        points=" ".join(places),
        fill="none",
        stroke=colour,
        stroke_width=2,
        stroke_linejoin="round",
        stroke_dasharray=DASHES[number % len(DASHES)],
    )


def thin_line(places: Sequence[str], colour: str) -> Markup:
    return element("polyline", points=" ".join(places), fill="none", stroke=colour, opacity=0.6)


def _dots(places: Sequence[str], colour: str, size: float, opacity: float) -> Markup:
    """One path for them all: each is a line of no length, with round ends."""
    path = "".join(f"M{place}h0" for place in places)
    return element("path", d=path, stroke=colour, stroke_width=size, stroke_linecap="round", stroke_opacity=opacity)


def _key(lines: Sequence[Mapping[str, Any]], width: float) -> Drawing:
    key = Drawing(0, KEY_ROW, [])
    x = 0.0
    for i, line in enumerate(lines):
        needed = 28 + text_width(line["name"])
        if x and x + needed > width:
            x = 0.0
            key.height += KEY_ROW
        y = key.height - KEY_ROW / 2
        key.parts.append(_line([f"{x:g} {y:g}", f"{x + 22:g} {y:g}"], line["colour"], i))
        key.parts.append(text(line["name"], x + 28, y, "start"))
        key.width = max(key.width, x + needed)
        x += needed + 14
    return key
