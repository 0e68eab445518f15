"""The wheel, doctor, and Windows as far as Linux can stand in for it."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support.classroom import Work, hand_in

from retro_course.demo.notebooks import worked_notebook
from retro_course.release.course import EDITION

URL = "https://github.com/school/rl"


def installed(what, folder):
    """A function that runs commands in a new environment with `what` in it. It borrows our copies of the dependencies."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", "--no-deps", what],
        check=True,
    )
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (folder / "bin/alembic").symlink_to(shutil.which("alembic"))
    env = os.environ | {"PATH": f"{folder / 'bin'}{os.pathsep}{os.defpath}"}

    def run(command, cwd):
        done = subprocess.run(command, shell=True, cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout_and_so_does_the_edition_that_it_publishes(released_course, tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, EDITION], check=True)
    run, top = installed(next(tmp_path.glob("*.whl")), tmp_path / "teacher"), tmp_path / "course"
    assert str(tmp_path) in run("python -c 'import retro_gamer.widgets as w; print(w.__file__)'", tmp_path)
    run("PATH=/usr/bin teacher/bin/retro-course init course", tmp_path)
    run("retro-course new mine && retro-course release 3 && retro-course lab --prepare-only", top)
    assert (top / "work/08_your_game/08_your_game.ipynb").exists() and (top / "course/syllabus.md").exists()
    peek = "import os, retro_course; assert not os.listdir(retro_course.__path__[0] + '/edition')"
    solved = Work(worked_notebook(released_course, "03_q_learning"))
    hand_in(top / "class", {"a.ipynb": solved.swap("update_q", lambda c: [c | {"source": f"{peek}\n{c['source']}"}])})
    run("retro-course grade 3 class --csv grades.csv", top)
    assert "a,,16,18" in (top / "grades.csv").read_text()
    assert "Saved at step" in run("retro-gamer train tower --run run --steps 600", top)

    run(f"retro-course publish ../students --repo {URL} --lesson 3", top)
    run(
        "git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm Lessons",
        tmp_path / "students",
    )
    run = installed(f"git+{(tmp_path / 'students').as_uri()}", tmp_path / "student")
    assert "grade" not in run("retro-course --help && retro-course lab --prepare-only", tmp_path / "students")
    assert (tmp_path / "students/work/03_q_learning").is_dir()
    assert "passed" in run(
        """python -c 'import autograder; autograder.check("count_states", lambda w, h: w * h * (w * h - 1))'""",
        tmp_path,
    )
    run(f"{tmp_path}/teacher/bin/retro-course publish ../students --lesson 2", top)
    later = """python -c 'import autograder; print(autograder.diagnose("action_value", lambda *given: None))'"""
    assert "action_value: it" in run(later, tmp_path / "students/notebooks/02_bellman")


@pytest.mark.slow
def test_doctor_names_each_problem_even_when_the_library_cannot_be_imported(tmp_path):
    healthy = subprocess.run(["retro-course", "doctor"], capture_output=True, text=True)
    assert (healthy.returncode, healthy.stdout.count("ok  ")) == (0, 6), healthy.stdout
    hand_in(tmp_path, {
        "retro/__init__.py": b"", "retro-2.9.dist-info/METADATA": b"Name: retro\nVersion: 2.9",
        "retro_gamer-0.4.0.dist-info/METADATA": b"Name: retro-gamer\nVersion: 0.4.0",
        "kernels/python3/kernel.json": b'{"argv": ["/elsewhere/python"], "display_name": "Python", "language": "python"}',
        "labextensions/@jupyter-widgets/jupyterlab-manager/package.json": b'{"version": "3.1.1"}',
    })  # fmt: skip
    env = os.environ | {"PYTHONPATH": str(tmp_path), "JUPYTER_PATH": str(tmp_path)}
    sick = subprocess.run(["retro-course", "doctor"], capture_output=True, text=True, env=env)
    assert sick.returncode == 1 and "Traceback" not in sick.stderr
    for words in [
        "unrelated web toolkit",
        "uninstall retro-gamer",
        "/elsewhere/python",
        "versions do not match",
        "torch",
    ]:
        assert words in sick.stdout
    env = os.environ | {"PATH": os.path.dirname(sys.executable)}
    assert "There is no sandbox" in subprocess.check_output(["retro-course", "doctor"], text=True, env=env)


AS_ON_WINDOWS = """
import json, os, pathlib, signal, sys, warnings
import anywidget, blessed, filelock, gymnasium, joblib, matplotlib.figure, psutil, scipy.special, torch  # these know Windows
for module, names in [(signal, "SIGWINCH SIGALRM SIGKILL alarm setitimer"), (os, "fork killpg setsid geteuid getuid uname")]:
    for name in names.split():
        delattr(module, name)
sys.modules.update(dict.fromkeys(["resource", "fcntl", "termios", "tty", "pty", "pwd", "grp"]))
warnings.filterwarnings("error", category=EncodingWarning, module="retro_gamer|autograder")
for path in sorted(pathlib.Path(sys.argv[1]).glob("*/*.ipynb")):
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["metadata"].get("nbgrader") and cell["cell_type"] == "code" and not cell["id"].endswith("-hidden"):
            exec("".join(cell["source"]))
env = my_game().seen_through(my_observation)
DQNTrainer(env.create_game, env.metadata, "run").train(steps=600)
assert Play(env, TrainedPolicy("run"))._repr_mimebundle_()["text/plain"] == "Play"
assert len(run_seeds(random_trial, range(2), env=env, workers=1).scores) == 2
"""


@pytest.mark.slow
def test_the_lessons_need_nothing_that_windows_lacks(tmp_path):
    shutil.copytree(EDITION / "notebooks/08_your_game", tmp_path, dirs_exist_ok=True)
    env = os.environ | {
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
        "PYTHONIOENCODING": "utf-8",
        "PYTHONWARNDEFAULTENCODING": "1",
    }
    done = subprocess.run(
        [sys.executable, "-c", AS_ON_WINDOWS, EDITION / "source_notebooks"],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
