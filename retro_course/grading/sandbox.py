"""The commands that put a student's Python under bubblewrap, where that works."""

import os
import shutil
import site
import subprocess
import sys
from functools import cache
from pathlib import Path

from retro_course.grading import limits

TOP = Path(__file__).parent.parent.parent
PACKAGES = [TOP / "retro_course", TOP / "autograder", TOP / "retro_gamer"]
CHECKS = str(TOP / "autograder" / "checks")
SOLUTIONS = [TOP / "source_notebooks", TOP / "retro_course" / "edition"]  # in a clone, and in a wheel
SOLUTIONS += [TOP / "retro_course" / "release" / "templates" / "lesson"]
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64"]
SYSTEM += ["/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts", "/etc/localtime"]
SCRATCH = ["/tmp", "/dev/shm"]
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
SETTINGS = {  # for a judge and a worker alike
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "NBGRADER_EXECUTION": "autograde",
}


def python_running(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", "retro_course.grading", module]


def environment(home: str) -> dict[str, str]:
    """Nothing of the instructor's own environment, where tokens live, goes to a student's code."""
    names = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
    kept = {name: os.environ[name] for name in names if name in os.environ}
    is_clone = (TOP / "pyproject.toml").exists()
    python_path = [str(TOP), *_user_packages()] if is_clone else _user_packages()
    return {
        **kept,
        **SETTINGS,
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], home),
        "PIP_NO_INDEX": "1",
        "PIP_DRY_RUN": "1",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join(python_path),
        "USER": "student",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }


def _user_packages() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


@cache
def _shown() -> set[Path]:
    python = [sys.prefix, sys.base_prefix, str(Path(sys.executable).resolve().parent.parent), *_user_packages()]
    python += [path for path in sys.path if path.endswith("site-packages")]
    places = {*map(Path, SYSTEM), *map(Path, python), *PACKAGES}
    return {place for place in places if place.exists() and place != Path("/")}


def bubblewrap(secrets: list[str]) -> list[str]:
    """Only the system and Python can be seen, read-only. `secrets` are covered, in case they lie inside those."""
    shown = _shown()
    covered = {path.resolve() for path in [*map(Path, secrets), *SOLUTIONS]}
    covered = {path for path in covered if path.exists() and not shown.isdisjoint(path.parents)}
    covered = {path for path in covered if covered.isdisjoint(path.parents)}
    command = [_program(), "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in SCRATCH:
        if _can_limit_disk():
            command += ["--size", str(limits.DISK_BYTES)]
        command += ["--tmpfs", scratch]
    for path in sorted(shown | covered):  # parents first
        if path not in covered:
            command += ["--ro-bind", str(path), str(path)]
        elif path.is_dir():
            command += ["--tmpfs", str(path)]
        else:
            command += ["--ro-bind", os.devnull, str(path)]
    for path in [*(path for path in covered if path.is_dir()), Path("/dev"), Path("/")]:
        command += ["--remount-ro", str(path)]
    return [*command, "--chdir", "/tmp"]


def read_only() -> list[str]:
    """For the fork server, which runs no student's code, and starts each real sandbox."""
    command = [_program(), "--unshare-user", "--die-with-parent", "--ro-bind", "/", "/", "--bind", "/proc", "/proc"]
    return [*command, "--dev-bind", "/dev", "/dev", "--tmpfs", "/dev/shm", "--chdir", "/dev/shm"]


def _program() -> str:
    return shutil.which("bwrap") or ""


@cache
def _can_limit_disk() -> bool:
    """bubblewrap has --size from 0.7, and Ubuntu 22.04 has 0.6. There the watchdog holds the limit alone."""
    return "--size" in subprocess.run([_program(), "--help"], capture_output=True, text=True).stdout


@cache
def why_no_sandbox() -> str:
    """Empty when there is one."""
    if not _program():
        return "bubblewrap is not installed" if sys.platform == "linux" else "bubblewrap needs Linux"
    trial = subprocess.run([*bubblewrap([]), sys.executable, "-S", "-c", ""], capture_output=True, text=True)
    return f"bubblewrap does not work here ({trial.stderr.strip()[:200]})" if trial.returncode else ""


def how_to_get_a_sandbox() -> str:
    if sys.platform != "linux":
        return "Grade on Linux, with the package bubblewrap installed."
    if not _program():
        return "Install it: sudo apt install bubblewrap"
    is_forbidden = APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1"
    if is_forbidden or "uid map" in why_no_sandbox() or "RTM_NEWADDR" in why_no_sandbox():
        return (
            "On Ubuntu 24.04, AppArmor stops it until it has a profile. Run:\n"
            "  sudo apt install apparmor-profiles\n"
            "  sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/\n"
            "  sudo systemctl reload apparmor"
        )
    return "It needs user namespaces, which containers often forbid. Allow them, or grade on another machine."


def no_sandbox_warning() -> str:
    """Empty when there is one."""
    if not why_no_sandbox():
        return ""
    return (
        f"Warning: there is no sandbox, because {why_no_sandbox()}.\n\n"
        "Students' code would run with your rights, and could reach your files and the network.\n\n"
        f"{how_to_get_a_sandbox()}"
    )
