"""The command that shows the others at work."""

from pathlib import Path

import click

from retro_course.commands.grading import grade_and_report
from retro_course.options import Options
from retro_course.release.course import unpack
from retro_gamer._support.errors import RetroGamerError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="demo-course")
def demo(folder: Path) -> None:
    """Grade a generated class, in a course folder of its own."""
    from retro_course.demo.notebooks import LESSON, write_class
    from retro_course.marks.write_up import DEMO

    if folder.exists() and any(folder.iterdir()) and not (folder / DEMO).exists():
        raise RetroGamerError(
            f"{folder} is not empty.", "Generated students must not mix with real ones.", "Give a new folder."
        )
    course = unpack(folder)
    (folder / DEMO).touch()
    click.echo(f"Grading a generated class, in {folder / 'submissions'}.")
    roster = write_class(course, folder / "submissions")
    grade_and_report(course, LESSON, Options(folder / "submissions", roster=roster))


COMMANDS = [demo]
