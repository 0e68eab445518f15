"""Read a game's files without running them."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from retro_gamer.environments.engine import keystroke

LONGEST_RUN_OF_KEYS = 10  # as in `key in "wasdWASD"`
CLOCKS = ("time", "monotonic", "perf_counter", "now")
WAYS_TO_END = ("end", "exit", "quit")


class Source:
    """What the game's files spell out."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.named_keys = set[str]()  # those that a keystroke is compared with
        self.quit_keys = set[str]()  # those of them on which the game is ended straight away
        self.pause_keys = set[str]()
        self.possible_keys = set[str]()  # anything at all that could be a key
        self.characters = set[str]()
        self.raised = set[str]()  # the names of numbers that are added to, in lower case
        self.plays = 0  # how many places call play()
        self.reads_clock = False
        self._values: dict[str, list[ast.expr]] = defaultdict(list)
        nodes = [node for file in files for node in _nodes_in(file)]
        for node in nodes:
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                self._read_assignment(node)
            if isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "play":
                self.plays += 1
            if isinstance(node, ast.Call) and _name_of(node.func) in CLOCKS:
                self.reads_clock = True
            self.possible_keys.update(_keys_in(node))
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                self._read_function(node)

    def _read_assignment(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> None:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            for part, value in zip(target.elts, node.value.elts, strict=False):
                self._read_value(_name_of(part), value)
        elif node.value:
            self._read_value(_name_of(target), node.value)
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add):
            self.raised.add(_name_of(target).lower())

    def _read_value(self, name: str, value: ast.expr) -> None:
        if name not in ("", "character"):  # every kind of agent has one of those
            self._values[name].append(value)
        if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add):
            self.raised.add(name.lower())
        if name == "character":
            texts = [part.value for part in ast.walk(value) if isinstance(part, ast.Constant)]
            self.characters.update(text for text in texts if isinstance(text, str) and len(text.strip()) == 1)

    def _read_function(self, function: ast.FunctionDef) -> None:
        parameters = [parameter.arg for parameter in function.args.args]
        names = {name for name in parameters if name in ("key", "keystroke")}
        if function.name == "handle_keystroke":
            names.update(parameters[1:2])
        for node in ast.walk(function) if names else ():
            if isinstance(node, ast.Assign) and _is_one_of(node.value, names):
                names.add(_name_of(node.targets[0]))
            self.named_keys.update(self._compared(node, names))
            if isinstance(node, ast.If):
                self._read_branch(node, names)

    def _read_branch(self, branch: ast.If, names: set[str]) -> None:
        tests = branch.test.values if isinstance(branch.test, ast.BoolOp) else [branch.test]
        keys = [self._compared(test, names) for test in tests]
        if not all(keys):  # more than the key decides it
            return
        if any(map(_ends_the_game, branch.body)):
            self.quit_keys.update(*keys)
        elif any(map(_pauses, branch.body)):
            self.pause_keys.update(*keys)

    def _compared(self, node: ast.AST, names: set[str]) -> set[str]:
        """The keys that this compares a keystroke with, or looks one up among."""
        if isinstance(node, ast.Compare):
            sides: list[ast.AST] = [node.left, *node.comparators]
        elif isinstance(node, ast.Subscript):
            sides = [node.slice, node.value]
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "get":
            sides = [*node.args[:1], node.func.value]
        elif isinstance(node, ast.Match):
            patterns = [part for case in node.cases for part in ast.walk(case.pattern)]
            sides = [node.subject, *(part.value for part in patterns if isinstance(part, ast.MatchValue))]
        else:
            return set()
        others = [side for side in sides if not _is_one_of(side, names)]
        if len(others) == len(sides):
            return set()
        is_among = isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn)
        values = [value for side in others for value in [side, *self._values.get(_name_of(side), [])]]
        return {key for value in values for key in _keys_listed(value, is_among)}


def _nodes_in(file: Path) -> Iterator[ast.AST]:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return ast.walk(ast.parse(file.read_bytes()))
    return iter(())


def _name_of(node: ast.AST) -> str:
    """The last part of `score`, `self.score` or `game.state["score"]`."""
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        return str(node.slice.value)
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _is_one_of(node: ast.AST, names: set[str]) -> bool:
    """Whether it is made of a keystroke alone, as `key.name` and `str(key).lower()` are."""
    used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - {"str"}
    has_constants = any(isinstance(part, ast.Constant) and part.value for part in ast.walk(node))
    return bool(used) and used <= names and not has_constants


def _ends_the_game(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and _name_of(call.func) in WAYS_TO_END


def _pauses(statement: ast.stmt) -> bool:
    """As in `self.paused = not self.paused`, or `self.toggle_pause()`."""
    if isinstance(statement, ast.Assign):
        is_resuming = isinstance(statement.value, ast.Constant) and not statement.value.value
        return "pause" in _name_of(statement.targets[0]).lower() and not is_resuming
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and _name_of(call.func) in ("pause", "toggle_pause", "pause_game")


def _keys_listed(node: ast.AST, may_be_several: bool) -> list[str]:
    """In a constant, or in a list or a dict of them. With `in`, one text may be several keys."""
    if isinstance(node, ast.Dict | ast.List | ast.Tuple | ast.Set):
        items = node.keys if isinstance(node, ast.Dict) else node.elts
        return [key for item in items if item for key in _keys_listed(item, may_be_several=False)]
    keys = _keys_in(node)
    return keys if may_be_several or len(keys) == 1 else []


def _keys_in(node: ast.AST) -> list[str]:
    """In "KEY_UP", `terminal.KEY_UP` or "wasd"."""
    text = node.value if isinstance(node, ast.Constant) else getattr(node, "attr", None)
    if not isinstance(text, str):
        return []
    if text.startswith("KEY_"):
        texts = [text]
    elif isinstance(node, ast.Constant) and len(text) <= LONGEST_RUN_OF_KEYS:
        texts = list(text)
    else:
        return []
    keys = []
    for each in texts:
        with suppress(ValueError):
            keys.append(str(keystroke(each).name) if keystroke(each).is_sequence else each)
    return keys
