"""The site in Chromium: megabytes and seconds to lesson 3's first cell, and each solved lesson beside a laptop's kernel.

    python benchmarks/in_a_browser.py [--runs 3] [--skip-lessons]

The server compresses text and WebAssembly, and lets a browser keep files for ten minutes, as GitHub Pages does.
"""

import argparse
import gzip
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

import nbformat
import psutil
from nbclient import NotebookClient

from retro_course.demo.notebooks import worked_notebook
from retro_course.release.course import EDITION, Course
from retro_course.site import python
from retro_course.site.folder import SiteFolder

sys.path.append(str(EDITION / "tests"))
from support.site import Files, complaints, printed, static_server, visiting  # noqa: E402

COMPRESSED = {".js", ".mjs", ".json", ".html", ".css", ".wasm", ".svg"}
CHUNK = 2**16


@cache
def as_sent(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), 6) if path.suffix in COMPRESSED else path.read_bytes()


class Pages(Files):
    """All requests share one line of `megabits` a second, if that is set."""

    megabits = 0
    sent = 0
    line = threading.Lock()

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        if not path.is_file():
            self.send_error(404)
            return
        content = as_sent(path)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "max-age=600")
        if path.suffix in COMPRESSED:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        for start in range(0, len(content), CHUNK):
            chunk = content[start : start + CHUNK]
            with Pages.line:
                Pages.sent += len(chunk)
                if Pages.megabits:
                    time.sleep(8 * len(chunk) / (Pages.megabits * 1e6))
            self.wfile.write(chunk)


@contextmanager
def on_cores(count: int):
    """For this process, and any that it starts."""
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:count])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def visit(url: str, profile: Path) -> tuple[float, float]:
    """Seconds and megabytes, from following the link until the first cell has run."""
    with visiting(url, profile) as lite:
        Pages.sent = 0
        start = time.monotonic()
        lite.open_lesson("03_q_learning")
        assert "Your work is saved" in lite.run("show_notices()").inner_text()
        return time.monotonic() - start, Pages.sent / 1e6


def first_cell(name: str, site: Path, runs: int, megabits: int = 0, cores: int = 2) -> None:
    Pages.megabits = megabits
    visits = []
    with on_cores(cores), static_server(site, Pages) as server:
        for _ in range(runs):
            with tempfile.TemporaryDirectory() as profile:
                visits.append([visit(server.url, Path(profile)) for _ in range(2)])
    for which, results in zip(["first visit", "next visit"], zip(*visits, strict=True), strict=True):
        seconds, megabytes = zip(*results, strict=True)
        spread = f"{min(seconds):.1f} to {max(seconds):.1f}"
        print(f"{name}, {which}: {statistics.median(seconds):.1f} s ({spread}), {statistics.median(megabytes):.1f} MB")


def whole_lesson(course: Course, site: Path, lesson: str) -> None:
    """Both times include starting Python."""
    notebook = worked_notebook(course, lesson)
    with tempfile.TemporaryDirectory() as folder:
        native = nbformat.from_dict(notebook)
        nbformat.write(native, Path(folder, f"{lesson}.ipynb"))
        start = time.monotonic()
        NotebookClient(native, timeout=900, resources={"metadata": {"path": folder}}).execute()
        on_a_laptop = time.monotonic() - start
        with static_server(site) as server, visiting(server.url, Path(folder, "profile")) as lite:
            lite.open_as(lesson, notebook)
            start = time.monotonic()
            after = lite.run_everything()
            in_a_browser = time.monotonic() - start
    assert not complaints(after), complaints(after)
    differing = [cell for cell, text in printed(after).items() if text != printed(native)[cell]]
    times = f"{in_a_browser:.0f} s against {on_a_laptop:.0f}, {in_a_browser / on_a_laptop:.1f} times as long"
    print(f"{lesson}: {times}. Cells that print something else: {differing}")


def build(course: Course, folder: Path) -> None:
    start = time.monotonic()
    SiteFolder(course, folder).build(course.lessons(), [])
    files = [path for path in folder.rglob("*") if path.is_file()]
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"{folder.name}: built in {time.monotonic() - start:.0f} s, {len(files)} files, {megabytes:.1f} MB")
    for path in files:
        as_sent(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--skip-lessons", action="store_true")
    options = parser.parse_args()
    course = Course(EDITION)
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        uncompiled = Path(scratch, "uncompiled")
        build(course, site)
        python_files = python.python_files
        with mock.patch.object(python, "python_files", lambda *given: python_files(*given[:-1], bytecode={})):
            build(course, uncompiled)
        first_cell("Two cores", site, options.runs)
        first_cell("Two cores, 20 Mbit/s", site, options.runs, megabits=20)
        first_cell("One core", site, options.runs, cores=1)
        first_cell("Two cores, no bytecode", uncompiled, options.runs)
        first_cell("Two cores, 20 Mbit/s, no bytecode", uncompiled, options.runs, megabits=20)
        if not options.skip_lessons:
            for folder in sorted(site.glob("files/work/*/")):
                whole_lesson(course, site, folder.name)


if __name__ == "__main__":
    main()
