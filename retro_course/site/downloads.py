"""Fetch what a site is made of, with pip and npm, so that their settings for a mirror or a proxy apply."""

import sys
import tarfile
from pathlib import Path, PurePosixPath

from retro_course.release.course import EDITION
from retro_course.site.tools import run

PYODIDE = "pyodide@314.0.8"  # the one that the kernel below was made for
PYODIDE_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"]
FOR_PYODIDE = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32", "--only-binary", ":all:"]
ONLY_IN_A_BROWSER = ["jupyterlite-pyodide-kernel==0.8.8", "micropip==0.11.1", "numpy==2.6.0"]
# At the versions in constraints.txt. Their requirements are named too, since pip would choose this computer's.
AS_ON_A_LAPTOP = [
    "anywidget",
    "asttokens",
    "blessed",
    "cloudpickle",
    "comm",
    "executing",
    "farama-notifications",
    "gymnasium",
    "ipython",
    "ipython-pygments-lexers",
    "ipywidgets",
    "jinxed",
    "jupyterlab-widgets",
    "prompt-toolkit",
    "psygnal",
    "pure-eval",
    "pygments",
    "retro-games",
    "stack-data",
    "tomlkit",
    "tqdm",
    "traitlets",
    "typing-extensions",
    "wcwidth",
]
TRY_AGAIN = "Check this computer's connection, and run this again."


def download_wheels(folder: Path) -> list[Path]:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", "wheels", *FOR_PYODIDE]
    heading = "The site's Python packages could not be downloaded."
    run([*pip, *ONLY_IN_A_BROWSER], folder, heading, TRY_AGAIN)
    run([*pip, "--constraint", EDITION / "constraints.txt", *AS_ON_A_LAPTOP], folder, heading, TRY_AGAIN)
    return sorted(folder.glob("wheels/*.whl"))


def download_pyodide(folder: Path) -> dict[str, bytes]:
    """Python itself, compiled to WebAssembly."""
    run(["npm", "pack", "--prefer-offline", PYODIDE], folder, "Pyodide could not be downloaded.", TRY_AGAIN)
    (packed,) = folder.glob("pyodide-*.tgz")
    files = {}
    with tarfile.open(packed) as archive:
        for member in archive:
            name = PurePosixPath(member.name).name
            if name in PYODIDE_FILES and (file := archive.extractfile(member)):
                files[name] = file.read()
    return files
