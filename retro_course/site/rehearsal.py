"""Start the site's Python under Node.js: to see which lessons it can run, and to compile what every start imports."""

import ast
import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from retro_course.grading.code import IMPORTS, statements
from retro_course.site.archives import Files, unzipped, write_folder, zipped
from retro_course.site.python import IN_PYODIDE
from retro_course.site.tools import run


@dataclass
class Rehearsal:
    lacking: dict[str, list[str]]  # for each lesson, what it needs and a browser has not
    bytecode: Files  # by the name of its source


def rehearse(scratch: Path, pyodide: Files, site_packages: Files, lessons: Files) -> Rehearsal:
    """`lessons` are the files of notebooks/."""
    folder = scratch / "rehearsal"
    imports: dict[str, list[str]] = {}
    other_languages = {}
    for name, content in lessons.items():
        _, lesson, file = name.split("/", 2)
        imports.setdefault(lesson, [])
        if PurePosixPath(file).suffix == ".ipynb":
            notebook = json.loads(content)
            language = notebook["metadata"].get("kernelspec", {}).get("language", "python")
            if language.lower() == "python":
                imports[lesson] += _imports_in(notebook["cells"])
            else:
                other_languages[lesson] = [language]
    given = {"site-packages.zip": zipped(site_packages), "imports.json": json.dumps(imports).encode()}
    write_folder(folder, pyodide | lessons | given)
    run(
        ["node", IN_PYODIDE / "rehearse.mjs"],
        folder,
        "The site's Python could not be started.",
        "It needs Node.js 18 or newer: `node --version` says which you have.",
    )
    lacking = json.loads((folder / "lacking.json").read_bytes())
    return Rehearsal(lacking | other_languages, unzipped((folder / "bytecode.zip").read_bytes()))


def _imports_in(cells: list[dict[str, str]]) -> list[str]:
    """Not those inside a function, an `if` or a `try`, which the lesson may do without."""
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return [ast.unparse(each) for source in code for each in statements(source) if isinstance(each, IMPORTS)]
