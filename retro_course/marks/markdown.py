"""An instructor's Markdown as HTML, with nothing alive in it: HTML is shown as typed, and a link cannot be a script."""

import mistune
from markupsafe import Markup


def render_markdown(text: str, keep_line_breaks: bool = False) -> Markup:
    markdown = mistune.create_markdown(escape=True, hard_wrap=keep_line_breaks, plugins=["table", "strikethrough"])
    return Markup(markdown(text))
