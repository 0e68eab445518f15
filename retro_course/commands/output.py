"""How the commands print."""

import re
from collections.abc import Iterable, Sized
from pathlib import Path

import click

STUDENTS_SHOWN = 10


def say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def say_files(files: dict[str, Path]) -> None:
    say(f"{label + ':':<11}{file}" for label, file in files.items())


def say_of_students(texts: dict[str, str]) -> None:
    for student in sorted(texts)[:STUDENTS_SHOWN]:
        click.echo(printable(f"{student}: {texts[student]}"))
    if len(texts) > STUDENTS_SHOWN:
        click.echo(f"The report has {len(texts) - STUDENTS_SHOWN} more.")


def printable(text: str) -> str:
    """A text can quote a student's file names, which must not reach the terminal as control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def count_students(students: Sized) -> str:
    return "1 student" if len(students) == 1 else f"{len(students)} students"
