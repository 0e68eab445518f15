"""Take the rules and cases out of a lesson's own code, before it goes to a worker."""

import ast
from collections.abc import Iterable

from retro_course.grading.code import IMPORTS, names_in, names_set_by, statements

EMPTY_EXERCISE = """
class {name}:
    cases, mistakes, rule = {{}}, (), None

    def __init__(self, *arguments, **keywords):
        pass
"""
SHOWN = {"name", "section"}


def exercise_classes(sources: Iterable[str]) -> set[str]:
    """The names of the subclasses of Exercise, however far down, in any of these."""
    nodes = [node for source in sources for statement in statements(source) for node in ast.walk(statement)]
    found = {"Exercise"}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            from_checks = _is_from_checks(node)
            found |= {alias.asname or alias.name for alias in node.names if from_checks or alias.name == "Exercise"}
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    while new := {each.name for each in classes if _is_exercise(each, found)} - found:
        found |= new
    return found


def exercise_names(sources: Iterable[str], exercises: set[str]) -> set[str]:
    """What the exercises in these give as their `name`, where that is written out in the class."""
    nodes = [node for source in sources for statement in statements(source) for node in ast.walk(statement)]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef) and _is_exercise(node, exercises)]
    namings = [statement for each in classes for statement in each.body if "name" in names_set_by(statement)]
    return {str(node.value) for naming in namings for node in ast.walk(naming) if isinstance(node, ast.Constant)}


def _is_exercise(node: ast.AST, exercises: set[str]) -> bool:
    if not isinstance(node, ast.ClassDef):
        return False
    bases = {ast.unparse(base).rpartition(".")[2] for base in node.bases}
    members = set().union(*map(names_set_by, node.body))
    return bool(bases & exercises or {"rule", "cases"} <= members)


def _is_from_checks(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and str(node.module).startswith("autograder.checks")


def hollowed(source: str, exercises: set[str], public: set[str]) -> str:
    """Each exercise is left empty, and whatever only the exercises use is removed. `public` names always stay."""
    body = statements(source)
    inside = [node for statement in body for node in ast.walk(statement) if _is_exercise(node, exercises)]
    settings = [statement for statement in body if _sets_a_rule(statement)]
    if not inside and not settings:
        return source
    private = _with_all_they_use(names_in([*inside, *settings]), body) - exercises
    body = [_Hollower(exercises).visit(each) for each in body if each not in settings and not _is_from_checks(each)]

    def is_private(statement: ast.stmt) -> bool:
        names = names_set_by(statement) or names_in([statement])
        return not isinstance(statement, IMPORTS) and bool(names & private) and not names_in([statement]) & exercises

    needed = _with_all_they_use(public | names_in(each for each in body if not is_private(each)), body)
    kept = [each for each in body if not is_private(each) or _subject_of(each) & needed]
    return "\n".join(map(ast.unparse, kept))


def _sets_a_rule(statement: ast.stmt) -> bool:
    """Such as `NEW_MEAN.cases = ...` or `NewMean.mistakes.append(...)`."""
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr | ast.For):
        return False
    attributes = {node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
    return bool(attributes & {"rule", "cases", "mistakes"})


def _subject_of(statement: ast.stmt) -> set[str]:
    return names_set_by(statement) or names_in([statement])


def _with_all_they_use(names: set[str], body: list[ast.stmt]) -> set[str]:
    found = set(names)
    while new := names_in(statement for statement in body if names_set_by(statement) & found) - found:
        found |= new
    return found


class _Hollower(ast.NodeTransformer):
    def __init__(self, exercises: set[str]) -> None:
        self.exercises = exercises

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        if not _is_exercise(node, self.exercises):
            return self.generic_visit(node)
        (empty,) = statements(EMPTY_EXERCISE.format(name=node.name))
        assert isinstance(empty, ast.ClassDef)
        for statement in node.body:
            names = names_set_by(statement)
            if isinstance(statement, ast.Assign) and names <= SHOWN and names_in([statement]) == names:
                empty.body.append(statement)
        return empty
