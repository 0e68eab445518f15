"""JupyterLite: JupyterLab with no server, which keeps a student's files in their browser."""

import json
import sys
from pathlib import Path
from typing import Any

from retro_course.site.archives import Files, read_folder, under, write_folder
from retro_course.site.tools import run

WELCOME = "work/Welcome.md"
PAGE = "lab/index.html"
DOWNLOAD_NAME = Path(__file__).with_name("download_name.js")
EXTENSIONS = ("anywidget-", "jupyterlab_widgets-", "jupyterlite_pyodide_kernel-")  # the wheels that have one
NO_DATE = 315532800  # 1980. With every file's date the same, a rebuild changes only what has changed.
DOWNLOAD_BUTTON = {"name": "download", "command": "docmanager:download", "label": "Save and download", "rank": 45}
SETTINGS = {
    "@jupyterlab/notebook-extension:panel": {"toolbar": [DOWNLOAD_BUTTON]},  # it works even while Python is stuck
    "@jupyterlab/docmanager-extension:plugin": {
        "autosaveInterval": 1,
        "defaultViewers": {"markdown": "Markdown Preview"},
    },
    "@jupyterlab/notebook-extension:tracker": {
        "autoStartDefaultKernel": True,  # a lesson names a laptop's kernel, and this one has another name
        "kernelShutdown": True,  # a closed lesson gives its memory back
    },
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},  # it would show NO_DATE
}
FIRST_LAYOUT = {
    "metadata": {"id": "default"},
    "data": {
        "layout-restorer:data": {
            "main": {"dock": {"type": "tab-area", "currentIndex": 0, "widgets": [f"markdownviewer-widget:{WELCOME}"]}},
            "left": {"current": "filebrowser"},
        },
        f"markdownviewer-widget:{WELCOME}": {"data": {"path": WELCOME, "factory": "Markdown Preview"}},
        "file-browser-filebrowser:cwd": {"path": "work"},
    },
}


def app_files(scratch: Path, wheels: list[Path], contents: Files, kernel_settings: dict[str, Any]) -> Files:
    """`contents` are what the file browser shows."""
    page = {
        "settingsOverrides": SETTINGS,
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel_settings},
        "showLoadingIndicator": True,
    }
    build = {
        "apps": ["lab"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "ignore_sys_prefix": True,  # nothing of this computer's own Jupyter
        "ignore_contents": [],
        "federated_extensions": [str(wheel) for wheel in wheels if wheel.name.startswith(EXTENSIONS)],
        "disable_addons": ["jupyterlite-pyodide-kernel-piplite", "jupyterlite-pyodide-kernel-pyodide", "report"],
        "source_date_epoch": NO_DATE,
    }
    settings = {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": page},
        "jupyter_lite_config.json": {"LiteBuildConfig": build},
        "workspaces/default.jupyterlab-workspace": FIRST_LAYOUT,
    }
    folder = scratch / "lite"
    write_folder(folder, {name: json.dumps(values).encode() for name, values in settings.items()})
    write_folder(folder, under("files", contents))
    run(
        [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", folder / "_output"],
        folder,
        "JupyterLite could not build the site.",
        "Install the version of jupyterlite-core that is in constraints.txt, and run this again.",
    )
    files = read_folder(folder / "_output")
    script = b"<script>\n" + DOWNLOAD_NAME.read_bytes() + b"</script>\n"
    files[PAGE] = files[PAGE].replace(b"</head>", script + b"</head>")
    return files
