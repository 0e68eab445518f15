"""The command that starts a student's Python: under bubblewrap where that works, and plainly where it does not."""

import os
import shutil
import site
import subprocess
import sys
from functools import cache
from pathlib import Path

import autograder
import retro_gamer
from retro_course.grading import limits
from retro_course.release.course import EDITION, PACKAGE

PACKAGES = [PACKAGE, Path(autograder.__file__).parent, Path(retro_gamer.__file__).parent]
SYSTEM = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/localtime",
]
RUNNER = [sys.executable, "-P", "-m", "retro_course.grading.runner"]


def environment(home: str) -> dict[str, str]:
    """Nothing of the instructor's own environment, where tokens live, goes to a student's code."""
    kept = {
        name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE") if name in os.environ
    }
    return kept | {
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], home),
        **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1"),
        **dict.fromkeys(["PIP_NO_INDEX", "PIP_DRY_RUN", "PYTHONUTF8"], "1"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join([str(PACKAGE.parent)] * (PACKAGE.parent == EDITION) + _user_packages()),
        "PYTHONHASHSEED": "0",
        "USER": "student",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
    }


def _user_packages() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


def bubblewrap(secrets: list[str]) -> list[str]:
    """Only the system and Python can be seen, read-only. `secrets` are covered, in case they lie inside those."""
    python = [sys.prefix, sys.base_prefix, Path(sys.executable).resolve().parent.parent, *_user_packages(), *PACKAGES]
    python += [path for path in sys.path if path.endswith("site-packages")]
    shown = {path for place in [*SYSTEM, *python] if (path := Path(str(place))).exists() and path != Path("/")}
    covered = {path.resolve() for path in [*map(Path, secrets), EDITION / "source_notebooks", PACKAGE / "edition"]}
    covered = {path for path in covered if path.exists() and any(place in path.parents for place in shown)}
    covered = {path for path in covered if covered.isdisjoint(path.parents)}
    command = [
        "bwrap",
        "--unshare-all",
        "--die-with-parent",
        "--new-session",
        "--cap-drop",
        "ALL",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]
    for scratch in ("/tmp", "/dev/shm"):
        command += ["--size", str(limits.DISK_BYTES), "--tmpfs", scratch]
    for path in sorted(shown | covered):  # parents first
        if path not in covered:
            command += ["--ro-bind", str(path), str(path)]
        else:
            command += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
    for path in [*(path for path in covered if path.is_dir()), Path("/dev"), Path("/")]:
        command += ["--remount-ro", str(path)]
    return [*command, "--chdir", "/tmp"]


@cache
def why_no_sandbox() -> str:
    """Empty when there is one."""
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed" if sys.platform == "linux" else "bubblewrap needs Linux"
    trial = subprocess.run([*bubblewrap([]), sys.executable, "-c", ""], capture_output=True, text=True)
    return f"bubblewrap does not work here ({trial.stderr.strip()[:200]})" if trial.returncode else ""


def runner_command(secrets: list[str]) -> list[str]:
    return RUNNER if why_no_sandbox() else [str(shutil.which("bwrap")), *bubblewrap(secrets)[1:], *RUNNER]
