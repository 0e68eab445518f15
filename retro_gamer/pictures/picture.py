"""A static picture: what a notebook keeps, for reopening, marking and GitHub."""

import base64
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from retro_gamer.pictures import figure, layout
from retro_gamer.pictures.markup import Markup, element, opening_tag
from retro_gamer.pictures.panels import Panel


class Picture:
    """Shows itself in a notebook."""

    def __init__(self, panels: Sequence[Panel]) -> None:
        self.panels = panels

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a PNG or, if the name ends in .svg, as an SVG."""
        if Path(path).suffix.lower() == ".svg":
            Path(path).write_text(self.as_svg(), encoding="utf-8")
        else:
            Path(path).write_bytes(figure.as_png(self.panels))

    def as_svg(self) -> str:
        return layout.document(self.panels, repr(self))

    def as_html(self) -> Markup:
        """An <img> for each panel, so that they wrap in a narrow window, unless they are meant to stay in columns."""
        if any("per_row" in panel for panel in self.panels):
            return element("div", self._image(self.panels))
        parts = [
            element("pre", panel["text"], style="margin: 0 6px; white-space: pre-wrap; word-break: normal")
            if panel["kind"] == "note"
            else self._image([panel])
            for panel in self.panels
        ]
        return element("div", *parts)

    def __repr__(self) -> str:
        return f"Picture of: {_titles(self.panels)}"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """JupyterLab shows the HTML, even in a notebook that is not trusted, where it refuses image/svg+xml."""
        bundle = {"text/html": str(self.as_html()), "image/svg+xml": str(self.as_svg()), "text/plain": repr(self)}
        if "NBGRADER_EXECUTION" in os.environ:  # the grader keeps no other kind of picture
            bundle["image/png"] = base64.b64encode(figure.as_png(self.panels)).decode()
        return bundle

    def _image(self, panels: Sequence[Panel]) -> Markup:
        document = layout.document(panels, _titles(panels))
        source = f"data:image/svg+xml;base64,{base64.b64encode(document.encode()).decode()}"
        return opening_tag(
            "img", alt=_titles(panels), src=source, style="max-width: 100%; margin: 0; vertical-align: top"
        )


def _titles(panels: Sequence[Panel]) -> str:
    return "; ".join(panel["title"] for panel in panels if panel.get("title"))
