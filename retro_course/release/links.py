"""Binder and nbgitpuller links, made from a repository's URL."""

import re
from urllib.parse import quote, urlencode, urlsplit

from retro_gamer.errors import RetroGamerError

_URL = re.compile(
    r"(?:(https?)://(?:[^@/]+@)?|ssh://git@|git@)?([\w-]+(?:\.[\w-]+)*(?::\d+(?=/))?)[:/]([\w.~-]+(?:/[\w.~-]+)*)/?",
    re.I,
)
ANY_HUB = "http://localhost:8000"  # where JupyterHub listens unless it is told otherwise


class Repository:
    """`url` is as a browser or `git clone` shows it. Any password in it is dropped."""

    def __init__(self, url: str, branch: str = "main", hub: str | None = None) -> None:
        if not (match := _URL.fullmatch(url.strip())) or not (match[1] or "." in match[2]):
            raise RetroGamerError(
                "--repo is not a repository's address.",
                "The links for students are made from it.",
                "Give the address where you will push the folder, in the form https://HOST/OWNER/NAME.",
            )
        if hub and urlsplit(hub).scheme not in ("http", "https"):
            raise RetroGamerError("--hub is not a web address.", f"It is {hub!r}.", "Start it with https://.")
        self.host, self.path, self.branch, self.hub_url = match[2].lower().removeprefix("www."), match[3], branch, hub
        self.path = self.path.removesuffix(".git")
        if self.host == "github.com":
            self.path = "/".join(self.path.split("/")[:2])  # without /tree/main
        self.url, self.name = f"{(match[1] or 'https').lower()}://{self.host}/{self.path}", self.path.rpartition("/")[2]

    def binder(self, notebook: str) -> str:
        known = {"github.com": f"gh/{self.path}", "gitlab.com": f"gl/{quote(self.path, safe='')}"}
        source = known.get(self.host, f"git/{quote(self.url, safe='')}")
        return f"https://mybinder.org/v2/{source}/{quote(self.branch, safe='')}?{urlencode({'urlpath': f'lab/tree/{notebook}'})}"

    def hub(self, notebook: str) -> str:
        query = urlencode({"repo": self.url, "branch": self.branch, "urlpath": f"lab/tree/{self.name}/{notebook}"})
        return f"{quote(self.hub_url or ANY_HUB, safe=':/').rstrip('/').removesuffix('/hub')}/hub/user-redirect/git-pull?{query}"

    def hub_note(self) -> str:
        return "" if self.hub_url else f" In these links, put your hub's address in place of `{ANY_HUB}`."
