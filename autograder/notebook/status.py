"""A lesson's last cell: what passes, what is unanswered, and how to hand in from here."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from autograder import driving
from autograder.notebook.copies import LessonCopy
from autograder.notebook.notices import SAVE_AND_DOWNLOAD, is_on_binder, show_notices_about_this_copy
from autograder.notebook.packing import pack
from autograder.notebook.placeholder import PLAIN, with_plain_placeholder
from autograder.notebook.stamp import KEY, Cell, Notebook, Stamp, is_answer, is_test, label_of, read_notebook
from autograder.report import CheckFailed
from retro_gamer._support.browser import IN_A_BROWSER

OUTBOUND = "RETRO_COURSE_OUTBOUND"  # the server sets this to where the lessons that can be submitted are
BROWSERS_FILES = "/drive"  # where JupyterLite shows them to Python, if the browser allows it

PASSES = "passes"
ANSWERED = "answered"
UNANSWERED = "unanswered"
NOT_RUN = "not run yet: run the cells above"


@dataclass
class Question:
    title: str
    is_blank: bool  # in the saved file
    tests: list[str] = field(default_factory=list)


def show_status(lesson: str, with_files: bool = False) -> None:
    """`with_files` says that the lesson's whole folder is handed in, and not the notebook alone."""
    show_notices_about_this_copy()
    path = _notebook_path(lesson)
    if path.exists():
        _print_verdicts(read_notebook(path))
    elif IN_A_BROWSER and not Path.cwd().is_relative_to(BROWSERS_FILES):
        print("Python cannot read your notebook in this window, so there is no list of what passes. The checks above")
        print("still work. For the list, reload the page. The site must be on https, and the window not private.")
    else:
        print(f"{path.name} is not in this folder. Save the notebook under that name, and run this cell again.")
    print()
    if _can_submit():
        print("To hand in: save (Ctrl+S, or ⌘S on a Mac). Then choose Nbgrader ▸ Assignment List,")
        print(f"and press Submit beside {Path.cwd().name}. Your feedback comes back to the same list.")
    elif with_files:
        pack(f"{lesson}.zip")
        print(f"To hand in: save, and run this cell again. Then right-click {lesson}.zip in the file browser,")
        print("choose Download, and upload or send that file as your teacher asks.")
    else:
        from IPython.display import HTML, display

        print(f"To hand in: press this button, then upload or send {path.name} as your teacher asks.")
        display(HTML(SAVE_AND_DOWNLOAD))
    if is_on_binder():
        print("Do it now: Binder forgets your work after about ten idle minutes.")


def _notebook_path(lesson: str) -> Path:
    """The server names the notebook that started this kernel, which the student may have renamed."""
    session = Path(os.environ.get("JPY_SESSION_NAME", ""))
    opened = Path(session.name)
    if opened.suffix == ".ipynb" and opened.exists():
        return opened
    if IN_A_BROWSER and (newest := _lesson_saved_last()):
        return newest
    return Path(f"{lesson}.ipynb")


def _lesson_saved_last() -> Path | None:
    """A browser does not name the open notebook, but saves it at every change. A scratch notebook has no stamp."""
    stamp = f'"{KEY}"'.encode()
    lessons = [path for path in Path().glob("*.ipynb") if stamp in path.read_bytes()]
    return max(lessons, key=os.path.getmtime, default=None)


def _can_submit() -> bool:
    lesson = LessonCopy.here()
    if OUTBOUND not in os.environ or Path.cwd() != lesson.own:
        return False
    return os.path.isdir(Path(os.environ[OUTBOUND], lesson.lesson))


def _print_verdicts(notebook: Notebook) -> None:
    questions = _questions(notebook)
    width = max((len(question.title) for question in questions), default=0)
    done = 0
    for question in questions:
        verdict = _verdict(question)
        is_done = verdict in (PASSES, ANSWERED)
        if is_done:
            done += 1
        print(f"{'✓' if is_done else '✗'} {question.title:<{width}}  {verdict}")
    print(f"\n{done} of {len(questions)} done. Your teacher runs more cases, and marks the written answers.")
    if any(question.is_blank for question in questions):
        print("Only saved work counts. If you have answered more, save, and run this cell again.")


def _questions(notebook: Notebook) -> list[Question]:
    stamp = Stamp.of(notebook) or Stamp()
    questions: list[Question] = []
    heading = ""
    for cell in notebook["cells"]:
        if is_answer(cell):
            is_blank = stamp.has(cell) or with_plain_placeholder(cell["source"]).strip() in ("", PLAIN)
            questions.append(Question(heading or label_of(cell), is_blank))
            heading = ""
        elif is_test(cell) and questions:
            questions[-1].tests.append(cell["source"])
        elif cell["cell_type"] == "markdown":
            heading = _last_heading(cell) or heading
    return questions


def _last_heading(cell: Cell) -> str:
    headings = [line for line in cell["source"].splitlines() if line.startswith("#")]
    return headings[-1].strip("# ").replace("`", "") if headings else ""


def _verdict(question: Question) -> str:
    if not question.tests:
        return UNANSWERED if question.is_blank else ANSWERED
    verdict = _run_tests(question.tests)
    if question.is_blank and verdict == PASSES:
        return "passes, but its cell is blank in the saved file"
    if question.is_blank and verdict == NOT_RUN:
        return UNANSWERED
    return verdict


def _run_tests(tests: list[str]) -> str:
    """On the answers as they are in this kernel."""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with driving.quietly():
            for test in tests:
                exec(TransformerManager().transform_cell(test), vars(sys.modules["__main__"]))
    except CheckFailed as failure:
        return UNANSWERED if failure.report.mistake == "not-written" else f"fails: {failure.report.summary}"
    except NotImplementedError:
        return UNANSWERED
    except NameError:
        return NOT_RUN
    except Exception as error:
        return f"fails: {type(error).__name__}"
    return PASSES
