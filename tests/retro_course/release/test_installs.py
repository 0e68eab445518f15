"""The wheel, the student edition, doctor, and Windows as far as Linux can stand in for it."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from urllib.parse import parse_qs, urlsplit

import nbformat
import pytest
from click.testing import CliRunner
from support.classroom import Work, hand_in

from retro_course.demo import worked_notebook
from retro_course.release.course import EDITION
from retro_course.release.links import Repository
from retro_course.student.cli import main
from retro_gamer import RetroGamerError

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


def publish(folder, *options):
    result = CliRunner().invoke(main, ["publish", str(folder), "--repo", URL, *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout_and_so_does_the_edition_that_it_publishes(released_course, tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, EDITION], check=True)
    run, top = installed(next(tmp_path.glob("*.whl")), tmp_path / "teacher"), tmp_path / "course"
    assert str(tmp_path) in run("python -c 'import retro_gamer.widgets as w; print(w.__file__)'", tmp_path)
    run("PATH=/usr/bin teacher/bin/retro-course init course", tmp_path)
    run("retro-course release 3 && retro-course lab --prepare-only", top)
    assert (top / "work/08_your_game/08_your_game.ipynb").exists() and (top / "course/syllabus.md").exists()
    peek = "import os, retro_course; assert not os.listdir(retro_course.__path__[0] + '/edition')"
    solved = Work(worked_notebook(released_course, "03_q_learning"))
    hand_in(top / "class", {"a.ipynb": solved.swap("update_q", lambda c: [c | {"source": f"{peek}\n{c['source']}"}])})
    run("retro-course grade 3 class --csv grades.csv", top)
    assert "a,,9,13" in (top / "grades.csv").read_text()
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


@pytest.mark.slow
def test_the_student_edition_has_no_solution_hidden_test_answer_bank_or_teaching_note(course, tmp_path):
    publish(tmp_path / "out")
    files = {
        path.relative_to(tmp_path / "out").as_posix(): path.read_text()
        for path in (tmp_path / "out").rglob("*")
        if path.is_file()
    }
    assert not [
        name
        for name in files
        if re.match("tests|course|source_notebooks|benchmarks|retro_course/(grading|edition|hand_in|marks)", name)
    ]
    texts = [
        " ".join("".join(c["source"]) for c in json.loads(text)["cells"]) if name.endswith(".ipynb") else text
        for name, text in files.items()
    ]
    everything = " ".join(" ".join(texts).split())
    secrets = [
        " ".join(secret.split())
        for path in course.sources.glob("*/*.ipynb")
        for cell in nbformat.read(path, 4).cells
        for secret in re.findall(r"### BEGIN [A-Z ]+\n(.*?)### END", cell.source, re.DOTALL)
    ]
    assert (
        len(secrets) > 60
        and not [secret for secret in secrets if secret in everything]
        and "### BEGIN" not in everything
    )
    assert files["README.md"].count("mybinder.org/v2/gh/school/rl/main") == files["README.md"].count("git-pull") == 8


@pytest.mark.slow
def test_publishing_again_updates_our_files_and_keeps_everyone_elses(course, tmp_path):
    out = tmp_path / "out"
    publish(out, "--lesson", "1,2")
    mine = hand_in(out, {"notebooks/01_frozen_lake/01_frozen_lake.ipynb": b"mine", "work/notes.txt": b"mine"})
    assert "Kept notebooks/01_frozen_lake" in publish(out, "--lesson", "1", "--lesson", "3")
    assert [path.read_bytes()[:4] for path in sorted([*mine.glob("notebooks/*/*"), *mine.glob("work/*")])] == [
        b"mine",
        b'{\n "',
        b"mine",
    ]
    assert CliRunner().invoke(main, ["publish", ".", "--repo", URL]).exit_code == 1


@pytest.mark.parametrize(
    "url",
    [
        URL,
        f"{URL}.git",
        f"{URL}/tree/main",
        "git@github.com:school/rl.git",
        "HTTPS://me:secret@www.GitHub.com/school/rl/",
    ],
)
def test_links_come_from_any_form_of_the_address(url):
    repository = Repository(url, hub="https://hub.example.org/hub/")
    assert (
        repository.binder("work/a b.ipynb")
        == "https://mybinder.org/v2/gh/school/rl/main?urlpath=lab%2Ftree%2Fwork%2Fa+b.ipynb"
    )
    link = urlsplit(repository.hub("notebooks/a.ipynb"))
    assert link.path == "/hub/user-redirect/git-pull"
    assert parse_qs(link.query) == {"repo": [URL], "branch": ["main"], "urlpath": ["lab/tree/rl/notebooks/a.ipynb"]}


def test_other_hosts_and_things_that_are_not_addresses():
    assert "/v2/git/https%3A%2F%2Fgit.example.org%2Fa%2Fb/" in Repository("https://git.example.org/a/b").binder("x")
    for url in ["school/rl", "https://github.com/a) [x](y"]:
        with pytest.raises(RetroGamerError, match="not a repository's address"):
            Repository(url)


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
        if cell["metadata"].get("nbgrader") and cell["cell_type"] == "code":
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
