"""run_lab.py, and whether the pins have wheels wherever the manual says that they do."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from packaging.requirements import Requirement
from support.classroom import hand_in

from retro_course.release.course import EDITION
from retro_course.student import install, machine

LINUX = {"sys_platform": "linux", "platform_version": "#1 SMP"}
MAC_13 = {"sys_platform": "darwin", "platform_version": "Darwin Kernel Version 22.6.0:"}
MAC_14 = {"sys_platform": "darwin", "platform_version": "Darwin Kernel Version 23.0.0:"}
COMPUTERS = {  # uv's name, the macOS, and what pip's markers see
    "Linux": ("x86_64-manylinux_2_28", "", LINUX | {"platform_machine": "x86_64"}),
    "Linux on Arm": ("aarch64-manylinux_2_28", "", LINUX | {"platform_machine": "aarch64"}),
    "Windows": ("x86_64-pc-windows-msvc", "", {"sys_platform": "win32", "platform_machine": "AMD64"}),
    "macOS 14": ("aarch64-apple-darwin", "14.0", MAC_14 | {"platform_machine": "arm64"}),
    "macOS 13": ("aarch64-apple-darwin", "13.0", MAC_13 | {"platform_machine": "arm64"}),
    "Intel Mac": ("x86_64-apple-darwin", "13.0", MAC_13 | {"platform_machine": "x86_64"}),
}


def resolve(computer, python, folder):
    platform, macos, markers = COMPUTERS[computer]
    lines = [line.partition("#")[0] for line in (EDITION / "constraints.txt").read_text().splitlines()]
    pins = [Requirement(line) for line in lines if line.strip()]
    markers = markers | {"python_version": python.rpartition(".")[0]}
    pins = [f"{pin.name}{pin.specifier}" for pin in pins if not pin.marker or pin.marker.evaluate(markers)]
    constraints = folder / f"{platform}-{macos}-{python}.txt"
    constraints.write_text("\n".join(pins))
    wanted = tomllib.loads((EDITION / "pyproject.toml").read_text())["project"]["dependencies"]
    if computer == "Intel Mac" or (computer, python) == ("macOS 13", "3.15.0"):
        wanted = [name for name in wanted if not name.startswith("torch")]
    command = ["uv", "pip", "compile", "-", "--constraint", constraints, "--only-binary", ":all:"]
    command += ["--python-version", python, "--python-platform", platform]
    command += ["--python", sys.executable]  # or uv would first try to find, or download, a Python of that version
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    return subprocess.run(command, input="\n".join(wanted), env=env, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.xdist_group("wheels")
@pytest.mark.parametrize("python", ["3.11.2", "3.14.2", "3.15.0"])  # the two ends of each set of pins
def test_every_pin_has_a_wheel(python, tmp_path):
    with ThreadPoolExecutor() as pool:  # most of the time goes on waiting for the index
        tries = {computer: pool.submit(resolve, computer, python, tmp_path) for computer in COMPUTERS}
    results = {computer: each.result() for computer, each in tries.items()}
    assert not {computer: done.stderr for computer, done in results.items() if done.returncode}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Enough of a course to start installing, as the working directory."""
    shutil.copytree(EDITION / "retro_course/student", tmp_path / "retro_course/student")
    for name in ("run_lab.py", "constraints.txt", "retro_course/__init__.py"):
        shutil.copy(EDITION / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_lab(*options, **variables):
    command = [sys.executable, "run_lab.py", *options]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


@pytest.mark.parametrize("version", [(3, 10, 12), (3, 16, 0)])
def test_a_wrong_python_is_told_what_to_do_before_anything_is_made(folder, version):
    hand_in(folder, {"pretend/sitecustomize.py": f"import sys; sys.version_info = {version}".encode()})
    done = run_lab(PYTHONPATH=str(folder / "pretend"))
    assert done.returncode == 1 and "make lab PYTHON=" in done.stderr and "Traceback" not in done.stderr
    assert not (folder / ".venv").exists()


@pytest.mark.slow
def test_a_venv_that_another_python_left_is_made_again(folder):
    hand_in(folder / ".venv", {"pyvenv.cfg": b"", "bin/python": b"#!/bin/sh\necho 3.9.18", "lib/python3.9/old": b""})
    (folder / ".venv/bin/python").chmod(0o755)
    assert run_lab("--venv-only").returncode == 0
    assert (
        subprocess.check_output([".venv/bin/python", "-c", "import sys; print(sys.version)"], text=True).strip()
        == sys.version
    )
    assert not (folder / ".venv/lib/python3.9").exists()


@pytest.mark.parametrize(
    "darwin, processor, refusal, no_torch",
    [("21.6.0", "arm64", "macOS 13", ""), ("22.6.0", "x86_64", "", "Intel Mac"), ("25.0.0", "arm64", "", "")],
)
def test_a_mac_is_told_what_it_cannot_have(monkeypatch, darwin, processor, refusal, no_torch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(machine.platform, "release", lambda: darwin)
    monkeypatch.setattr(machine.platform, "machine", lambda: processor)
    for words, said in [(refusal, machine.why_not_installable()), (no_torch, machine.why_no_torch())]:
        assert words in said if words else not said


@pytest.mark.slow
def test_torchs_cpu_build_comes_later_and_cannot_be_imported_until_it_is_whole(folder):
    run_lab("--venv-only")
    packages = install._site_packages().resolve()
    for name in ("filelock", "packaging"):
        shutil.copytree(os.path.dirname(__import__(name).__file__), packages / name)
    shutil.copy("retro_course/student/torch_is_coming.py", packages)
    hand_in(packages, {"torch/__init__.py": b"", "torch-9.0+cpu.dist-info/METADATA": b"Name: torch\nVersion: 9.0+cpu"})
    (folder / "constraints.txt").write_text('torch==9.0; python_version > "3"\ntorch==8.0; python_version < "3"')
    (folder / "index/torch").mkdir(parents=True)
    for version in ("9.0", "9.0+cpu"):
        with zipfile.ZipFile(folder / f"index/torch/torch-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("torch/__init__.py", f"print({version!r})")
            wheel.writestr(
                f"torch-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}"
            )
            wheel.writestr(f"torch-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"torch-{version}.dist-info/RECORD", "")
    links = [f'<a href="{path.name}">.</a>' for path in (folder / "index/torch").iterdir()]
    (folder / "index/torch/index.html").write_text("<!doctype html>" + "".join(links))

    def import_torch():
        code = "import torch_is_coming; torch_is_coming.watch(); import torch"
        return subprocess.run([install.PYTHON, "-c", code], capture_output=True, text=True)

    assert "torch is not installed yet" in import_torch().stderr
    env = os.environ | {"TORCH_CPU_INDEX": (folder / "index").as_uri()}
    subprocess.run([install.PYTHON, "-m", "retro_course.student.install_torch", "cpu"], env=env, check=True)
    assert import_torch().stdout == "9.0+cpu\n"


def test_make_test_waits_for_another_apt(tmp_path):
    apt = """#!/bin/sh
[ -e waited ] || { touch waited; echo "E: Could not get lock /var/lib/apt/lists/lock"; exit 100; }
case "$*" in *bubblewrap*) cp bin/sleep bin/bwrap ;; *npm*) cp bin/sleep bin/npm ;; esac"""
    programs = {"apt-get": apt, "id": "#!/bin/sh\necho 0", "sleep": "#!/bin/sh", "chromium": "#!/bin/sh"}
    for path in hand_in(tmp_path / "bin", {name: text.encode() for name, text in programs.items()}).iterdir():
        path.chmod(0o755)
    for name in ("seq", "touch", "cp", "uname"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    script = ["/bin/sh", EDITION / "tests/system_packages.sh"]
    said = subprocess.check_output(script, cwd=tmp_path, env={"PATH": str(tmp_path / "bin")}, text=True)
    assert "Waiting for another apt" in said and (tmp_path / "bin/bwrap").exists() and (tmp_path / "bin/npm").exists()
