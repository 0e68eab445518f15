"""The globals that the instructor's cells run in, with a stand-in for each of the student's names."""

import ast
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any


class Namespace(dict[str, Any]):
    """A student's name is fetched from the worker when a cell first uses it."""

    fetch: Callable[[str], Any]

    def __init__(self) -> None:
        super().__init__(__name__="__main__", display=lambda *things, **options: None)
        self.students: set[str] = set()
        self._fetched: dict[str, Any] = {}

    def __missing__(self, name: str) -> Any:
        if name not in self.students:
            raise KeyError(name)
        self[name] = self._fetched[name] = self.fetch(name)
        return self[name]

    def give_to_student(self, names: Iterable[str]) -> None:
        for name in names:
            self.students.add(name)
            self.pop(name, None)

    def forget_fetched(self) -> None:
        """The student's next cell may change them. One that the instructor's cell has set anew stays."""
        for name, value in self._fetched.items():
            if name in self and self[name] is value:
                del self[name]
        self._fetched.clear()

    def run_each_statement(self, source: str) -> None:
        """One that fails, perhaps on a wrong answer, does not keep later tests from the helpers below it."""
        statements = []
        with suppress(SyntaxError):
            statements = ast.parse(source).body
        for statement in statements:
            with suppress(Exception, SystemExit):
                exec(compile(ast.Module([statement], []), "<lesson>", "exec"), self)
