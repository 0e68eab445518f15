"""On Binder, warn that work is not kept, and offer to download it."""

import os

NOTICE = """<div class="alert alert-warning">
<b>Binder forgets your work</b> after about ten idle minutes, and when you close this tab. Download it often.
To go on later, drag your file into the file browser on the left.
<button data-commandlinker-command="apputils:run-all-enabled"
 data-commandlinker-args='{"commands": ["docmanager:save", "docmanager:download"]}'>Save and download</button>
</div>"""


def warn_on_binder() -> None:
    """Shows nothing anywhere else."""
    if "BINDER_REPO_URL" in os.environ or "BINDER_LAUNCH_HOST" in os.environ:
        from IPython.display import HTML, display

        display(HTML(NOTICE))
