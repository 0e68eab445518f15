"""A built site on a plain static server, in a Chromium that can reach nothing else."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import nbformat
from playwright.sync_api import expect, sync_playwright

from support.browser import WINDOW, Lab, chromium_path

PLAIN_HTTP = "school.test"  # the same server, by a name that browsers do not trust as they do 127.0.0.1
NO_OTHER_HOST = f"--host-resolver-rules=MAP {PLAIN_HTTP} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Files(SimpleHTTPRequestHandler):
    def log_request(self, code="-", size="-"):
        self.server.answered.append((self.path, int(code)))

    def log_message(self, *details):
        pass


@contextmanager
def static_server(site, handler=Files):
    """The site is below the top, as on GitHub Pages. The server has its `url`, and a list of what it has `answered`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=site.parent)) as server:
        server.answered = []
        server.url = f"http://127.0.0.1:{server.server_port}/{quote(site.name)}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Lite(Lab):
    def open(self, path):
        self.page.goto(f"{self.url}/lab/index.html?path={quote(path)}")
        expect(self.page.locator(".jp-Notebook:visible .jp-Cell").first).to_be_visible()

    def open_lesson(self, lesson):
        self.open(f"work/{lesson}/{lesson}.ipynb")

    def run_everything(self):
        """Returns the notebook as it is downloaded afterwards."""
        self.run_cell(0)
        self.run_all()
        expect(self.page.locator(".jp-InputPrompt", has_text="*").first).to_be_attached()
        expect(self.page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=600_000)
        return nbformat.reads(self.save_and_download()[1].decode(), 4)

    def save_and_download(self):
        button = self.page.locator(".jp-NotebookPanel-toolbar:visible").get_by_text("Save and download")
        self.wait_for_autosave()
        return self.download(button.click)

    def wait_for_autosave(self):
        """JupyterLab waits ten times as long as its last save took, which is seconds if Python was starting.

        Call this before anything else that saves: two saves at once can bring up a File Changed dialog.
        """
        expect(self.page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0, timeout=120_000)

    def upload(self, name, notebook):
        """Into the folder that the file browser shows, in place of the file of that name."""
        with self.page.expect_file_chooser() as choosing:
            self.page.locator("[data-jp-item-name=uploader]").click()
        file = {"name": name, "mimeType": "application/json", "buffer": json.dumps(notebook).encode()}
        choosing.value.set_files(file)
        self.page.get_by_role("button", name="Overwrite").click()

    def open_as(self, lesson, notebook):
        """As a student who brings their work from another computer."""
        self.page.goto(f"{self.url}/lab/index.html")
        self.files().filter(has_text=lesson).dblclick()
        file = self.files().filter(has_text=f"{lesson}.ipynb")
        expect(file).to_be_visible()
        self.upload(f"{lesson}.ipynb", notebook)
        self.page.wait_for_timeout(500)
        file.dblclick()
        expect(self.page.locator(".jp-Notebook:visible .jp-Cell").first).to_be_visible()


def complaints(notebook):
    """Errors, warnings and stopped widgets."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [
        output
        for output in outputs
        if output.output_type == "error"
        or output.get("name") == "stderr"
        or " stopped: " in output.get("data", {}).get("text/plain", "")
    ]


def printed(notebook):
    """By each cell's id."""
    return {cell.id: "".join(output.get("text", "") for output in cell.get("outputs", [])) for cell in notebook.cells}


@contextmanager
def visiting(url, profile):
    """`profile` is where the browser keeps its data, from one visit to the next."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=chromium_path(), viewport=WINDOW, args=[NO_OTHER_HOST]
        )
        lite = Lite(browser.new_page(), url, profile)
        lite.requested = []
        browser.on("request", lambda request: lite.requested.append(request.url))
        browser.on("dialog", lambda dialog: dialog.accept())
        try:
            yield lite
        except Exception:
            lite.page.screenshot(path=profile / "failed.png")
            raise
        finally:
            browser.close()
