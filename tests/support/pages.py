"""Follow a page of the manual: run the commands under one of its headings, as they are written."""

import re
import subprocess

from retro_course.release.course import EDITION

GIT_IDENTITY = {
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@localhost",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@localhost",
}


class Page:
    def __init__(self, name, placeholders):
        self.text = (EDITION / "docs" / name).read_text()
        self.placeholders = placeholders

    def fill_in(self, text):
        pattern = "|".join(map(re.escape, self.placeholders))
        return re.sub(pattern, lambda match: str(self.placeholders[match[0]]), text) if pattern else text

    def commands(self, heading, block=0):
        section = self.text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        return self.fill_in(re.findall(r"^```sh\n(.*?)^```", section, re.DOTALL | re.MULTILINE)[block])

    def run(self, heading, block=0, **how):
        return shell(self.commands(heading, block), **how)


def shell(commands, **how):
    done = subprocess.run(["bash", "-ec", commands], stdin=subprocess.DEVNULL, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
