"""Import a lesson's libraries once, and fork a worker for each student into a new sandbox.

This process never sees a submission, a rule or a test, so a worker inherits none of them. It runs with the whole disk
read-only, because a forked worker can still reach its Python's own file through /proc.
"""

import ctypes
import gc
import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from retro_course.grading.shell import Shell, start_shell
from retro_course.grading.worker import work

LONGEST_REQUEST = 2**17
# The user, mount, pid, network, ipc, uts and cgroup namespaces, and more numbers from Linux's headers.
NAMESPACES = 0x10000000 | 0x00020000 | 0x20000000 | 0x40000000 | 0x08000000 | 0x04000000 | 0x02000000
PR_CAPBSET_DROP = 24
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION = 0x20080522


def main() -> None:
    shell = start_shell()
    for statement in sys.argv[1:]:
        with suppress(Exception):  # the worker will meet the same error in the lesson's cell
            exec(statement, {})
    shell.run_cell("pass")
    gc.freeze()  # or each worker's first collection would copy every page
    judge = socket.socket(fileno=os.dup(0))
    while True:
        request, pipes, _, _ = socket.recv_fds(judge, LONGEST_REQUEST, 2)
        if not request:
            return
        _serve_one(judge, json.loads(request), pipes, shell)


def _serve_one(judge: socket.socket, bubblewrap: list[str], pipes: list[int], shell: Shell) -> None:
    """`cat` holds an empty sandbox open. Killing bubblewrap ends every process in it."""
    info, info_writer = os.pipe()
    command = [*bubblewrap, "--info-fd", str(info_writer), "cat"]
    holder: Any = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=[info_writer],
        bufsize=0,
    )
    os.close(info_writer)
    with holder, open(info, "rb") as info_reader:
        first_process = json.load(info_reader)["child-pid"]
        holder.stdin.write(b".")
        if holder.stdout.read(1) != b".":  # once this is echoed, the sandbox is complete
            raise RuntimeError("the sandbox did not start")
        child = os.fork()
        if child == 0:
            _work_in_sandbox(first_process, pipes, shell)
        for pipe in pipes:
            os.close(pipe)
        judge.send(json.dumps([holder.pid, child]).encode())
        judge.recv(1)  # the judge has finished with this worker
        holder.kill()
    os.waitpid(child, 0)


def _work_in_sandbox(first_process: int, pipes: list[int], shell: Shell) -> NoReturn:
    try:
        _join(first_process)
        os.dup2(pipes[0], 0)
        os.dup2(pipes[1], 1)
        _close_inherited_files()
        if os.fork():  # only a child is in the sandbox's own pid namespace
            os.closerange(0, 2)
            os.wait()
        else:
            os.setsid()
            os.chdir("/tmp")
            os.environ.update(HOME="/tmp", TMPDIR="/tmp")
            tempfile.tempdir = None
            work(shell)
    finally:
        os._exit(0)


def _close_inherited_files() -> None:
    """Each number stays taken, since an inherited object may still close it."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for number in range(2, nowhere):
        os.dup2(nowhere, number)
    os.closerange(nowhere + 1, os.sysconf("SC_OPEN_MAX"))


def _join(process: int) -> None:
    """Enter a process's namespaces, and give up the powers that entering them gives."""
    libc = ctypes.CDLL(None, use_errno=True)

    def require(status: int) -> None:
        if status != 0:
            raise OSError(ctypes.get_errno(), "cannot enter the sandbox")

    def prctl(option: int, value: int) -> None:
        require(libc.prctl(option, *map(ctypes.c_ulong, [value, 0, 0, 0])))

    last_capability = int(Path("/proc/sys/kernel/cap_last_cap").read_text())
    require(libc.setns(os.pidfd_open(process), NAMESPACES))
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    for capability in range(last_capability + 1):
        prctl(PR_CAPBSET_DROP, capability)
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    no_capabilities = (ctypes.c_uint32 * 6)()
    require(libc.capset(header, no_capabilities))
