"""Name what is wrong with an installation, and the fix. Each check imports what it needs, since any of it may be broken."""

import json
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module, metadata
from pathlib import Path

PIP = f'"{sys.executable}" -m pip' if " " in sys.executable else f"{sys.executable} -m pip"
REINSTALL = "install the course again, the way that you first did"


class Problem(Exception):
    """What is wrong, and the fix."""


class Caution(Problem):
    """The course works all the same."""


def _version(name: str) -> str | None:
    return next((each.version for each in metadata.distributions(name=name)), None)


def games() -> str:
    if _version("retro"):
        raise Problem(
            "The package `retro` is installed. It is an unrelated web toolkit, with the same import name as retro-games.",
            f"{PIP} uninstall retro, then {PIP} install --force-reinstall --no-deps retro-games==2.5.0",
        )
    return f"retro-games {metadata.version('retro-games')}"


def library() -> str:
    if _version("retro-gamer"):
        raise Problem(
            "The package `retro-gamer` is installed. It is another library, with the same import name as this course's.",
            f"{PIP} uninstall retro-gamer retro-gamer-course, then {REINSTALL}.",
        )
    import_module("autograder")
    return f"retro-gamer-course {_version('retro-gamer-course')}, in Python {sys.version.split()[0]}"


def kernel() -> str:
    from jupyter_client.kernelspec import KernelSpecManager

    spec = KernelSpecManager().get_kernel_spec("python3")
    swapped_for_its_own = ("python", "python3", "python{}.{}".format(*sys.version_info))  # by Jupyter
    if spec.argv[0] not in swapped_for_its_own:
        try:
            prefix = subprocess.check_output(
                [spec.argv[0], "-c", "import sys; print(sys.prefix)"], text=True, timeout=30
            ).strip()
        except (OSError, subprocess.SubprocessError):
            prefix = ""
        if not prefix or Path(prefix).resolve() != Path(sys.prefix).resolve():
            raise Problem(
                f"Notebooks would run in another Python, {spec.argv[0]}, as {spec.resource_dir} says.",
                "jupyter kernelspec remove python3 (Jupyter then uses this environment's own).",
            )
    return "notebooks run in this Python"


def widgets() -> str:
    from jupyter_core.paths import jupyter_path

    python_side = {name: metadata.version(name) for name in ("ipywidgets", "anywidget")}
    fix = f'{PIP} install --force-reinstall --no-deps "ipywidgets>=8.1,<9" "jupyterlab_widgets>=3,<4" anywidget'
    if python_side["ipywidgets"].split(".")[0] != "8":
        raise Problem(f"ipywidgets is {python_side['ipywidgets']}, and the live pictures need version 8.", fix)
    for name, wanted in [
        ("@jupyter-widgets/jupyterlab-manager", ["5"]),
        ("anywidget", python_side["anywidget"].split(".")[:2]),
    ]:
        places = [Path(top, name, "package.json") for top in jupyter_path("labextensions")]
        found = [path for path in places if path.exists()]
        if not found:
            raise Problem(f"JupyterLab lacks the extension {name}, so no live picture can be drawn.", fix)
        version = json.loads(found[0].read_bytes())["version"]
        if version.split(".")[: len(wanted)] != wanted:
            raise Problem(
                f"The widget versions do not match: JupyterLab has {name} {version}, and Python needs {'.'.join(wanted)}.x.",
                f"Delete {found[0].parent}, then {fix}",
            )
    return ", ".join(f"{name} {version}" for name, version in python_side.items())


def sandbox() -> str:
    try:
        module = import_module("retro_course.grading.sandbox")
    except ImportError:
        return "not checked: it is only for grading"
    if reason := module.why_no_sandbox():
        raise Caution(
            f"There is no sandbox: {reason}. That matters only for grading, where student code could reach your files.",
            module.how_to_get_a_sandbox(),
        )
    return "bubblewrap works"


def device() -> str:
    try:
        import torch
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        problem = "torch is not installed. Lessons 1 to 4 and 9 to 11 work without it."
        raise Caution(problem, "See docs/installing.md.") from error
    sees = f"torch {torch.__version__} sees"
    if torch.cuda.is_available():
        _try_gpu("cuda", sees)
        return f"{sees} cuda ({torch.cuda.get_device_name()})"
    if torch.backends.mps.is_available():
        _try_gpu("mps", sees)
        return f"{sees} mps"
    return f"{sees} only the cpu, which is enough for every lesson"


def _try_gpu(name: str, sees: str) -> None:
    from retro_gamer.training.devices import TRAINING_GIGABYTES, how_to_mend, why_unusable

    if problem := why_unusable(name, TRAINING_GIGABYTES):
        raise Caution(
            f"{sees} {name}, but cannot use it: {problem}. The cpu is used instead, and is enough for every lesson.",
            how_to_mend(problem),
        )


CHECKS: list[Callable[[], str]] = [games, library, kernel, widgets, sandbox, device]


def report() -> int:
    """Print a line for each check. Returns the exit status."""
    status = 0
    for check in CHECKS:
        try:
            print(f"ok       {check.__name__}: {check()}")
        except Caution as caution:
            _say("note", check.__name__, *caution.args)
        except Problem as problem:
            _say("PROBLEM", check.__name__, *problem.args)
            status = 1
        except Exception as error:
            fix = f"Put right what is above, or {REINSTALL}."
            _say("PROBLEM", check.__name__, f"{type(error).__name__}: {error}", fix)
            status = 1
    return status


def _say(label: str, check: str, what: str, fix: str) -> None:
    print(f"{label:<8} {check}: {what}")
    print(f"         Fix: {fix}")
