"""JupyterLab, started by `retro-course lab`, in real Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

from retro_course.student.folder import KERNELSPEC

expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)  # with no path, Playwright's own build
        yield browser.new_page(viewport={"width": 1366, "height": 800})
        browser.close()


class Lab:
    def __init__(self, page, url, top):
        self.page, self.url, self.top = page, url, top

    def open(self, path):
        self.page.goto(f"{self.url}/lab/workspaces/w{secrets.token_hex(3)}/tree/{path}")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        expect(self.page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]:visible")).to_be_visible()
        expect(self.page.get_by_text("| Idle")).to_be_visible()
        self.page.wait_for_timeout(500)  # JupyterLab drops a command that comes just as the kernel connects

    def run_all(self):
        self.page.get_by_role("menuitem", name="Run", exact=True).click()
        self.page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()

    def notebook(self, *sources):
        """Open a new notebook with these cells, and run them."""
        path = f"work/{secrets.token_hex(4)}.ipynb"
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC}), self.top / path)
        self.open(path)
        self.run_all()
        return self.top / path

    def run_cell(self, index):
        cell = self.page.locator(".jp-CodeCell").nth(index)
        prompt = cell.locator(".jp-InputPrompt")
        expect(prompt).not_to_contain_text("*")
        before = prompt.inner_text()
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")
        expect(prompt).not_to_have_text(before)
        expect(prompt).not_to_contain_text("*")
        return cell.locator(".jp-OutputArea")


@contextmanager
def jupyterlab(top, theme="JupyterLab Light"):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = top / ".settings" / "@jupyterlab"
    for plugin, values in {
        "apputils-extension/themes": {"theme": theme},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "notebook-extension/tracker": {"windowingMode": "none", "kernelShutdown": True},
    }.items():
        (settings / plugin).parent.mkdir(parents=True, exist_ok=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(json.dumps(values))
    token = secrets.token_hex(8)
    env = os.environ | {
        "JUPYTERLAB_SETTINGS_DIR": str(settings.parent),
        "JUPYTERLAB_WORKSPACES_DIR": str(top / ".spaces"),
    }
    options = ["--no-browser", f"--port={port}", "--ip=127.0.0.1", f"--IdentityProvider.token={token}"]
    options += ["--LabApp.extension_manager=readonly"]
    with open(top / "lab.log", "w") as log:
        server = subprocess.Popen(["retro-course", "lab", *options], cwd=top, env=env, stdout=log, stderr=log)
    try:
        while "is running at" not in (top / "lab.log").read_text():
            assert server.poll() is None, (top / "lab.log").read_text()
            time.sleep(0.2)
        with chromium() as page:
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(f"http://127.0.0.1:{port}/?token={token}")
            yield Lab(page, f"http://127.0.0.1:{port}", top)
    finally:
        server.terminate()
        server.wait(60)
