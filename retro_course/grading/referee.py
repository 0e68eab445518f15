"""Run a test cell, inside the student's process, with the instructor's helpers as the instructor wrote them."""

import ast
import builtins
import importlib
import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

import autograder
from autograder.report import CheckFailed
from retro_gamer.errors import describe

TEST = "<test>"
ABSENT = object()


class Referee:
    def __init__(self, namespace: dict[str, Any], student_names: set[str]) -> None:
        self.namespace, self.student_names = namespace, student_names
        self.helpers: dict[str, Any] = {}  # what the instructor's cells defined
        self.originals: dict[int, tuple[Any, dict[str, Any]]] = {}
        self.modules = {
            name: m for name, m in sys.modules.items() if name.startswith(("autograder", "retro_gamer.guard"))
        }
        for module in [builtins, *self.modules.values()]:
            self.remember(module)

    def remember(self, thing: Any) -> None:
        """Note a function's code, or a module's or a class's attributes, so that they can be put back."""
        if id(thing) in self.originals:
            return
        if isinstance(thing, FunctionType):
            self.originals[id(thing)] = thing, {"__code__": thing.__code__}
        elif isinstance(thing, ModuleType | type):
            kept = {k: v for k, v in vars(thing).items() if callable(v) or isinstance(v, staticmethod | ModuleType)}
            self.originals[id(thing)] = thing, kept
            for part in kept.values():
                if (
                    str(getattr(part, "__module__", "")).startswith("autograder")
                    or getattr(part, "__name__", "") == "numpy.testing"
                ):
                    self.remember(part)

    def restore(self) -> None:
        sys.settrace(None)
        sys.setprofile(None)
        for name in [name for name in sys.modules if name.startswith("autograder.checks.")]:
            del sys.modules[name]  # exercises are loaded afresh
        sys.modules.update(self.modules)
        for thing, attributes in self.originals.values():
            now = {"__code__": thing.__code__} if type(thing) is FunctionType else thing.__dict__
            for name, value in attributes.items():
                if now.get(name) is not value:
                    setattr(thing, name, value)
        importlib.invalidate_caches()

    @contextmanager
    def watching(self, role: str) -> Iterator[None]:
        """Round a cell that is not a test. What an instructor's cell defines is a helper from then on."""
        if role not in ("locked", "given"):
            yield
            return
        self.restore()
        before = dict(self.namespace)
        yield
        for name, value in self.namespace.items():
            is_tool = callable(value) or isinstance(value, ModuleType)
            is_new = before.get(name, ABSENT) is not value or getattr(autograder, name, ABSENT) is value
            if is_new and not name.startswith("_") and name not in self.student_names:
                if role == "locked" or is_tool:
                    self.helpers[name] = value
                    self.remember(value)
                else:
                    self.helpers.pop(name, None)

    def names_used(self, code: CodeType, found: set[str]) -> set[str]:
        """The global names that some code uses, itself or through the instructor's functions."""
        new = set(code.co_names) - found
        found |= new
        functions = [self.helpers.get(name) for name in new]
        inner = [f.__code__ for f in functions if isinstance(f, FunctionType) and f.__globals__ is self.namespace]
        for each in inner + [constant for constant in code.co_consts if isinstance(constant, CodeType)]:
            self.names_used(each, found)
        return found

    def run_test(self, source: str) -> dict[str, Any]:
        """`passed` is in the reply only if the last line was reached. IPython's error handling has no part in this."""
        self.restore()
        swapped: dict[str, Any] = {}
        try:
            tree = ast.parse(source)
            used = self.names_used(compile(tree, TEST, "exec"), set()) - self.student_names
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            for name in used & (self.helpers.keys() | (vars(builtins).keys() & self.namespace.keys())):
                if self.namespace.get(name, ABSENT) is not (right := self.helpers.get(name, vars(builtins).get(name))):
                    swapped[name], self.namespace[name] = self.namespace.get(name, ABSENT), right
            linecache.cache.pop(TEST, None)
            exec(compile(tree, TEST, "exec"), self.namespace)
            value = (
                eval(compile(ast.Expression(last.value), TEST, "eval"), self.namespace)
                if isinstance(last, ast.Expr)
                else None
            )
            reply: dict[str, Any] = {"passed": True}
            if isinstance(value, bool | np.bool_):
                reply = (
                    reply if value else {"error": "The test's last line is False.", "line": len(source.splitlines())}
                )
            elif isinstance(value, Real):
                reply["credit"] = float(value)
        except CheckFailed as failure:
            report = failure.report
            reply = {"error": str(report), "exercise": report.exercise, "mistake": report.mistake or ""}
            reply |= {"says": report.summary, "hint": report.hint}
        except BaseException as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == TEST]
            reply = {"error": describe(error)[:2000].partition("\n  in <module>")[0], "line": lines[0] if lines else 0}
        self.namespace.update({name: value for name, value in swapped.items() if value is not ABSENT})
        return reply | {"replaced": sorted(name for name in swapped if callable(self.helpers.get(name)))}
