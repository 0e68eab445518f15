"""What one submission may use. docs/instructor.md lists these."""

from retro_course.hand_in.limits import MB

NOTEBOOK_BYTES = 20 * MB
NOTEBOOK_CELLS = 1_000
CODE_CHARACTERS = 1_000_000  # all of a notebook's cell sources together
MEMORY_BYTES = 2048 * MB
DISK_BYTES = 200 * MB
OUTPUT_KEPT = 20_000  # characters of one cell's output; the rest is dropped
OUTPUT_CHARACTERS = 50_000_000  # one cell is stopped after printing this much
PICTURE_BYTES = 300_000
CELLS_PER_SUBMISSION = 4  # a whole submission may take this many times the limit for one cell
