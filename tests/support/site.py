"""A built site on a plain static server, in a Chromium that can reach nothing else."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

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
def static_server(site):
    """The site is below the top, as on GitHub Pages. The server has its `url`, and a list of what it has `answered`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=site.parent)) as server:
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
        expect(self.files()).to_have_text([f"{lesson}.ipynb"])
        self.upload(f"{lesson}.ipynb", notebook)
        self.page.wait_for_timeout(500)
        self.files().dblclick()
        expect(self.page.locator(".jp-Notebook:visible .jp-Cell").first).to_be_visible()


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
