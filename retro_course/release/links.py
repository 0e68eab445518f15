"""Binder and nbgitpuller links, made from a repository's URL."""

import re
from urllib.parse import quote, urlencode, urlsplit

from retro_gamer._support.errors import RetroGamerError

_PATH = r"(?P<path>[\w.~-]+(?:/[\w.~-]+)*)/?"
_HOST = r"(?P<host>[\w-]+(?:\.[\w-]+)*)"
FORMS = [  # an ssh port is no part of the web address
    re.compile(rf"(?P<scheme>https?|git)://(?:[^@/]+@)?{_HOST}(?P<port>:\d+)?/{_PATH}(?:[?#].*)?", re.I),
    re.compile(rf"(?:git\+)?ssh://(?:[^@/]+@)?{_HOST}(?::\d+)?/{_PATH}", re.I),
    re.compile(rf"(?P<scheme>file)://(?P<host>)/{_PATH}", re.I),
    re.compile(rf"(?:[\w-]+@)?(?P<host>[\w-]+(?:\.[\w-]+)+)(?:(?P<port>:\d+)/|[:/]){_PATH}", re.I),
]
PAGE_OF_A_REPOSITORY = re.compile(r"(/-/.*|(?<=\w)/(src/branch|tree|blob)/.*)")
PAGE_OF_A_HUB = re.compile(r"/(hub|user|user-redirect)(/.*)?$")
OWNER_AND_NAME_ONLY = ("github.com", "bitbucket.org", "codeberg.org")


class Repository:
    """`url` is as a browser or `git clone` shows it. Any password in it is dropped."""

    def __init__(self, url: str, branch: str = "main", hub: str | None = None) -> None:
        matches = [match for form in FORMS if (match := form.fullmatch(url.strip()))]
        if not matches:
            raise RetroGamerError(
                "--repo is not a repository's address.",
                "The links for students are made from it.",
                "Give the address where you will push the folder, in the form https://HOST/OWNER/NAME.",
            )
        parts = matches[0].groupdict()
        scheme = (parts.get("scheme") or "https").lower()
        self.branch = branch
        self.hub_url = _hub_address(hub) if hub else None
        self.host = parts["host"].lower().removeprefix("www.")
        self.path = parts["path"]
        if self.host in OWNER_AND_NAME_ONLY:
            self.path = "/".join(self.path.split("/")[:2]).removesuffix(".git")
        elif scheme.startswith("http"):
            self.path = PAGE_OF_A_REPOSITORY.sub("", self.path)
        if self.host.startswith("gitlab.") and not self.path.endswith(".git"):
            self.path += ".git"  # GitLab serves git there, and only redirects from its page
        self.url = f"{scheme}://{self.host}{parts.get('port') or ''}/{self.path}"
        self.name = self.path.rpartition("/")[2].removesuffix(".git")

    def is_on_the_internet(self) -> bool:
        return "." in self.host and not self.host.startswith("127.")

    def pages(self) -> str | None:
        """Where GitHub Pages serves this repository's site."""
        if self.host != "github.com":
            return None
        domain = f"{self.path.partition('/')[0].lower()}.github.io"
        return f"https://{domain}/" if self.name.lower() == domain else f"https://{domain}/{self.name}/"

    def links(self, notebook: str) -> dict[str, str]:
        """To a notebook in notebooks/, by the name of the place that opens it."""
        links = {}
        if self.is_on_the_internet():
            links["Binder"] = self.binder(own_copy(notebook))
        if self.hub_url:
            links["JupyterHub"] = self.hub(notebook)
        return links

    def binder(self, notebook: str) -> str:
        if self.host == "github.com":
            source = f"gh/{self.path}"
        elif self.host == "gitlab.com":
            source = f"gl/{quote(self.path.removesuffix('.git'), safe='')}"
        else:
            source = f"git/{quote(self.url, safe='')}"
        branch = quote(self.branch, safe="")
        query = urlencode({"urlpath": f"lab/tree/{notebook}"})
        return f"https://mybinder.org/v2/{source}/{branch}?{query}"

    def hub(self, notebook: str) -> str:
        query = {"repo": self.url, "branch": self.branch, "urlpath": f"lab/tree/{self.name}/{notebook}"}
        if self.url.endswith(".git"):
            query["targetPath"] = self.name  # or nbgitpuller would end the folder's name in .git
        return f"{self.hub_url}/hub/user-redirect/git-pull?{urlencode(query)}"


def own_copy(published: str) -> str:
    """The path of a student's copy of a file in notebooks/."""
    return published.replace("notebooks/", "work/", 1)


def _hub_address(page: str) -> str:
    """From the address of any of its pages."""
    parts = urlsplit(page.strip())
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise RetroGamerError("--hub is not a web address.", f"It is {page!r}.", "Start it with https://.")
    host = parts.netloc.rpartition("@")[2]
    prefix = PAGE_OF_A_HUB.sub("", parts.path).rstrip("/")
    return quote(f"{parts.scheme}://{host}{prefix}", safe=":/%[]")
