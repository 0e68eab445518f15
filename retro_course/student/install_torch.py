"""Install torch into this environment. run_lab.py starts this in the background, in the course's folder."""

import compileall
import os
import shutil
import subprocess
import sys
import sysconfig
import warnings
from pathlib import Path

import filelock
from packaging.requirements import Requirement

CPU_INDEX = "https://download.pytorch.org/whl/cpu"  # on Linux, the usual build brings gigabytes of CUDA
FAILED = """
torch could not be installed. The lines above say why. Starting the course again tries again.
If it is PyTorch's own index that cannot be reached, get the usual build: make lab OPTIONS="--torch gpu"
"""


def pinned_version() -> str:
    lines = Path("constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line.partition("#")[0]) for line in lines if line.startswith("torch==")]
    (pin,) = (pin for pin in pins if pin.marker is None or pin.marker.evaluate())
    return str(pin.specifier).removeprefix("==")


def install(is_cpu_build: bool) -> int:
    for record in Path(sysconfig.get_path("purelib")).glob("torch-*.dist-info"):
        if (record / "INSTALLER").exists():
            return 0
        shutil.rmtree(record)  # an install that was cut short, which pip would take for a whole one
    command = [sys.executable, "-m", "pip", "install", "--only-binary", ":all:", "--constraint", "constraints.txt"]
    if is_cpu_build:
        command += ["--extra-index-url", os.environ.get("TORCH_CPU_INDEX", CPU_INDEX), f"torch=={pinned_version()}+cpu"]
    else:
        command += ["torch"]
    status = subprocess.call(command)
    print(FAILED if status else "torch is installed.", flush=True)
    warnings.simplefilter("ignore")  # those about other packages' source would bury that line
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)  # uv does not, and the grading sandbox cannot
    return status


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)  # lesson 1 comes first
    with filelock.FileLock(Path(sys.prefix, ".torch.lock")):
        sys.exit(install(is_cpu_build=sys.argv[1] == "cpu"))
