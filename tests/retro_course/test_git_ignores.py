"""What the commands leave in a clone is never offered to git."""

import subprocess

from retro_course.commands.demo import demo
from retro_course.release.course import EDITION


def test_the_demos_folder_is_ignored():
    (folder,) = (parameter.default for parameter in demo.params if parameter.name == "folder")
    ignored = subprocess.run(["git", "check-ignore", f"{folder}/nbgrader_config.py"], cwd=EDITION, capture_output=True)
    assert ignored.returncode == 0
