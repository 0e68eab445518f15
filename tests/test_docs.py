"""The docs' examples run, their links lead somewhere, and what they repeat from the code agrees with it."""

import dataclasses
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

from autograder.checks import MODULES
from retro_course.release.course import EDITION, Course
from retro_gamer import GameMetadata
from retro_gamer.learners.settings import Settings


def blocks(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", (EDITION / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def test_no_link_points_at_nothing():
    for page in [EDITION / "README.md", *EDITION.glob("docs/*.md"), *EDITION.glob("course/*.md")]:
        for target in re.findall(r"\]\(([^)]+)\)", page.read_text()):
            path, _, anchor = target.partition("#")
            assert (page.parent / path).exists(), f"{page.name}: {target}"
            text = (page.parent / path if path else page).read_text() if anchor else ""
            assert not anchor or f"#-{anchor}\n" in text.lower().replace(" ", "-"), f"{page.name}: {target}"


@pytest.mark.slow
def test_the_library_pages_examples_run(here):
    for code in blocks("library.md"):
        exec(code, {})
    assert (here / "runs/snake/config.json").exists() and (here / "experiments.jsonl").exists()


def test_the_library_page_has_every_key_and_the_real_defaults():
    page = (EDITION / "docs/library.md").read_text()
    assert not [f.name for f in dataclasses.fields(GameMetadata) if f"`{f.name}`" not in page and f.name != "folder"]
    for field in dataclasses.fields(Settings):
        (row,) = (
            line for line in page.splitlines() if line.startswith("| `") and f"`{field.name}`" in line.split("|")[1]
        )
        assert field.default is None or f"`{field.default}`" in row


@pytest.mark.parametrize("lesson", Course(EDITION).lessons())
def test_the_teaching_page_names_real_mistakes(lesson):
    page = (EDITION / "course" / f"{lesson}.md").read_text()
    checks = "".join(path.read_text() for path in (EDITION / "autograder").rglob("*.py"))
    for exercise, slug in re.findall(r"^\| `(\w+)` \| `([\w-]+)`", page, re.MULTILINE):
        assert exercise in MODULES and f'"{slug}"' in checks, slug


def test_the_conda_environment_is_in_step_with_pyproject():
    *conda, pip = yaml.safe_load((EDITION / "environment.yml").read_text())["dependencies"]
    named = {
        name.replace("pytorch-cpu", "torch").replace("matplotlib-base", "matplotlib") for name in conda + pip["pip"]
    }
    assert named - {"pip", "python=3.12"} == set(
        tomllib.loads((EDITION / "pyproject.toml").read_text())["project"]["dependencies"]
    )


def test_importing_the_library_or_the_checks_loads_nothing_heavy():
    code = "import sys, autograder, retro_gamer; assert not {'torch', 'matplotlib', 'nbgrader'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
