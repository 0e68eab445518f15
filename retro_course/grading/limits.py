"""What one submission may use. docs/grading.md lists these."""

MB = 2**20
NOTEBOOK_BYTES = 20 * MB
NOTEBOOK_CELLS = 1_000
CODE_CHARACTERS = 1_000_000  # all of a notebook's cell sources together
MEMORY_BYTES = 2048 * MB
DISK_BYTES = 200 * MB
PROCESSES = 64
MESSAGE_BYTES = 200 * MB  # one message between a judge and its worker: the largest holds the submission's files
REPLY_BYTES = 100 * MB  # all that a worker sends for one cell
OUTPUT_KEPT = 20_000  # characters of one cell's output; the rest is dropped
ERROR_KEPT = 2_000
PICTURES_KEPT = 3
SAVED_PICTURES_KEPT = 8  # of a cell that is not run, from the student's own copy
PICTURE_BYTES = 300_000
CELL_SECONDS = 30  # of processor time, unless the course or the command says otherwise
WAIT_SECONDS = 60  # on the clock, in one cell, without using the processor
START_SECONDS = 300  # for a worker to start, on however busy a machine
CELLS_PER_SUBMISSION = 8  # a whole submission may use this many times the processor time of one cell
WAITS_PER_SUBMISSION = 4  # and this many times its wait
