"""What a student must know before they start: that this copy is out of date, is not theirs, or will be forgotten."""

import os
from html import escape
from pathlib import Path

from autograder.notebook.copies import CORRECTED, WORK, LessonCopy
from retro_gamer._support.browser import IN_A_BROWSER

SAVE_AND_DOWNLOAD = """<button data-commandlinker-command="apputils:run-all-enabled"
 data-commandlinker-args='{"commands": ["docmanager:save", "docmanager:download"]}'>Save and download</button>"""
ON_BINDER = f"""<b>Binder forgets your work</b> after about ten idle minutes, and when you close this tab. Download it often.
To go on later, drag your file into the file browser on the left. {SAVE_AND_DOWNLOAD}"""
IN_THIS_BROWSER = f"""<b>Your work is saved in this browser, on this computer only.</b> Download a copy at the end of each
class. {SAVE_AND_DOWNLOAD}"""


def show_notices() -> None:
    """For a lesson's first cell. Most of the time it shows nothing."""
    if is_on_binder():
        _warn(ON_BINDER)
    if IN_A_BROWSER:
        _warn(IN_THIS_BROWSER)
    show_notices_about_this_copy()


def show_notices_about_this_copy() -> None:
    from IPython.display import display

    lesson = LessonCopy.here()
    if Path.cwd() == lesson.published and lesson.own.is_dir():
        own = escape(f"{WORK}/{lesson.lesson}")
        _warn(f"<b>This is not your copy of the lesson,</b> and it is not handed in. Yours is in <code>{own}</code>.")
    elif Path.cwd() == lesson.own and lesson.corrected():
        from autograder.notebook.correction import Correction

        _warn(f"<b>{CORRECTED}</b> Your answers are kept. Afterwards, run the cells again from the top.")
        display(Correction(lesson))


def is_on_binder() -> bool:
    return "BINDER_REPO_URL" in os.environ or "BINDER_LAUNCH_HOST" in os.environ


def _warn(html: str) -> None:
    from IPython.display import HTML, display

    display(HTML(f'<div class="alert alert-warning">{html}</div>'))
