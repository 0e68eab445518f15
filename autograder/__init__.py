"""Checks that tell a student which mistake they made."""

from autograder.checking import check, diagnose, require
from autograder.exercise import Exercise, Mistake
from autograder.notebook.notices import show_notices
from autograder.notebook.packing import pack
from autograder.notebook.status import show_status
from autograder.report import Report

warn_on_binder = show_notices  # the name in notebooks that students already have

__all__ = [
    "Exercise",
    "Mistake",
    "Report",
    "check",
    "diagnose",
    "pack",
    "require",
    "show_notices",
    "show_status",
    "warn_on_binder",
]
