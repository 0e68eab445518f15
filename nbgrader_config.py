"""nbgrader reads this file from the working directory, so run its commands and JupyterLab from this folder."""

from pathlib import Path

from retro_course.release.config import configure

c = get_config()  # noqa: F821
configure(c, Path(__file__).parent)

# Your own settings go below. For example:
# c.Exchange.root = "/srv/nbgrader/exchange"
# c.Execute.timeout = 60
# c.LateSubmissionPlugin.penalty_method = "zero"
