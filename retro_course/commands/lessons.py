"""The commands that make lessons, and give them to students."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import click

from retro_course.commands.output import say
from retro_course.release.course import Course, find_lesson
from retro_gamer._support.errors import RetroGamerError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a course folder that is ready to grade. Files already there are kept."""
    from retro_course.release.offering import has_exchange
    from retro_course.release.setting_up import init

    say(init(folder))
    course = Course(folder)
    parts = "lessons, a gradebook and an exchange" if has_exchange() else "lessons and a gradebook"
    click.echo(f"{course.top} has {len(course.lessons())} {parts}.")
    click.echo("Change to that folder, then run `retro-course lab`.")


@click.command()
@click.argument("lessons", metavar="[LESSON]...", nargs=-1)
def upgrade(lessons: tuple[str, ...]) -> None:
    """Take this package's newer lessons. One that you wrote or changed is left as it is."""
    from retro_course.release.setting_up import upgrade

    course = Course.here()
    with course.only_writer():
        say(upgrade(course, list(lessons)))


@click.command()
@click.argument("lesson")
def new(lesson: str) -> None:
    """Start a lesson of your own: a working one, with a check and a rubric, to edit."""
    from retro_course.release.new_lesson import make_lesson

    say(make_lesson(Course.here(), lesson))


@click.command()
@click.argument("lesson", required=False)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a student version is out of date.")
def release(lesson: str | None, check: bool) -> None:
    """Make the student version of LESSON, or of every lesson, and offer it in the exchange.

    A lesson whose own solution fails its tests is refused.
    """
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
    say(course.back_up())
    refused = []
    for name in lessons:
        try:
            say(release(course, name))
        except RetroGamerError as error:
            if lesson:
                raise
            refused.append(name)
            click.echo(f"\n{error}\n", err=True)
        else:
            click.echo(f"Released {name}.")
    if refused:
        raise RetroGamerError(
            f"Not released: {', '.join(refused)}.",
            f"The reasons are above. Lessons released: {len(lessons) - len(refused)} of {len(lessons)}.",
            "Put that right, and run `retro-course release` again.",
        )


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--repo", metavar="URL", help="Where you will push it. The links are made from this.")
@click.option(
    "--lesson", "lessons", multiple=True, help="A lesson to add or correct. Repeat it for more.  [default: all]"
)
@click.option("--remove", metavar="LESSON", multiple=True, help="A lesson to take out.")
@click.option("--hub", metavar="URL", help="Your JupyterHub, for its links.")
@click.option("--branch", help="[default: main]")
@click.option("--site/--no-site", default=None, help="Include a website that runs the lessons in a browser.")
def publish(folder: Path, lessons: tuple[str, ...], remove: tuple[str, ...], **settings: str | bool | None) -> None:
    """Write a repository for students, with no solutions. Run it again to add lessons, or to correct them.

    --repo, --hub, --branch and --site are remembered.
    """
    from retro_course.release.publish import StudentEdition

    course = Course.here()
    given = {name: value for name, value in settings.items() if value is not None}
    edition = StudentEdition(course, folder, given)
    removed = [find_lesson(name, edition.lessons(), folder) for name in _words(remove)]
    say(edition.publish(_to_add(course, lessons, removed), removed))
    click.echo(f"{folder} has {', '.join(edition.lessons()) or 'no lessons'}.")
    click.echo(
        f"Commit that folder, and push it to the branch {edition.repository.branch} of {edition.repository.url}."
    )


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--lesson", "lessons", multiple=True, help="A lesson to add. Repeat it for more.  [default: all that run]"
)
@click.option("--remove", metavar="LESSON", multiple=True, help="A lesson to take out.")
def site(folder: Path, lessons: tuple[str, ...], remove: tuple[str, ...]) -> None:
    """Write a website on which students do lessons in their browser, with no server and no install.

    It has no solutions. Run it again to add lessons, or to correct those that it has.
    """
    from retro_course.site.folder import SiteFolder

    course = Course.here()
    site = SiteFolder(course, folder)
    removed = [find_lesson(name, site.lessons(), folder) for name in _words(remove)]
    chosen = _to_add(course, lessons, removed)
    click.echo("Building the site, which takes about a minute.")
    say(site.build(chosen, removed))
    click.echo(f"Put {folder} on a web server that has https. To try it first, open http://localhost:8000 after this:")
    click.echo(f"python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(folder))}")


def _to_add(course: Course, named: Iterable[str], removed: list[str]) -> list[str]:
    """Every lesson, if none is named in either way."""
    chosen = {course.lesson(name) for name in _words(named)}
    if both := chosen & set(removed):
        raise RetroGamerError(
            f"{min(both)} cannot be both published and removed.", "Nothing was changed.", "Name it only once."
        )
    return sorted(chosen) if chosen or removed else course.lessons()


def _words(options: Iterable[str]) -> list[str]:
    return " ".join(options).replace(",", " ").split()


COMMANDS = [init, upgrade, new, release, publish, site]
