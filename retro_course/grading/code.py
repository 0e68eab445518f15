"""Read a cell's code without running it."""

import ast
import re
import threading
import warnings

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PARSING = threading.Lock()  # in early Python 3.11, two threads in ast.parse can raise SystemError (CPython gh-106905)


def _statements(source: str) -> list[ast.stmt]:
    plain = re.sub(r"^(\s*)[%!].*", r"\1pass", source, flags=re.MULTILINE)  # IPython's magics
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(plain).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def bound_names(source: str) -> set[str]:
    """The functions, classes and variables that a cell defines at its top level, even if it has a syntax error."""
    names = set(re.findall(r"^(?:def|class)\s+(\w+)", source, flags=re.MULTILINE))
    for statement in _statements(source):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            names |= {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return names


def definitions(source: str, unlike: str = "") -> str:
    """Just the imports, definitions and constants of a cell, less any that `unlike` has too. These run at once."""

    def is_quick(statement: ast.stmt) -> bool:
        constant = isinstance(statement, ast.Assign) and not any(isinstance(n, ast.Call) for n in ast.walk(statement))
        return constant or isinstance(statement, (ast.Import, ast.ImportFrom, *DEFINITIONS))

    known = {ast.unparse(statement) for statement in _statements(unlike)}
    return "\n".join(text for s in _statements(source) if is_quick(s) and (text := ast.unparse(s)) not in known)


def squeezed(text: str) -> str:
    """Text without the spacing that editors change."""
    return "".join(text.split())
