"""Draw panels as a PNG, for grading, feedback, GitHub and the static plots."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from retro_gamer.pictures.panels import Panel

ROW_WIDTH = 12.0  # inches
ROW_HEIGHT = 3.2
DASHES = ["-", "--", "-.", ":"]


class Picture:
    """Shows itself in a notebook."""

    def __init__(self, panels: Sequence[Panel]) -> None:
        self.panels = panels

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a PNG."""
        Path(path).write_bytes(self._repr_png_())

    def __repr__(self) -> str:
        return "Picture of: " + "; ".join(panel["title"] for panel in self.panels if panel.get("title"))

    def _repr_png_(self) -> bytes:
        from matplotlib.figure import Figure  # slow to import, so only when a picture is wanted

        drawn = [panel for panel in self.panels if panel["kind"] != "note"]
        notes = "\n".join(panel["text"] for panel in self.panels if panel["kind"] == "note")
        rows: list[list[Panel]] = [[]]
        for panel in drawn:
            if rows[-1] and sum(map(_width, [*rows[-1], panel])) > ROW_WIDTH:
                rows.append([])
            rows[-1].append(panel)
        width = max(sum(map(_width, row)) for row in rows) or ROW_WIDTH / 2
        figure = Figure(figsize=(width, ROW_HEIGHT * len(rows)), dpi=96)
        for i, row in enumerate(rows):
            left = 0.0
            for panel in row:
                box = (
                    (left + 0.5) / width,
                    1 - (i + 0.84) / len(rows),
                    (_width(panel) - 0.6) / width,
                    0.72 / len(rows),
                )
                axes = figure.add_axes(box)
                axes.set_title(panel["title"], fontsize=10, loc="left", parse_math=False)
                _DRAW[panel["kind"]](axes, panel)
                left += _width(panel)
        figure.text(0.02, 0, notes, family="monospace", fontsize=9, va="top", parse_math=False)
        png = io.BytesIO()
        figure.savefig(png, format="png", bbox_inches="tight")
        return png.getvalue()


def _width(panel: Panel) -> float:
    if panel.get("per_row", 1) > 1:
        return ROW_WIDTH / panel["per_row"]
    if panel["kind"] in ("grid", "image"):
        return min(8.0, max(3.4, 0.6 + 0.72 * ROW_HEIGHT * panel["width"] / panel["height"]))
    return 3.2 if panel["kind"] == "bars" else 4.4


def _grid(axes: Any, panel: Panel) -> None:
    from matplotlib.patches import Rectangle

    width = panel["width"]
    height = panel["height"]
    points = 72 * min((_width(panel) - 0.6) / width, 0.72 * ROW_HEIGHT / height)
    axes.set(
        xlim=(0, width), ylim=(height, 0), aspect="equal", xticks=[], yticks=[], facecolor=panel.get("paper", "white")
    )
    for cell in panel["cells"]:
        x = cell["x"]
        y = cell["y"]
        edge = "none" if "paper" in panel else "white"
        axes.add_patch(Rectangle((x, y), 1, 1, facecolor=cell.get("fill", "#eeeeee"), edgecolor=edge))
        if cell.get("ring"):
            axes.add_patch(Rectangle((x + 0.05, y + 0.05), 0.9, 0.9, fill=False, edgecolor="#ff6d00", linewidth=2.5))
        style = {"color": cell.get("ink", "black"), "ha": "center", "va": "center", "parse_math": False}
        big = 0.9 if "paper" in panel else 0.4 / max(1, len(cell.get("text", "")) / 2)
        for part, dx, dy, size in [("text", 0.5, 0.5, big), ("below", 0.5, 0.84, 0.21), ("corner", 0.18, 0.18, 0.2)]:
            if cell.get(part):
                axes.text(x + dx, y + dy, cell[part], fontsize=size * points, **style)
    if "legend" in panel:
        axes.set_xlabel(f"dark {panel['legend']['low']} to light {panel['legend']['high']}", fontsize=9)


def _table(axes: Any, panel: Panel) -> None:
    axes.axis("off")
    if panel["rows"]:
        table = axes.table(panel["rows"], colLabels=panel["columns"], loc="upper center", edges="horizontal")
        table.auto_set_font_size(False)
        table.set_fontsize(8)
        table.auto_set_column_width(range(len(panel["columns"])))


def _curve(axes: Any, panel: Panel) -> None:
    for i, line in enumerate(panel["lines"]):
        xs, ys = [x for x, _ in line["points"]], [y for _, y in line["points"]]
        style = {"linewidth": 0.8, "alpha": 0.6} if panel.get("thin") else {"linestyle": DASHES[i % len(DASHES)]}
        axes.plot(xs, ys, color=line["colour"], label=line["name"] or None, **style)
    axes.set_xlabel(panel["x_label"], fontsize=9)
    axes.tick_params(labelsize=8)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(alpha=0.3)
    if len(panel["lines"]) > 1 and any(line["name"] for line in panel["lines"]):
        axes.legend(fontsize=8)


def _bars(axes: Any, panel: Panel) -> None:
    values = [row["value"] for row in panel["rows"]]
    colours = [panel["best"] if value == max(values) else panel["colour"] for value in values]
    axes.barh([row["name"] for row in panel["rows"]], values, color=colours)
    axes.invert_yaxis()
    axes.tick_params(labelsize=8)


def _strip(axes: Any, panel: Panel) -> None:
    groups = panel["groups"]
    if panel["paired"]:
        axes.plot([0.06, 0.94], [group["values"] for group in groups], color="#999999", linewidth=0.6, alpha=0.6)
    for i, group in enumerate(groups):
        values = group["values"]
        spread = [i + 0.16 * (n * 0.618 % 1 - 0.5) for n in range(len(values))]
        axes.plot(spread, values, "o", color=group["colour"], markersize=5, alpha=0.7)
        axes.plot([i - 0.2, i + 0.2], [sum(values) / max(1, len(values))] * 2, color="black")
    axes.set_xticks(range(len(groups)), [group["name"] for group in groups], parse_math=False)
    axes.set_xlim(-0.5, len(groups) - 0.5)
    axes.tick_params(labelsize=8)
    axes.grid(alpha=0.3, axis="y")


def _image(axes: Any, panel: Panel) -> None:
    axes.imshow(Image.open(io.BytesIO(base64.b64decode(panel["png"]))), interpolation="nearest")
    axes.axis("off")


_DRAW = {"strip": _strip, "image": _image, "grid": _grid, "table": _table, "curve": _curve, "bars": _bars}
