"""Lay panels out as one SVG document, which has its own light and dark colours."""

import textwrap
from collections.abc import Sequence

from retro_gamer.pictures.markup import Drawing, Markup, element, text, text_width
from retro_gamer.pictures.panels import Panel
from retro_gamer.pictures.svg import MONOSPACE, draw_panel

ROW_WIDTH = 860  # pixels, as are the other sizes
NARROWEST_NOTE = 640
MARGIN = 6
LINE_HEIGHT = 19
FONT_SIZE = 13
# In an <img>, an SVG knows nothing of the page but its `color-scheme`, which JupyterLab sets with the theme. It brings
# its own paper, so that it can still be read in a browser that follows the desktop's scheme instead.
THEMES = Markup(
    "svg { color: #212121 } #paper { fill: #ffffff } "
    "@media (prefers-color-scheme: dark) { svg { color: #e0e0e0 } #paper { fill: #111111 } }"
)


def document(panels: Sequence[Panel], label: str) -> str:
    """Panels go side by side while they fit. A note has a row of its own."""
    page = Drawing(0, 0, [])
    left = 0.0
    top = 0.0
    for panel in panels:
        is_note = panel["kind"] == "note"
        drawing = (
            _note(panel["text"], max(page.width, NARROWEST_NOTE)) if is_note else _titled(panel, draw_panel(panel))
        )
        needed = drawing.width + 2 * MARGIN
        if is_note or left + needed > ROW_WIDTH + 1:
            left = 0.0
            top = page.height
        page.parts.append(drawing.at(left + MARGIN, top + MARGIN))
        page.width = max(page.width, left + needed)
        page.height = max(page.height, top + drawing.height + 2 * MARGIN)
        left = ROW_WIDTH if is_note else left + needed
    paper = element("rect", id="paper", width=page.width, height=page.height, fill="#ffffff")
    page.parts = [element("style", THEMES), paper, *page.parts]
    return page.as_svg(label)


def _titled(panel: Panel, body: Drawing) -> Drawing:
    """With `per_row`, it is as wide as its share of a row."""
    width = max(body.width, min(ROW_WIDTH / 2, text_width(panel["title"], FONT_SIZE + 1)))
    if panel.get("per_row", 1) > 1:
        width = ROW_WIDTH / panel["per_row"] - 2 * MARGIN
    title = _lines(textwrap.wrap(panel["title"], max(1, round(width / text_width("0", FONT_SIZE)))))
    scale = min(1, width / body.width)
    parts = [element("g", *title.parts, font_weight="bold"), body.at(0, title.height + 3, scale)]
    return Drawing(width, title.height + 3 + scale * body.height, parts)


def _note(words: str, width: float) -> Drawing:
    letters = int(width / text_width("0", FONT_SIZE))
    note = _lines([part for line in words.splitlines() for part in textwrap.wrap(line, letters) or [""]])
    return Drawing(note.width, note.height, [element("g", *note.parts, font_family=MONOSPACE)])


def _lines(lines: Sequence[str]) -> Drawing:
    style = {"font_size": FONT_SIZE, "style": "white-space: pre"}
    parts = [text(line, 0, (i + 0.5) * LINE_HEIGHT, anchor="start", **style) for i, line in enumerate(lines)]
    width = max((text_width(line, FONT_SIZE) for line in lines), default=0)
    return Drawing(width, LINE_HEIGHT * len(lines), parts)
