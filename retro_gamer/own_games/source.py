"""Read a game's files without running them."""

import ast
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from retro_gamer.environments.engine import keystroke


class Source:
    """What the game's files spell out: keys that it may read, and characters that it may draw."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.keys = set[str]()
        self.characters = set[str]()
        for file in files:
            with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                for node in ast.walk(ast.parse(file.read_bytes())):
                    self.read(node)

    def read(self, node: ast.AST) -> None:
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
            for key in [text] if text.startswith("KEY_") else text * (len(text) <= 10):
                with suppress(ValueError):
                    self.keys.add(str(keystroke(key).name) if keystroke(key).is_sequence else key)
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).split(".")[-1] == "character":
            texts = [part.value for part in ast.walk(node.value) if isinstance(part, ast.Constant)]
            self.characters.update(text for text in texts if isinstance(text, str) and len(text.strip()) == 1)
