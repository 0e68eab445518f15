"""Divide a lesson's code between the judge and the worker. This is worked out once, for all students."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.checks import MODULES
from retro_course.grading.cells import Cell
from retro_course.grading.code import (
    IMPORTS,
    definitions,
    module_names,
    names_in,
    names_set_by,
    statements,
    without_magics,
)
from retro_course.grading.hollow import exercise_classes, exercise_names, hollowed
from retro_course.grading.task import Step

# With stand-ins, a test that uses one of these would pass whatever the answer did.
LOOKS_INSIDE = {"patch", "getsource", "getsourcelines", "globals", "get_ipython", "__code__", "__globals__", "settrace"}


@dataclass
class Plan:
    steps: dict[str, Step]  # by cell id, with the instructor's own text in each
    worker_files: dict[str, bytes]
    imports: tuple[str, ...]
    shared_names: set[str]  # those in `check("name", ...)` that both the course and the lesson have an exercise for


def make_plan(cells: list[Cell], files: dict[str, bytes]) -> Plan:
    code = [cell for cell in cells if cell.released.cell_type == "code" and cell.role != "skipped"]
    own_modules = {PurePosixPath(name).parts[0].removesuffix(".py") for name in files}
    scripts = {name: content.decode("utf-8-sig", "replace") for name, content in files.items() if name.endswith(".py")}
    sources = [*scripts.values(), *(cell.source for cell in code)]
    exercises = exercise_classes(sources)
    libraries = {cell.id: _library_imports(cell, own_modules) for cell in code if cell.role == "answer"}
    answers = {cell.id: _answer_names(cell, libraries[cell.id]) for cell in code if cell.role == "answer"}
    students = frozenset().union(*answers.values())
    public = _public_names(cells, exercises) - students
    needed = _given_cells_needed(code, students, _found_by_name(code, own_modules, exercises))
    steps = {}
    for cell in code:
        for_worker = hollowed(cell.released.source, exercises, public)
        if cell.role == "answer":
            for_judge = "\n".join(map(ast.unparse, libraries[cell.id]))
            steps[cell.id] = Step("answer", for_worker, for_judge, answers[cell.id])
        elif cell.role == "test":
            steps[cell.id] = _test_step(cell, for_worker, students)
        else:
            steps[cell.id] = _lesson_step(cell, for_worker, is_needed=cell.id in needed)
    emptied = {name: hollowed(script, exercises, public) for name, script in scripts.items()}
    worker_files = files | {name: script.encode() for name, script in emptied.items() if script != scripts[name]}
    shared_names = exercise_names(sources, exercises) & _checked_exercises(cell.source for cell in code)
    return Plan(steps, worker_files, _imports(code, own_modules), shared_names)


def _module_of(statement: ast.Import | ast.ImportFrom) -> str:
    return statement.names[0].name if isinstance(statement, ast.Import) else str(statement.module)


def _imports_in(source: str, own_modules: set[str]) -> list[ast.Import | ast.ImportFrom]:
    imports = [each for each in statements(source) if isinstance(each, IMPORTS)]
    return [each for each in imports if _module_of(each).partition(".")[0] not in own_modules]


def _library_imports(cell: Cell, own_modules: set[str]) -> list[ast.stmt]:
    """A test may rely on an import in an answer's cell. The judge makes its own: the student's could be patched."""
    modules = [each for each in _imports_in(cell.solution, own_modules) if isinstance(each, ast.Import)]
    return [*(each for each in statements(cell.released.source) if isinstance(each, IMPORTS)), *modules]


def _answer_names(cell: Cell, libraries: list[ast.stmt]) -> frozenset[str]:
    names = module_names(cell.solution) | module_names(cell.released.source)
    return frozenset(names.difference(*map(names_set_by, libraries)))


def _public_names(cells: list[Cell], exercises: set[str]) -> set[str]:
    """What a student's own code could need: names in the cells that they run, and in the prose's `code`."""
    names: set[str] = set()
    for cell in cells:
        if cell.released.cell_type != "code":
            names.update(re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", cell.released.source))))
        elif cell.role != "test":
            for statement in statements(hollowed(cell.solution or cell.released.source, exercises, set())):
                for node in ast.walk(statement):
                    names.update(getattr(node, field) for field in ("id", "attr") if hasattr(node, field))
                    if isinstance(node, ast.alias):
                        names.add(node.name)
    return names


def _found_by_name(code: list[Cell], own_modules: set[str], exercises: set[str]) -> set[str]:
    """The globals that may hold the lesson's own exercises, if `require` or `check("name", ...)` will look for one."""
    in_judge = [each for cell in code if cell.role in ("test", "locked") for each in statements(cell.source)]
    if not any(_names_own_exercise(node) for statement in in_judge for node in ast.walk(statement)):
        return set()
    names = set()
    for statement in (each for cell in code if cell.role == "given" for each in statements(cell.source)):
        is_own_import = isinstance(statement, IMPORTS) and _module_of(statement).partition(".")[0] in own_modules
        if is_own_import or names_in([statement]) & {*exercises, "Question"}:
            names |= names_set_by(statement)
    return names


def _names_own_exercise(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    function = ast.unparse(node.func).removeprefix("autograder.")
    if function in ("check", "diagnose") and node.args and isinstance(node.args[0], ast.Constant):
        return node.args[0].value not in MODULES
    return function == "require"


def _given_cells_needed(code: list[Cell], students: frozenset[str], found_by_name: set[str]) -> set[str]:
    """The judge runs a cell that is not read-only just when it touches a name that the tests come to use."""
    every_statement = [each for cell in code for each in statements(cell.source)]
    imported = {name for each in every_statement if isinstance(each, IMPORTS) for name in names_set_by(each)}
    set_by_lesson = {name for cell in code if cell.role in ("locked", "given") for name in module_names(cell.source)}
    wanted = names_in(each for cell in code if cell.role in ("test", "locked") for each in statements(cell.source))
    wanted |= found_by_name
    needed: set[str] = set()
    while True:
        data = (wanted & set_by_lesson) - students - imported
        more = [
            cell
            for cell in code
            if cell.role == "given" and cell.id not in needed
            if module_names(cell.source) & wanted or names_in(statements(cell.source)) & data
        ]
        if not more:
            return needed
        needed.update(cell.id for cell in more)
        wanted |= names_in(each for cell in more for each in statements(cell.source))


def _lesson_step(cell: Cell, for_worker: str, is_needed: bool) -> Step:
    is_locked = cell.role == "locked"
    step = Step("locked" if is_locked else "given", for_worker, in_full=cell.source)
    if is_locked or is_needed:
        step.for_judge = without_magics(cell.source)
    step.may_fail = "raises-exception" in cell.released.metadata.get("tags", [])
    return step


def _test_step(cell: Cell, visible: str, students: frozenset[str]) -> Step:
    """The worker gets only what the visible part defines, since a later answer may use that."""
    nodes = [node for statement in statements(cell.source) for node in ast.walk(statement)]
    words = {getattr(node, field, None) for node in nodes for field in ("id", "attr")}
    deleted = names_in(node for node in nodes if isinstance(node, ast.Delete))
    has_magics = without_magics(cell.source) != cell.source
    return Step(
        "test",
        definitions(visible),
        cell.source,
        in_full=cell.source,
        only_checks=_only_checks(nodes, students),
        in_worker=bool(words & LOOKS_INSIDE or deleted - module_names(cell.source) or has_magics),
    )


def _only_checks(nodes: list[ast.AST], students: frozenset[str]) -> bool:
    checks = [node for node in nodes if isinstance(node, ast.Call) and _checked_exercise(node)]
    handed_over = {id(name) for call in checks for name in ast.walk(call.args[1])}
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id in students]
    return bool(checks) and all(id(name) in handed_over for name in uses)


def _checked_exercise(node: ast.AST) -> str | None:
    """The name in `check("name", answer)`, if it is one of the course's."""
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "check" and len(node.args) > 1:
        name = getattr(node.args[0], "value", None)
        return name if isinstance(name, str) and name in MODULES else None
    return None


def _checked_exercises(sources: Iterable[str]) -> set[str]:
    nodes = [node for source in sources for statement in statements(source) for node in ast.walk(statement)]
    return {name for name in map(_checked_exercise, nodes) if name}


def _imports(code: list[Cell], own_modules: set[str]) -> tuple[str, ...]:
    """Those of the released cells, and the drivers of the checks. A worker may know of all these."""
    lessons = [each for cell in code for each in _imports_in(cell.released.source, own_modules)]
    checked = _checked_exercises(cell.released.source for cell in code)
    drivers = {f"import autograder.drivers.{MODULES[name]}" for name in checked}
    allowed = [ast.unparse(each) for each in lessons if not _module_of(each).startswith("autograder.checks")]
    return tuple(dict.fromkeys([*allowed, *sorted(drivers)]))
