"""For any loop that trains with torch: put its backward passes and its optimizers' steps in the trace."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.autograd.graph import register_multi_grad_hook
from torch.optim.optimizer import register_optimizer_step_pre_hook

from autograder.drivers.loops import Trace
from autograder.drivers.on_cpu import seeded_on_cpu

# The first optimizer to be made loads much more of torch. That takes seconds, which must not be charged to an answer.
torch.optim.Adam([torch.zeros(1)])


@contextmanager
def repeatably() -> Iterator[None]:
    """Build the networks and run the loop in here: seeded, on the CPU, and whatever the notebook has switched off."""
    with seeded_on_cpu(0), torch.enable_grad():
        yield


@contextmanager
def watching(trace: Trace, *networks: torch.nn.Module) -> Iterator[None]:
    """Records "backward" for each pass that reaches these networks, and "optimizer.step" for each step of any optimizer.

    Each call also has a `gradient`: one number for each weight that the pass found a slope for, or that the step uses.
    A step also says which `optimizer` took it, counting from 0, and `holds` 1 for each weight that it can move.
    """
    weights = [each for network in networks for each in network.parameters() if each.requires_grad]
    optimizers: list[torch.optim.Optimizer] = []

    def flat(slopes: Sequence[Tensor | None]) -> list[float]:
        pairs = zip(weights, slopes, strict=True)
        parts = [torch.zeros_like(weight) if slope is None else slope for weight, slope in pairs]
        return torch.cat([part.flatten() for part in parts]).tolist()

    def record_backward(slopes: Sequence[Tensor | None]) -> None:
        trace.record("backward", {})
        trace.calls[-1]["gradient"] = flat(slopes)

    def record_step(optimizer: torch.optim.Optimizer, *details: Any) -> None:
        if optimizer not in optimizers:
            optimizers.append(optimizer)
        held = {id(each) for group in optimizer.param_groups for each in group["params"]}
        trace.record("optimizer.step", {})
        trace.calls[-1].update(
            optimizer=optimizers.index(optimizer),
            gradient=flat([each.grad if id(each) in held else None for each in weights]),
            holds=flat([torch.ones_like(each) if id(each) in held else None for each in weights]),
        )

    backward_hook = register_multi_grad_hook(weights, record_backward)
    step_hook = register_optimizer_step_pre_hook(record_step)
    try:
        yield
    finally:
        backward_hook.remove()
        step_hook.remove()
