"""The site's Python: Pyodide, and two zips that it unpacks as it starts. Nothing is resolved in the browser."""

import hashlib
import json
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.notebook.copies import NOTEBOOKS, PUBLISHED_IN
from retro_course.site.archives import Files, unzipped, zipped

FOLDER = "python"  # in the site
LOCK = "pyodide-lock.json"
STANDARD_LIBRARY = "python_stdlib.zip"
IN_PYODIDE = Path(__file__).with_name("in_pyodide")
SITE_PACKAGES = "/lib/python3.14/site-packages"
# The kernel would fetch each of these, unless told that it is loaded. All but jedi are among the packages.
KERNEL_ASKS_FOR = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
KERNEL_WHEELS = ("ipykernel-", "piplite-", "pyodide_kernel-")  # inside the kernel's extension


def packages_in(wheels: list[Path]) -> Files:
    """What goes in site-packages, without tests, type stubs, or extensions for JupyterLab."""
    files: Files = {}
    for wheel in wheels:
        content = unzipped(wheel.read_bytes())
        if wheel.name.startswith("jupyterlite_"):
            for name, inner in content.items():
                if PurePosixPath(name).name.startswith(KERNEL_WHEELS) and name.endswith(".whl"):
                    files |= unzipped(inner)
        else:
            files |= content
    return {name: content for name, content in files.items() if _is_needed(PurePosixPath(name))}


def _is_needed(path: PurePosixPath) -> bool:
    return "tests" not in path.parts and path.suffix != ".pyi" and not path.parts[0].endswith(".data")


def start_up_files() -> Files:
    """IPython runs the one line in the student's namespace, and it leaves no name there."""
    return {
        "retro_start_up.py": (IN_PYODIDE / "start_up.py").read_bytes(),
        "retro_start_up.txt": b"__import__('retro_start_up').prepare()\n",
    }


def python_files(pyodide: Files, packages: Files, course: Files, bytecode: Files) -> tuple[Files, dict[str, Any]]:
    """The files of FOLDER, and the kernel's settings. `bytecode` is by the name of its source."""
    files = dict(pyodide)
    files[STANDARD_LIBRARY] = _compiled_standard_library(files[STANDARD_LIBRARY], bytecode)
    lock = {"info": json.loads(files.pop(LOCK))["info"], "packages": {}}
    contents: dict[str, Files] = {"packages": packages, "course": course} | {name: {} for name in KERNEL_ASKS_FOR}
    for name, content in contents.items():
        archive = zipped(_with_bytecode(content, bytecode))
        file_name = _named_by_content(name if content else "empty", archive, ".zip")
        files[file_name] = archive
        lock["packages"][name] = _lock_entry(name, file_name, archive)
    lock_text = json.dumps(lock, indent=1).encode()
    lock_name = _named_by_content("lock", lock_text, ".json")
    files[lock_name] = lock_text
    options = {
        "lockFileURL": f"{FOLDER}/{lock_name}",
        "packages": list(contents),
        "env": {"PYTHONSTARTUP": f"{SITE_PACKAGES}/retro_start_up.txt", PUBLISHED_IN: f"{SITE_PACKAGES}/{NOTEBOOKS}"},
    }
    return files, {"pyodideUrl": f"./{FOLDER}/pyodide.mjs", "disablePyPIFallback": True, "loadPyodideOptions": options}


def _compiled_standard_library(archive: bytes, bytecode: Files) -> bytes:
    """Python imports it from the zip, where bytecode goes beside its source."""
    sources = unzipped(archive)
    return zipped(sources | {f"{name}c": bytecode[name] for name in sources.keys() & bytecode.keys()})


def _with_bytecode(files: Files, bytecode: Files) -> Files:
    cached = {}
    for name in files.keys() & bytecode.keys():
        source = PurePosixPath(name)
        cached[str(source.parent / "__pycache__" / f"{source.stem}.cpython-314.pyc")] = bytecode[name]
    return files | cached


def _named_by_content(stem: str, content: bytes, suffix: str) -> str:
    """So that a browser never mixes what it kept from last week with this week's."""
    return f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}{suffix}"


def _lock_entry(name: str, file_name: str, archive: bytes) -> dict[str, Any]:
    return {
        "name": name,
        "version": "0",
        "file_name": file_name,
        "sha256": hashlib.sha256(archive).hexdigest(),
        "package_type": "package",
        "install_dir": "site",
        "imports": [],
        "depends": [],
    }
