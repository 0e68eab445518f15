"""Our steps in making a student version, after nbgrader's own."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.notebook.stamp import Stamp, cell_digest, digest, label_of
from retro_course.student.folder import files_in


class ForgetLastRun(NbGraderPreprocessor):
    """Keep execution times, the Python version and widget state out of the student version."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        for name in ("widgets", "language_info"):
            nb.metadata.pop(name, None)
        for cell in nb.cells:
            for name in ("execution", "ExecuteTime", "collapsed", "scrolled", "trusted"):
                cell.metadata.pop(name, None)
        return nb, resources


class ClearUnusedPictures(NbGraderPreprocessor):
    """nbgrader clears the text of a solution or a mark scheme, and leaves the pictures that were pasted into it."""

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        text = unquote(cell.source)
        attachments = cell.pop("attachments", {})
        used = {name: picture for name, picture in attachments.items() if f"attachment:{unquote(name)}" in text}
        if used:
            cell.attachments = used
        return cell, resources


class AddStamp(NbGraderPreprocessor):
    """Record what was released, so that a student's copy can take corrections."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        folder = Path(resources["metadata"]["path"])
        stamp = Stamp()
        for cell in nb.cells:
            stamp.cells[label_of(cell)] = cell_digest(cell)
        for path in files_in(folder):
            if path.suffix != ".ipynb" and not path.name.startswith("."):
                stamp.files[path.relative_to(folder).as_posix()] = digest(path.read_bytes())
        stamp.put_on(nb)
        return nb, resources
