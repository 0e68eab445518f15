"""The instructor's commands. Each imports what it needs, because nbgrader is slow to load."""

from retro_course.commands import dates, demo, grading, lessons, totals

COMMANDS = [*lessons.COMMANDS, *grading.COMMANDS, *dates.COMMANDS, *totals.COMMANDS, *demo.COMMANDS]
