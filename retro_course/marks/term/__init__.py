"""One row for each student, across all lessons. Start at `totals.py`."""
