"""Binder and nbgitpuller links, made from a repository's URL."""

import re
from urllib.parse import quote, urlencode, urlsplit

from retro_gamer.errors import RetroGamerError

_URL = re.compile(
    r"(?:(?P<scheme>https?)://(?:[^@/]+@)?|ssh://git@|git@)?"
    r"(?P<host>[\w-]+(?:\.[\w-]+)*(?::\d+(?=/))?)[:/]"
    r"(?P<path>[\w.~-]+(?:/[\w.~-]+)*)/?",
    re.I,
)
ANY_HUB = "http://localhost:8000"  # where JupyterHub listens unless it is told otherwise


class Repository:
    """`url` is as a browser or `git clone` shows it. Any password in it is dropped."""

    def __init__(self, url: str, branch: str = "main", hub: str | None = None) -> None:
        match = _URL.fullmatch(url.strip())
        if not match or not (match["scheme"] or "." in match["host"]):
            raise RetroGamerError(
                "--repo is not a repository's address.",
                "The links for students are made from it.",
                "Give the address where you will push the folder, in the form https://HOST/OWNER/NAME.",
            )
        if hub and urlsplit(hub).scheme not in ("http", "https"):
            raise RetroGamerError("--hub is not a web address.", f"It is {hub!r}.", "Start it with https://.")
        self.branch = branch
        self.hub_url = hub
        self.host = match["host"].lower().removeprefix("www.")
        self.path = match["path"].removesuffix(".git")
        if self.host == "github.com":
            self.path = "/".join(self.path.split("/")[:2])  # without /tree/main
        scheme = match["scheme"] or "https"
        self.url = f"{scheme.lower()}://{self.host}/{self.path}"
        self.name = self.path.rpartition("/")[2]

    def binder(self, notebook: str) -> str:
        if self.host == "github.com":
            source = f"gh/{self.path}"
        elif self.host == "gitlab.com":
            source = f"gl/{quote(self.path, safe='')}"
        else:
            source = f"git/{quote(self.url, safe='')}"
        branch = quote(self.branch, safe="")
        query = urlencode({"urlpath": f"lab/tree/{notebook}"})
        return f"https://mybinder.org/v2/{source}/{branch}?{query}"

    def hub(self, notebook: str) -> str:
        address = quote(self.hub_url or ANY_HUB, safe=":/").rstrip("/").removesuffix("/hub")
        query = urlencode({"repo": self.url, "branch": self.branch, "urlpath": f"lab/tree/{self.name}/{notebook}"})
        return f"{address}/hub/user-redirect/git-pull?{query}"

    def hub_note(self) -> str:
        return "" if self.hub_url else f" In these links, put your hub's address in place of `{ANY_HUB}`."
