"""Keep an answer's tensors on the CPU, so that it gets the same verdict with a GPU as without one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


def _for_cpu(argument: Any) -> Any:
    return torch.device("cpu") if isinstance(argument, str | torch.device) else argument


class _StayOnCPU(TorchFunctionMode):
    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        keywords = dict(kwargs or {})
        if function is Tensor.cuda:
            return args[0].cpu()
        if function is Tensor.to:
            args = [_for_cpu(argument) for argument in args]
        if keywords.get("device") is not None:
            keywords["device"] = "cpu"
        return function(*args, **keywords)


@contextmanager
def on_cpu() -> Iterator[None]:
    """New tensors are made there, whatever the default device, and a move to another device does nothing."""
    with torch.device("cpu"), _StayOnCPU():
        yield


@contextmanager
def seeded_on_cpu(seed: int) -> Iterator[None]:
    """As on_cpu, with random numbers that repeat. The notebook's own are put back afterwards."""
    with torch.random.fork_rng(devices=[]), on_cpu():
        torch.default_generator.manual_seed(seed)  # torch.manual_seed is far slower, and seeds the student's GPU too
        yield
