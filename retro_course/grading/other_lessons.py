"""Tell a course's notebooks apart, by the labels and the text that only one of them has."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from retro_course.grading.code import squeezed

FEWEST_SIGNS = 2


@dataclass
class Signs:
    own: dict[tuple[str, str], set[str]]  # by lesson and notebook
    shared: set[str]  # such as the label "setup", and each lesson's closing words

    def likeliest(self, signs: Iterable[str], ours: tuple[str, str]) -> tuple[str, str]:
        """The notebook that has the most of these signs. `ours` wins a tie."""
        found = set(signs)
        counts = {notebook: len(own & found) for notebook, own in self.own.items()}
        best = max(counts, key=counts.__getitem__, default=ours)
        is_clear = counts.get(best, 0) >= FEWEST_SIGNS and counts[best] > counts.get(ours, 0)
        return best if is_clear else ours


def read_signs(folders: Iterable[Path]) -> Signs:
    """Each folder holds a folder for each lesson."""
    signs: dict[tuple[str, str], set[str]] = {}
    for folder in folders:
        for path in sorted(folder.glob("[!.]*/*.ipynb")):
            with suppress(OSError, ValueError, LookupError, TypeError):  # releasing that lesson will say what is wrong
                signs.setdefault((path.parent.name, path.stem), set()).update(_signs_in(path))
    counts = Counter(sign for each in signs.values() for sign in each)
    shared = {sign for sign, count in counts.items() if count > 1}
    return Signs({notebook: each - shared for notebook, each in signs.items()}, shared)


def _signs_in(path: Path) -> set[str]:
    signs = set()
    for cell in json.loads(path.read_bytes())["cells"]:
        signs |= {
            squeezed("".join(cell["source"])),
            cell.get("id"),
            cell["metadata"].get("nbgrader", {}).get("grade_id"),
        }
    return {sign for sign in signs if sign}
