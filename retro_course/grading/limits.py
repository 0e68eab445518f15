"""What one submission may use. docs/instructor.md lists these."""

MB = 2**20
NOTEBOOK_BYTES = 20 * MB
NOTEBOOK_CELLS = 1_000
CODE_CHARACTERS = 1_000_000  # all of a notebook's cell sources together
SUBMISSION_BYTES = 100 * MB  # after unzipping
SUBMISSION_FILES = 1_000
ZIP_DEPTH = 2  # zips inside a student's zip
CLASS_FILES = 200_000
ROSTER_BYTES = 10 * MB
MEMORY_BYTES = 2048 * MB
DISK_BYTES = 200 * MB
OUTPUT_KEPT = 20_000  # characters of one cell's output; the rest is dropped
OUTPUT_CHARACTERS = 50_000_000  # one cell is stopped after printing this much
PICTURE_BYTES = 300_000
CELLS_PER_SUBMISSION = 4  # a whole submission may take this many times the limit for one cell


class Refused(Exception):
    """This submission cannot be graded. The text says why, for the instructor and the student."""
