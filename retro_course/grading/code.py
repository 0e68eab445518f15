"""Read a cell's code without running it."""

import ast
import re
import threading
import warnings
from collections.abc import Iterable, Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_OWN_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PARSING = threading.Lock()  # in early Python 3.11, two threads in ast.parse can raise SystemError (CPython gh-106905)


def _parse(source: str) -> list[ast.stmt] | None:
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_magics(source: str) -> str:
    if _parse(source) is not None:
        return source
    return re.sub(r"^([ \t]*)[%!].*", r"\1pass", source, flags=re.MULTILINE)


def statements(source: str) -> list[ast.stmt]:
    """None at all, if it has a syntax error."""
    return _parse(source) or _parse(without_magics(source)) or []


def bound_names(source: str) -> set[str]:
    """The functions, classes and variables that a cell defines at its top level, even if it has a syntax error."""
    names = set(re.findall(r"^(?:def|class)\s+(\w+)", source, flags=re.MULTILINE))
    for statement in statements(source):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            names |= names_set_by(statement)
    return names


def module_names(source: str) -> set[str]:
    """Every global that a cell sets, in whatever way."""
    return bound_names(source).union(*map(names_set_by, statements(source)))


def names_set_by(statement: ast.AST) -> set[str]:
    names = set()
    for node in _in_own_scope(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _in_own_scope(top: ast.AST) -> Iterator[ast.AST]:
    nodes = [top]
    while nodes:
        node = nodes.pop()
        yield node
        if not isinstance(node, _OWN_SCOPES):
            nodes.extend(ast.iter_child_nodes(node))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)}


def _is_definition(statement: ast.stmt) -> bool:
    """An import, a definition or a constant. These run at once."""
    if isinstance(statement, ast.Assign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, (*IMPORTS, *DEFINITIONS))


def definitions(source: str, unlike: str = "") -> str:
    """Just the imports, definitions and constants of a cell, less any that `unlike` has too."""
    known = {ast.unparse(statement) for statement in statements(unlike)}
    texts = [ast.unparse(statement) for statement in statements(source) if _is_definition(statement)]
    return "\n".join(text for text in texts if text not in known)


def definitions_after(source: str, line: int) -> list[str]:
    """`line` is counted as IPython does, from the first that is not blank."""
    cell = re.sub(r"\A\s*\n", "", source)
    return [ast.unparse(each) for each in statements(cell) if each.lineno > line and _is_definition(each)]


def squeezed(text: str) -> str:
    """Text without the spacing that editors change."""
    return "".join(text.split())
