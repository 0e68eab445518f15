"""The retro-course command."""

import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import click

from retro_course.student.folder import Folder, put_first
from retro_gamer.cli.common import HELP, Commands


@click.group(cls=Commands, context_settings=HELP)
@click.version_option(package_name="retro-gamer-course")
def main() -> None:
    """Run the reinforcement-learning course."""
    # nbgrader runs `alembic` by name, and the environment may not have been activated.
    put_first("PATH", Path(sysconfig.get_path("scripts")))


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
@click.option("--prepare-only", is_flag=True, help="Make the copies, and do not start JupyterLab.")
@click.option("--take-corrections", is_flag=True, help="Bring corrections into your copies. Your answers are kept.")
def lab(prepare_only: bool, take_corrections: bool, options: tuple[str, ...]) -> None:
    """Open your own copies of the lessons in JupyterLab. OPTIONS go to `jupyter lab`."""
    from retro_course.student.lab import PAGE, open_in_jupyterlab, prepare_work

    course = Folder.here()
    for remark in prepare_work(course, take_corrections):
        click.echo(remark)
    if not prepare_only:
        open_in_jupyterlab(course, course.work / PAGE, options)


@main.command()
def doctor() -> None:
    """Check the installation, and name the fix for whatever is wrong."""
    from retro_course.student.doctor import report

    sys.exit(report())


if find_spec("retro_course.commands"):  # the student edition has none of these
    from retro_course.commands import COMMANDS

    for command in COMMANDS:
        main.add_command(command)
