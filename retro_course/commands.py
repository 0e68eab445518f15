"""The instructor's commands. Each imports what it needs, because nbgrader is slow to load."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from retro_course.release.course import Course, unpack
from retro_gamer.cli.common import COUNT
from retro_gamer.errors import RetroGamerError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a course folder that is ready to grade. Files already there are kept."""
    from retro_course.release.release import release

    course = unpack(folder)
    for lesson in course.lessons():
        for remark in release(course, lesson):
            click.echo(remark)
    click.echo(f"{course.top} has {len(course.lessons())} lessons, a gradebook and an exchange.")
    click.echo("Change to that folder, then run `retro-course lab`.")


@click.command()
@click.argument("lesson", required=False)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a student version is out of date.")
def release(lesson: str | None, check: bool) -> None:
    """Make the student version of LESSON, or of every lesson, and offer it in the exchange."""
    from retro_course.release.release import is_stale, release

    course = Course.here()
    lessons = [course.lesson(lesson)] if lesson else course.lessons()
    if check:
        if stale := [name for name in lessons if is_stale(course, name)]:
            raise RetroGamerError(
                "notebooks/ is out of date.",
                f"These differ from their source: {', '.join(stale)}.",
                "Run `retro-course release`.",
            )
        click.echo("notebooks/ is up to date.")
        return
    for name in lessons:
        click.echo("\n".join([*release(course, name), f"Released {name}."]))


@click.command()
@click.argument("lesson")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--csv", type=click.Path(dir_okay=False, path_type=Path), help="[default: course/reports/LESSON.csv]")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A class list, or a gradebook export.",
)
@click.option("--jobs", type=COUNT, help="How many to grade at once.  [default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--timeout", type=COUNT, help="Seconds for one cell.  [default: nbgrader's Execute.timeout, 30]")
def grade(lesson: str, path: Path, timeout: int | None, jobs: int | None, **options: Any) -> None:
    """Grade the submissions in a folder or a zip, and write grades, feedback and a class report."""
    course = Course.here()
    _grade(course, course.lesson(lesson), path, timeout, workers=jobs, **options)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="demo-course")
def demo(folder: Path) -> None:
    """Grade a generated class, in a course folder of its own."""
    from retro_course.batch import DEMO
    from retro_course.demo import LESSON, write_class

    if folder.exists() and any(folder.iterdir()) and not (folder / DEMO).exists():
        raise RetroGamerError(
            f"{folder} is not empty.", "Generated students must not mix with real ones.", "Give a new folder."
        )
    course = unpack(folder)
    (folder / DEMO).touch()
    click.echo(f"Grading a generated class, in {folder / 'submissions'}.")
    _grade(course, LESSON, folder / "submissions", None, roster=write_class(course, folder / "submissions"))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--repo", metavar="URL", required=True, help="Where you will push it. The links are made from this.")
@click.option(
    "--lesson", "lessons", multiple=True, help="A lesson's name or number. Repeat it for more.  [default: all]"
)
@click.option("--hub", metavar="URL", help="Your JupyterHub, for its links.")
@click.option("--branch", default="main")
def publish(folder: Path, repo: str, lessons: tuple[str, ...], hub: str | None, branch: str) -> None:
    """Write a repository for students, with no solutions. Run it again to update one."""
    from retro_course.release.links import Repository
    from retro_course.release.publish import publish

    course, repository = Course.here(), Repository(repo, branch, hub)
    chosen = (
        sorted({course.lesson(name) for each in lessons for name in each.replace(",", " ").split()}) or course.lessons()
    )
    click.echo("\n".join([*publish(course, folder, repository, chosen), f"{folder} has {', '.join(chosen)}."]))
    click.echo(f"Commit that folder, and push it to the branch {branch} of {repository.url}.")


def _grade(course: Course, lesson: str, path: Path, timeout: int | None, **options: Any) -> None:
    from retro_course.batch import Batch

    try:
        summary = Batch(course, lesson, path, timeout).run(**options)
    except KeyboardInterrupt:
        click.echo("Stopped. What was graded is kept, and the same command goes on from there.", err=True)
        sys.exit(130)
    statuses = Counter(standing.status for standing in summary.standings)
    lines = [*summary.remarks, f"{lesson}: graded {summary.graded_now} new or changed submissions."]
    lines += [f"{count:>6}  {status}" for status, count in statuses.most_common()]
    flagged = [standing for standing in summary.standings if standing.flags]
    lines += [f"{standing.student}: {click.unstyle(standing.flags[0])}"[:200] for standing in flagged[:10]]
    if summary.no_sandbox:
        lines.append(
            f"There was no sandbox: {summary.no_sandbox}. Student code could reach your files and the network."
        )
    click.echo("\n".join(lines + [f"{label + ':':<11}{file}" for label, file in summary.files.items()]))


COMMANDS = [init, release, publish, grade, demo]
