"""Stand-ins for Ubuntu's bubblewrap: 22.04's has no --size, and on 24.04 AppArmor stops it."""

import os
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.slow
WITHOUT_SIZE = """case " $* " in
    *" --size "*) echo "bwrap: Unknown option --size" >&2; exit 1 ;;
    " --help ") {real} --help | grep -v -e --size; exit ;;
esac
exec {real} "$@"
"""
FORBIDDEN = 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'
FILLS_THE_DISK = """import time
for name in "abc":
    with open(name, "wb") as file:
        for _ in range(100):
            file.write(bytes(2**20))
time.sleep(20)
print("still", "here")"""


def grade_with(bubblewrap, small, notebook):
    folder = small.hand_in("bin", {"bwrap": f"#!/bin/sh\n{bubblewrap}".format(real=shutil.which("bwrap")).encode()})
    (folder / "bwrap").chmod(0o755)
    env = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    command = ["retro-course", "grade", "plain", small.hand_in("class", {"u1.ipynb": notebook})]
    with open(small.top / "said", "w") as said:
        subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stderr=said, check=True)
    return (small.top / "said").read_text()


def test_without_size_there_is_still_a_sandbox_and_a_limit_on_the_disk(small):
    notebook = small.notebook().after("double", f"open({str(small.top / 'escaped')!r}, 'w')", FILLS_THE_DISK)
    assert "no sandbox" not in grade_with(WITHOUT_SIZE, small, notebook)
    assert small.rows()["u1"]["score"] == "3" and not (small.top / "escaped").exists()
    assert "still here" not in (small.top / "course/autograded/u1/plain/plain.ipynb").read_text()


def test_the_warning_and_its_fix_come_before_any_students_code(small):
    copy_what_was_said = f"import shutil; shutil.copy({str(small.top / 'said')!r}, {str(small.top / 'so far')!r})"
    grade_with(FORBIDDEN, small, small.notebook().after("double", copy_what_was_said))
    assert "bwrap-userns-restrict" in (small.top / "so far").read_text()
