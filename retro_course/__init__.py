"""The start of the retro-course command. It imports nothing at first, so that `doctor` runs when nothing else does."""

import sys


def main() -> None:
    try:
        from retro_course.student.cli import main as commands
    except Exception as error:
        from retro_course.student.doctor import report

        print(f"The course cannot be imported.\n\n{type(error).__name__}: {error}\n", file=sys.stderr)
        sys.exit(report() or 1)
    commands()
