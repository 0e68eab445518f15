"""JupyterLab, started by `retro-course lab`, in real Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

from retro_course.student.folder import KERNELSPEC

expect.set_options(timeout=60_000)
WINDOW = {"width": 1366, "height": 800}


def chromium_path():
    """None stands for Playwright's own build."""
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return os.environ.get("CHROMIUM") or next(found, None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        yield browser.new_page(viewport=WINDOW)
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

    def choose(self, menu, item):
        self.page.get_by_role("menuitem", name=menu, exact=True).click()
        self.page.locator(".lm-Menu-item", has_text=item).first.click()

    def run_all(self):
        self.choose("Run", "Run All Cells")

    def restart(self):
        self.page.get_by_role("menuitem", name="Kernel", exact=True).click()
        self.page.locator(".lm-Menu-item[data-command='kernelmenu:restart']").click()
        self.page.locator(".jp-Dialog .jp-mod-accept").click()

    def use_theme(self, theme):
        self.choose("Settings", "Theme")
        self.page.locator(".lm-Menu-item", has_text=theme).first.click()
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(self.page.locator("#jupyterlab-splash")).to_be_hidden()

    def cell(self, text):
        """The first cell of the notebook in view that has this text."""
        return self.page.locator(".jp-Cell:visible", has_text=text).first

    def run(self, text):
        """Returns the cell's output."""
        return self._run(self.cell(text))

    def answer(self, text, source):
        cell = self.cell(text)
        cell.locator(".jp-InputPrompt").click()
        self.page.keyboard.press("Enter")
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(source)
        self.page.keyboard.press("Control+Enter")

    def save(self):
        with self.page.expect_response(lambda got: got.request.method == "PUT" and "/api/contents/" in got.url):
            self.page.keyboard.press("Control+s")

    def download(self, start):
        """The name and the content of the file that `start` downloads."""
        with self.page.expect_download() as downloading:
            start()
        return downloading.value.suggested_filename, downloading.value.path().read_bytes()

    def files(self):
        return self.page.locator(".jp-DirListing-itemText:visible")

    def notebook(self, *sources):
        """Open a new notebook with these cells, and run them."""
        path = f"work/{secrets.token_hex(4)}.ipynb"
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC}), self.top / path)
        self.open(path)
        self.run_all()
        return self.top / path

    def run_cell(self, index):
        return self._run(self.page.locator(".jp-CodeCell").nth(index))

    def _run(self, cell):
        prompt = cell.locator(".jp-InputPrompt")
        expect(prompt).not_to_contain_text("*")
        before = prompt.inner_text()
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")
        expect(prompt).not_to_have_text(before)
        expect(prompt).not_to_contain_text("*")
        return cell.locator(".jp-OutputArea").first


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def write_settings(folder, theme="JupyterLab Light"):
    """With these, JupyterLab asks no other host for news, and draws every cell."""
    for plugin, values in {
        "apputils-extension/themes": {"theme": theme},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "notebook-extension/tracker": {"windowingMode": "none", "kernelShutdown": True},
    }.items():
        path = folder / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))


@contextmanager
def running(command, log, ready, **how):
    """A server, from when its log has the words `ready`."""
    with open(log, "w") as file:
        server = subprocess.Popen(["bash", "-ec", command], stdin=subprocess.DEVNULL, stdout=file, stderr=file, **how)
    try:
        while ready not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        yield
    finally:
        family = psutil.Process(server.pid).children(recursive=True) if server.poll() is None else []
        server.terminate()
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        server.wait(60)


@contextmanager
def jupyterlab(top, theme="JupyterLab Light", command="retro-course lab {}", env=None):
    """`command` has a place for JupyterLab's options."""
    port = free_port()
    write_settings(top / ".settings", theme)
    token = secrets.token_hex(8)
    env = (env or os.environ) | {
        "JUPYTERLAB_SETTINGS_DIR": str(top / ".settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(top / ".spaces"),
    }
    options = f"--no-browser --port={port} --ip=127.0.0.1 --IdentityProvider.token={token}"
    options += " --LabApp.extension_manager=readonly"
    with running(command.format(options), top / "lab.log", "is running at", cwd=top, env=env), chromium() as page:
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"http://127.0.0.1:{port}/?token={token}")
        try:
            yield Lab(page, f"http://127.0.0.1:{port}", top)
        except Exception:
            page.screenshot(path=top / "failed.png")
            raise
