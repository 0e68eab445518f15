"""JupyterHub's settings for the course, on one machine where everyone has a Unix account."""

import os
from typing import Any

# Set these four.
ENVIRONMENT = "/opt/rl"  # the virtual environment that holds the student edition
STUDENTS_FOLDER = "~/rl"  # the last part of your repository's address: a link pulls it there
INSTRUCTORS_FOLDER = "~/my-course"
INSTRUCTORS = {"teacher"}  # each has the instructor's edition in ~/.venv, where no student can read it

c = get_config()  # noqa: F821


def set_up_server(spawner: Any) -> None:
    if spawner.user.name in INSTRUCTORS:
        environment = os.path.expanduser(f"~{spawner.user.name}/.venv")
        folder = INSTRUCTORS_FOLDER
    else:
        environment = ENVIRONMENT
        folder = STUDENTS_FOLDER
    spawner.cmd = [f"{environment}/bin/jupyterhub-singleuser"]
    spawner.environment = {
        **spawner.environment,
        "PATH": f"{environment}/bin:/usr/local/bin:/usr/bin:/bin",
        "RETRO_COURSE_FOLDER": folder,
    }


c.Spawner.pre_spawn_hook = set_up_server
c.Spawner.http_timeout = 120  # a whole class starts at once
c.Authenticator.allow_all = True  # whoever has an account and a password here
c.Authenticator.blocked_users = {"root"}

# Your own settings go below, such as the address and the certificate.
