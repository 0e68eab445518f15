"""The pictures in a written answer: pasted into its cell, or in a file beside the notebook."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")  # in an <img>, an SVG runs nothing
DATA_URL = re.compile(rf"data:(?:{'|'.join(map(re.escape, TYPES))});base64,[A-Za-z0-9+/=]+")
REFERENCE = re.compile(
    r"""!\[[^\[\]\n]{0,200}\]\(<?(?P<markdown>[^()<>"\n]+(?:\(\d+\)[^()<>"\n]*)?)>?(?:"[^"\n]*")?\)"""
    r"""|<img\b[^<>]{0,200}?\bsrc=["'](?P<html>[^"'<>]+)["'][^<>]{0,200}>"""
)
MOST_PICTURES = 20  # in one answer


def pasted_pictures(attachments: Any) -> dict[str, str]:
    """A data URL for each picture in a cell's `attachments`, under the address that its Markdown uses."""
    pictures = {}
    for name, versions in attachments.items() if isinstance(attachments, dict) else []:
        for kind in TYPES:
            if isinstance(versions, dict) and kind in versions:
                content = "".join("".join(versions[kind]).split())
                pictures[f"attachment:{name}"] = f"data:{kind};base64,{content}"
    return pictures


def pictures_in(markdown: str, pasted: Mapping[str, str], files: Mapping[str, bytes]) -> dict[str, str]:
    """A checked data URL for each reference to a picture, by the reference's own text."""
    pictures: dict[str, str] = {}
    for reference in REFERENCE.finditer(markdown):
        address = (reference["markdown"] or reference["html"]).strip()
        name = unquote(address).removeprefix("./")
        if name in files:
            url = f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(files[name]).decode()}"
        else:
            url = pasted.get(address) or pasted.get(name) or address
        if DATA_URL.fullmatch(url):
            pictures[reference[0]] = url
        if len(pictures) == MOST_PICTURES:
            break
    return pictures
