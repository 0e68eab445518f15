"""Seed torch without importing it. That takes seconds, and most trials never use it."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from typing import Any


@contextmanager
def torch_seeded(seed: int) -> Iterator[None]:
    """If torch is here already, its generators are put back afterwards. If not, it is seeded as it is imported."""
    if "torch" in sys.modules:
        torch = sys.modules["torch"]
        states = {module: module.get_rng_state() for module in _streams_in_use(torch)}
        torch.manual_seed(seed)  # on every device
        try:
            yield
        finally:
            for module, state in states.items():
                module.set_rng_state(state)
        return
    finder = _SeedOnImport(seed)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def _streams_in_use(torch: Any) -> list[Any]:
    """The modules that keep them. Asking for CUDA's before it has been used would start it, which takes seconds."""
    modules = [torch.random]
    if torch.cuda.is_initialized():
        modules.append(torch.cuda)
    if torch.backends.mps.is_available():
        modules.append(torch.mps)
    return modules


class _SeedOnImport:
    """A finder and a loader, as importlib calls them, which leave the work to the usual ones."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.is_looking = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "torch" or self.is_looking:
            return None
        self.is_looking = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.is_looking = False
        if spec:
            self.usual_loader = spec.loader
            spec.loader = self
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module."""

    def exec_module(self, torch: Any) -> None:
        torch.__loader__ = self.usual_loader
        torch.__spec__.loader = self.usual_loader
        self.usual_loader.exec_module(torch)
        torch.manual_seed(self.seed)
