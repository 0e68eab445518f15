"""The retro-course command."""

import os
import sys
import sysconfig
from importlib.util import find_spec

import click

from retro_course.student.folder import CONFIG, Folder, lessons_in
from retro_gamer.cli.common import HELP, Commands


@click.group(cls=Commands, context_settings=HELP)
@click.version_option(package_name="retro-gamer-course")
def main() -> None:
    """Run the reinforcement-learning course."""
    # nbgrader runs `alembic` by name, and the environment may not have been activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
@click.option("--prepare-only", is_flag=True, help="Make the copies, and do not start JupyterLab.")
def lab(prepare_only: bool, options: tuple[str, ...]) -> None:
    """Open your own copies of the lessons in JupyterLab. OPTIONS go to `jupyter lab`."""
    from retro_course.student.lab import prepare_work

    course = Folder.here()
    page = prepare_work(course).relative_to(course.top).as_posix()
    if (course.top / CONFIG).exists():
        from retro_course.release.course import Course
        from retro_course.release.release import open_exchange

        for lesson in lessons_in(course.released):
            open_exchange(Course(course.top), lesson)
    if prepare_only:
        return
    from jupyterlab.labapp import LabApp

    os.chdir(course.top)  # nbgrader's extensions read their config from here
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    LabApp.launch_instance(argv=[f"--LabApp.default_url=/lab/tree/{page}", *as_root, *options])


@main.command()
def doctor() -> None:
    """Check the installation, and name the fix for whatever is wrong."""
    from retro_course.student.doctor import report

    sys.exit(report())


if find_spec("retro_course.commands"):  # the student edition has none of these
    from retro_course.commands import COMMANDS

    for command in COMMANDS:
        main.add_command(command)
