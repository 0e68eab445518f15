"""Every source notebook runs in a real kernel, and its prose agrees with what it prints."""

import ast
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from retro_course.release.course import EDITION, Course

# A lesson -> (a cell's id, a pattern for a number that the cell prints, the range that the prose promises)
CLAIMS = {
    "01_frozen_lake": [
        ("random-success", r"([\d.]+)%", 0.6, 2.3),
        ("my-policy", r"firm ice: +(\d+)%", 100, 100),
        ("my-policy", r"slippery ice: (\d+)%", 3, 6),
    ],
    "02_bellman": [
        ("best-policy", r"(\d+)%", 69, 79),
        ("probe", r"([\d.]+)", 0.5415, 0.5425),
        ("residuals", r"([\d.]+)  Q\*\n", 0, 0),
    ],
    "03_q_learning": [
        ("train-and-watch", r"([\d.]+) food", 0.95 * 0.375, 0.39),
        ("experiments", r"([\d.]+) food.*epsilon stays", 0.34, 0.39),
        ("experiments", r"([\d.]+) food.*gamma 0", 0, 0.2),
        ("probe", r"([\d.]+)", 5, 100),
    ],
    "04_seeds": [
        ("ten-seeds", r"difference \+?(\S+),", 0, 0.17),
        ("thirty-seeds", r"interval (\S+) to", -1, 0),
        ("thirty-seeds", r"to (\S+)", 0, 1),
        ("confirm", r"interval (\S+) to", 0, 1),
        ("claim-c", r"(\d+)%", 15, 40),
        ("claim-e", r"([\d.]+)\.\n", 0.5, 1),
    ],
    "05_dqn": [
        ("observation", r"(\d+) numbers", 1736, 1736),
        ("run-probes", r"choice\n.*= (\S+)", -1.02, -0.98),
        ("run-probes", r"later\n.*= +(\S+)", 0.88, 0.92),
        ("run-probes", r"ever\n.*= +(\S+)", 9.9, 10.1),
        ("probe", r"(\d+)", 335.6, 10_000),
    ],
    "06_observations": [
        ("twins-again", r"first: +\[\S+ +(\S+)", 0, 0.2),
        ("twins-again", r"second: +\[\S+ +(\S+)", 0.8, 1),
        ("refused", r"was 11, and is now (\d+)", 19, 19),
        ("compare", r"interval (\S+) to", 0, 100),
    ],
    "07_spaces": [
        ("pruning", r"(\d+) actions", 8, 8),
        ("pruning", r"interval (\S+) to", -1, 0),
        ("probe", r"(\S+)", 0.1, 2),
    ],
    "08_your_game": [
        ("beat", r"Baseline.*?mean ([\d.]+)", 0, 1),
        ("beat", r"interval (\S+) to", 0, 20),
        ("gamed-run", r"([\d.]+) turns", 30, 60),
        ("gamed-run", r"([\d.]+) coins", 0, 1),
    ],
}
PROBES = {
    "02_bellman": "print(max(q_star[0, a] for a in range(4)))",
    "03_q_learning": "print(sum(a.reward - b.reward for a, b in zip(sarsa.episodes[400:], q_learner.episodes[400:])) / 400)",
    "07_spaces": "old, new = (np.mean([np.interp(7000, *zip(*t.curve)) for t in side.trials.values()]) for side in (result.baseline, result.variant)); print(new - old)",
    # The lesson trains by the clock, so a slow machine makes the steps up here.
    "05_dqn": "trainer.quiet = True; trainer.train(steps=max(1, 50_000 - trainer.steps)); print(trainer.metrics[-1]['reward'])",
}


@pytest.mark.slow
@pytest.mark.parametrize("lesson", Course(EDITION).lessons())
def test_lesson(lesson, tmp_path):
    notebook = nbformat.read(EDITION / "source_notebooks" / lesson / f"{lesson}.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(PROBES.get(lesson, ""), id="probe"))
    if lesson < "05":
        notebook.cells.append(nbformat.v4.new_code_cell("import sys; assert 'torch' not in sys.modules"))
    shutil.copytree(EDITION / "notebooks" / lesson, tmp_path, dirs_exist_ok=True)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    printed = {}
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        printed[cell.id] = "".join(output.get("text", "") for output in outputs)
        assert not [output for output in outputs if output.get("name") == "stderr"], cell.id
        if cell.cell_type == "code" and re.search(r"^[A-Z]\w+\(.*\)\Z", cell.source, re.MULTILINE):
            assert "image/png" in outputs[-1].data, f"{cell.id} leaves no static picture"
            assert "stopped" not in outputs[-1].data["text/plain"], cell.id
    for cell, pattern, low, high in CLAIMS[lesson]:
        assert low <= float(re.search(pattern, printed[cell]).group(1)) <= high, printed[cell]


@pytest.mark.parametrize("lesson", Course(EDITION).lessons())
def test_a_cell_that_builds_on_an_exercise_requires_it_first(lesson):
    students = set()  # the names that an exercise defines, and those made from them
    for cell in nbformat.read(EDITION / "source_notebooks" / lesson / f"{lesson}.ipynb", 4).cells:
        if cell.cell_type != "code":
            continue
        tree = ast.parse(cell.source)
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        assigned = [target for node in tree.body if isinstance(node, ast.Assign) for target in node.targets]
        exercise, only_defines = "BEGIN SOLUTION" in cell.source, len(defined) == len(tree.body)
        if read & students and not exercise and not only_defines:
            assert read & {"require", "check"}, cell.id
        if exercise or read & students:
            students.update(defined, (name.id for name in assigned if isinstance(name, ast.Name)))
