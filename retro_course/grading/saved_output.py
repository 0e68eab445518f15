"""What a cell showed when its notebook was saved: only its plain text, and its pictures as checked data URLs."""

import base64
import re
from dataclasses import dataclass, field
from typing import Any

from retro_course.grading import limits
from retro_course.grading.pictures import DATA_URL

TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass
class SavedOutput:
    text: str = ""
    pictures: list[str] = field(default_factory=list)


def saved_output(cell: dict[str, Any]) -> SavedOutput:
    """A damaged output costs a student nothing: it is left out."""
    texts = []
    pictures = []
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else []:
        try:
            shown = _pictures(output.get("data", {}))
            pictures += shown
            if not shown:
                texts.append(_text(output).rstrip())
        except (AttributeError, TypeError):
            continue
    text = "\n".join(filter(None, texts))[: limits.OUTPUT_KEPT]
    text = TERMINAL_COLOURS.sub("", text).encode(errors="replace").decode()
    return SavedOutput(text, pictures[: limits.SAVED_PICTURES_KEPT])


def _pictures(data: dict[str, Any]) -> list[str]:
    """An output may hold one picture in several forms. The course's own are <img> tags, one for each panel."""
    if in_html := DATA_URL.findall("".join(data.get("text/html", ""))):
        return in_html
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if kind in data:
            content = "".join("".join(data[kind]).split())
            url = f"data:{kind};base64,{content}"
            return [url] if DATA_URL.fullmatch(url) else []
    if "image/svg+xml" in data:
        svg = "".join(data["image/svg+xml"]).encode(errors="replace")
        return [f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"]
    return []


def _text(output: dict[str, Any]) -> str:
    if output.get("name") == "stderr":  # progress bars and warnings
        return ""
    if "traceback" in output:
        return "\n".join(output["traceback"])
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
