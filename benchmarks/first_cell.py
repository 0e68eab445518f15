"""The time from `git clone` to lesson 1's first cell having run, for this commit and for an earlier one.

    python benchmarks/first_cell.py [--against 5f9e082] [--runs 3]

Each run has a new clone, a new .venv and no download cache. It includes `make lab`, JupyterLab and Chromium.
"""

import argparse
import os
import secrets
import shutil
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect, sync_playwright

TOP = Path(__file__).parent.parent
LESSON = "work/01_frozen_lake/01_frozen_lake.ipynb"
NO_NEWS = "--LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"


def run_first_cell(page: Page, url: str) -> None:
    page.goto(url)
    expect(page.get_by_text("| Idle")).to_be_visible()
    page.wait_for_timeout(500)  # JupyterLab drops a command that comes just as the kernel connects
    cell = page.locator(".jp-CodeCell").first
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    expect(cell.locator(".jp-InputPrompt")).to_have_text("[1]:")
    assert "Error" not in cell.inner_text()


def stop(make: subprocess.Popen[bytes]) -> None:
    """With the install of torch, which would slow the next run."""
    for process in psutil.Process(make.pid).children(recursive=True):
        with suppress(psutil.Error):
            process.send_signal(signal.SIGKILL)
    make.wait()


def seconds_to_first_cell(commit: str, page: Page) -> float:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(8)
    options = f"--no-browser --ip=127.0.0.1 --port={port} --IdentityProvider.token={token}"
    options += f" --LabApp.extension_manager=readonly {NO_NEWS}"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = os.environ | {"PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1", "JUPYTER_CONFIG_DIR": f"{folder}/settings"}
        clone = Path(folder, "clone")
        log = Path(folder, "log")
        start = time.monotonic()
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", TOP, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        with open(log, "w") as file:
            command = ["make", "lab", f"OPTIONS={options}"]
            make = subprocess.Popen(command, cwd=clone, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        try:
            while "is running at" not in log.read_text():
                assert make.poll() is None, log.read_text()
                time.sleep(0.1)
            run_first_cell(page, f"http://127.0.0.1:{port}/lab/tree/{LESSON}?token={token}")
            return time.monotonic() - start
        finally:
            stop(make)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default="5f9e082")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    expect.set_options(timeout=120_000)
    times: dict[str, list[float]] = {options.against: [], "HEAD": []}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(options.runs):
            for commit, seconds in times.items():
                with browser.new_page() as page:
                    seconds.append(seconds_to_first_cell(commit, page))
                print(f"{commit}: {seconds[-1]:.0f} s", flush=True)
    before, now = map(statistics.median, times.values())
    print(f"Medians: {before:.0f} s and {now:.0f} s, which is {before / now:.1f} times as quick.")


if __name__ == "__main__":
    main()
