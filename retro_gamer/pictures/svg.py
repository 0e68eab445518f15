"""Draw one panel as SVG, for a live widget or a static picture. The ink is `currentColor`, so it follows the theme."""

from collections.abc import Callable, Mapping
from typing import Any

from retro_gamer.pictures.markup import Drawing, Markup, element, text, text_width
from retro_gamer.pictures.panels import Panel
from retro_gamer.pictures.svg_curve import draw_curve
from retro_gamer.pictures.svg_strip import draw_strip
from retro_gamer.pictures.trees import draw_tree

MONOSPACE = "Menlo, Consolas, 'DejaVu Sans Mono', monospace"
RING = "#ff6d00"
LARGEST_CELL = 68  # pixels, as are the other sizes
TALLEST_GRID = 340
WIDEST_GAME = 448  # so that Snake and what it sees fit side by side, in a window 1280 wide
WIDEST_GRID = 620
SMALLEST_IMAGE = 252
LEGEND_HEIGHT = 22
ROW_HEIGHT = 17
BAR_HEIGHT = 22
LONGEST_BAR = 56


def draw_panel(panel: Panel) -> Drawing:
    """Without its title."""
    return _DRAW[panel["kind"]](panel)


def _grid(panel: Panel) -> Drawing:
    is_game = "paper" in panel
    widest = WIDEST_GAME if is_game else WIDEST_GRID
    size = max(1, min(LARGEST_CELL, widest // panel["width"], TALLEST_GRID // panel["height"]))
    width = panel["width"] * size
    height = panel["height"] * size
    parts = _paper(panel["paper"], width, height, size) if is_game else []
    cells = [_cell(cell, size, panel.get("paper")) for cell in panel["cells"]]
    parts.append(element("g", *cells, font_family=MONOSPACE, font_weight="bold"))
    if panel.get("clickable"):
        cell_counts = f"{panel['width']} {panel['height']}"
        parts.append(element("rect", width=width, height=height, fill="transparent", data_cells=cell_counts))
    if "legend" not in panel:
        return Drawing(width, height, parts)
    parts += _legend(panel["legend"], width, height + LEGEND_HEIGHT / 2 + 2)
    return Drawing(width, height + LEGEND_HEIGHT, parts)


def _paper(colour: str, width: int, height: int, size: int) -> list[Markup]:
    parts = [element("rect", width=width, height=height, fill=colour, stroke="#888888", stroke_width=2)]
    if size > 30:  # on a small board, show where the cells are
        down = [f"M{x} 0V{height}" for x in range(size, width, size)]
        across = [f"M0 {y}H{width}" for y in range(size, height, size)]
        parts.append(element("path", d="".join(down + across), stroke="#888888", stroke_opacity=0.35))
    return parts


def _cell(cell: Mapping[str, Any], size: int, paper: str | None) -> Markup:
    def square(inset: float, **style: Any) -> Markup:
        return element("rect", x=inset, y=inset, width=size - 2 * inset, height=size - 2 * inset, **style)

    parts = []
    if "fill" not in cell:
        parts.append(square(1, fill="currentColor", fill_opacity=0.1))
    elif cell["fill"] != paper:
        parts.append(square(0 if paper else 1, fill=cell["fill"]))
    if cell.get("ring"):
        parts.append(square(3, fill="none", stroke=RING, stroke_width=4))
    large = 0.95 if paper else 0.42 / max(1, len(cell.get("text", "")) / 2.5)
    places = {"text": (0.5, 0.5, large), "below": (0.5, 0.82, 0.2), "corner": (0.19, 0.19, 0.18)}
    for name, (x, y, scale) in places.items():
        if cell.get(name):
            parts.append(text(cell[name], x * size, y * size, font_size=scale * size))
    if cell.get("agent"):
        parts.append(element("circle", cx=0.79 * size, cy=0.21 * size, r=0.17 * size, fill=RING))
        parts.append(text("@", 0.79 * size, 0.2 * size, font_size=0.26 * size, fill="#000000"))
    return element("g", *parts, transform=f"translate({cell['x'] * size} {cell['y'] * size})", fill=cell.get("ink"))


def _legend(legend: Mapping[str, Any], width: float, y: float) -> list[Markup]:
    left = text_width(legend["low"]) + 4
    right = width - text_width(legend["high"]) - 4
    step = max(0, right - left) / len(legend["colours"])
    swatches = [
        element("rect", x=left + i * step, y=y - 4, width=step + 0.5, height=8, fill=colour)
        for i, colour in enumerate(legend["colours"])
    ]
    return [text(legend["low"], 0, y, "start"), *swatches, text(legend["high"], width, y, "end")]


def _table(panel: Panel) -> Drawing:
    rows = [panel["columns"], *panel["rows"]]
    edges = [0.0]
    for column in zip(*rows, strict=True):
        letters = max(5, *map(len, column))  # room for a number, so that an empty table does not grow as it fills
        edges.append(edges[-1] + text_width("0" * letters) + 6)
    parts = [element("path", d=f"M0 {ROW_HEIGHT}H{edges[-1]:g}", stroke="currentColor", stroke_opacity=0.4)]
    for i, row in enumerate(rows):
        top = i * ROW_HEIGHT
        for j, words in enumerate(row):
            ink = None
            if [i - 1, j] == panel["marked"]:
                width = edges[j + 1] - edges[j]
                parts.append(element("rect", x=edges[j], y=top, width=width, height=ROW_HEIGHT, fill="#ffcc80"))
                ink = "#000000"
            parts.append(text(words, edges[j + 1] - 3, top + ROW_HEIGHT / 2, "end", fill=ink))
    return Drawing(edges[-1], ROW_HEIGHT * len(rows), [element("g", *parts, font_family=MONOSPACE)])


def _bars(panel: Panel) -> Drawing:
    values = [row["value"] for row in panel["rows"]]
    low = min([0, *values])
    high = max([0, *values])
    left = max((text_width(row["name"]) for row in panel["rows"]), default=0) + 6
    width = left + LONGEST_BAR + 52

    def x_of(value: float) -> float:
        return left + LONGEST_BAR * (value - low) / (high - low or 1)

    parts = []
    for i, row in enumerate(panel["rows"]):
        y = (i + 0.5) * BAR_HEIGHT
        is_best = row["value"] == max(values)
        start, end = sorted([x_of(0), x_of(row["value"])])
        colour = panel["best"] if is_best else panel["colour"]
        parts.append(text(row["name"], left - 6, y, "end"))
        parts.append(element("rect", x=start, y=y - 8, width=max(1, end - start), height=16, fill=colour))
        parts.append(text(row["text"], width, y, "end", font_weight="bold" if is_best else None))
    return Drawing(width, BAR_HEIGHT * len(values), parts)


def _image(panel: Panel) -> Drawing:
    width = min(WIDEST_GAME, max(SMALLEST_IMAGE, panel["width"]))
    height = width * panel["height"] / panel["width"]
    style = "image-rendering: pixelated" if width > panel["width"] else None
    image = element("image", href=f"data:image/png;base64,{panel['png']}", width=width, height=height, style=style)
    return Drawing(width, height, [image])


_DRAW: dict[str, Callable[[Panel], Drawing]] = {
    "grid": _grid,
    "table": _table,
    "bars": _bars,
    "image": _image,
    "curve": draw_curve,
    "strip": draw_strip,
    "tree": draw_tree,
}
