"""How much may be handed in. docs/grading.md and docs/submissions.md list these."""

MB = 2**20
SUBMISSION_BYTES = 100 * MB  # after unzipping
SUBMISSION_FILES = 1_000
ZIP_DEPTH = 2  # zips inside a student's zip
CLASS_FILES = 200_000
ROSTER_BYTES = 10 * MB
ROSTER_ROWS = 50_000
WORKBOOK_BYTES = 100 * MB  # after unzipping


class Refused(Exception):
    """This submission cannot be graded. The text says why, for the instructor and the student."""
