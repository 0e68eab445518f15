"""The command that shows the others at work."""

import shlex
from contextlib import chdir
from pathlib import Path

import click

from retro_course.release.course import unpack
from retro_gamer._support.errors import RetroGamerError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="demo-course")
def demo(folder: Path) -> None:
    """Teach a generated class for three weeks, in a course folder of its own."""
    from retro_course.demo.hand_ins import WEEK_3
    from retro_course.demo.term import teach
    from retro_course.marks.write_up import DEMO

    if folder.exists() and any(folder.iterdir()) and not (folder / DEMO).exists():
        raise RetroGamerError(
            f"{folder} is not empty.", "Generated students must not mix with real ones.", "Give a new folder."
        )
    course = unpack(folder)
    (folder / DEMO).touch()
    click.echo(f"A program has made up this class, and its answers. Each command below runs in {folder}.")
    with chdir(course.top):
        teach(course, _run, _say)
    _say("Week 3's written answers and flags are yours to mark:")
    click.echo(f"\n  cd {shlex.quote(str(folder))}\n  retro-course mark {WEEK_3}")


def _say(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _run(command: str) -> None:
    click.echo(f"\n$ retro-course {command}")
    context = click.get_current_context().find_root()
    if exit_code := context.command.main(command.split(), standalone_mode=False):
        context.exit(exit_code)


COMMANDS = [demo]
