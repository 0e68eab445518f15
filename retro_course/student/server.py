"""A Jupyter server extension that gives a student one copy of each lesson, and hands in that one.

It does nothing unless the server starts in a course folder, or RETRO_COURSE_FOLDER names one, as on a hub.
"""

import json
import os
import re
import shlex
import sysconfig
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_client.jsonutil import json_default
from jupyter_core.utils import ensure_async
from jupyter_server.auth import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.services.contents.handlers import ContentsHandler
from jupyter_server.utils import url_path_join
from tornado import web
from traitlets.config.loader import PyFileConfigLoader

from autograder.notebook.status import OUTBOUND
from retro_course.student.folder import CONFIG, FOLDER, Folder, is_course, put_first
from retro_course.student.lab import prepare_work

POSIX_SHELLS = ("sh", "bash", "dash", "ksh", "zsh")


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _course_of(server: Any) -> Folder | None:
    if FOLDER in os.environ:
        return Folder(Path(os.environ[FOLDER]).expanduser())  # a student's first link has yet to make it
    return Folder(Path(server.root_dir)) if is_course(Path(server.root_dir)) else None


def _link_jupyter_server_extension(server: Any) -> None:
    """This runs before nbgrader's pages load. Assignment List changes folder, and would lose the course's settings."""
    if course := _course_of(server):
        put_first("JUPYTER_CONFIG_PATH", course.top)


def _load_jupyter_server_extension(server: Any) -> None:
    course = _course_of(server)
    if course is None:
        return
    if not course.sources.exists():
        put_first("PYTHONPATH", course.top)  # for kernels: the checks that were pulled, not those that were installed
        _add_handlers(server, course)
    _offer_commands(server)
    if is_course(course.top):
        _get_ready(course)


def _offer_commands(server: Any) -> None:
    """Terminals find `retro-gamer`, whether or not the environment was activated."""
    scripts = sysconfig.get_path("scripts")
    put_first("PATH", Path(scripts))
    terminals = server.web_app.settings.get("terminal_manager")
    if terminals is None:
        return
    shell, *options = terminals.shell_command
    if options == ["-l"] and Path(shell).name in POSIX_SHELLS:  # a login, as on a hub, may set PATH afresh
        after_login = f'PATH={shlex.quote(scripts)}:"$PATH" exec {shlex.quote(shell)}'
        terminals.shell_command = [shell, "-l", "-c", after_login]


def _get_ready(course: Folder) -> None:
    prepare_work(course)
    if not (course.top / CONFIG).exists():
        return
    config = PyFileConfigLoader(CONFIG, str(course.top)).load_config()
    exchange = Path(config.Exchange.get("root", ""))
    if exchange.is_relative_to(course.top):
        exchange.mkdir(parents=True, exist_ok=True)  # without one, Assignment List shows an error
    os.environ[OUTBOUND] = str(exchange / config.CourseDirectory.get("course_id", "") / "outbound")


def _add_handlers(server: Any, course: Folder) -> None:
    root = Path(server.root_dir).resolve()
    if not course.top.is_relative_to(root):
        return
    top = "".join(f"/{quote(part)}" for part in course.top.relative_to(root).parts)
    lab = re.escape(url_path_join(server.base_url, "lab"))
    contents = re.escape(url_path_join(server.base_url, "api/contents"))
    own_copies = url_path_join(server.base_url, "lab/tree", top, "work")
    server.web_app.add_handlers(
        ".*$",
        [
            (rf"{lab}/tree{re.escape(top)}/notebooks(/.*)?", OpenOwnCopy, {"course": course, "url": own_copies}),
            (rf"{contents}(?P<path>{re.escape(top)}/?)", ListWithoutPublished),
        ],
    )
    rules = server.web_app.default_router.rules
    rules.insert(0, rules.pop(-2))  # the first match wins, and JupyterLab has claimed all of /lab


class OpenOwnCopy(JupyterHandler):
    """A link to a published lesson opens the student's copy of it, which is made if they have none."""

    def initialize(self, course: Folder, url: str) -> None:
        self.course = course
        self.url = url

    @web.authenticated
    def get(self, lesson: str | None) -> None:
        if is_course(self.course.top):
            _get_ready(self.course)
        self.redirect(self.url + quote(lesson or ""))


class ListWithoutPublished(ContentsHandler):
    """The file browser leaves out notebooks/ and site/, so that nobody works in them by mistake."""

    @web.authenticated
    @authorized
    async def get(self, path: str = "") -> None:
        has_content = self.get_query_argument("content", "1") == "1"
        model = await ensure_async(self.contents_manager.get(path, content=has_content))
        if has_content:
            model["content"] = [entry for entry in model["content"] if entry["name"] not in ("notebooks", "site")]
        self.finish(json.dumps(model, default=json_default))
