"""Compare names, however they are spelled."""

import re
import unicodedata

GROUP_WORD = "team|group|groupe|grupo|gruppe|gruppo|groep|equipe|equipo"


def plain(text: str) -> str:
    """Just the letters and digits, in lower case and without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


def words(text: str) -> list[str]:
    return [word for part in re.split(r"[\s,_-]+", text) if (word := plain(part))]


def looks_like_a_group(name: str) -> bool:
    return bool(re.search(rf"^(?:{GROUP_WORD})|(?:{GROUP_WORD})(?:\d+|[a-z])?$", plain(name)))
