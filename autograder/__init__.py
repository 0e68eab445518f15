"""Checks that tell a student which mistake they made."""

from autograder.checking import check, diagnose, require
from autograder.exercise import Exercise, Mistake
from autograder.notebook.notices import warn_on_binder
from autograder.notebook.packing import pack
from autograder.report import Report

__all__ = ["Exercise", "Mistake", "Report", "check", "diagnose", "pack", "require", "warn_on_binder"]
