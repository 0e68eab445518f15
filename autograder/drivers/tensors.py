"""Call an answer on tensors, and find the gradient that passes back through it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from autograder.drivers.on_cpu import on_cpu
from autograder.values import kind_in_words

DTYPES = {"terminated": "bool", "actions": "int64"}  # by argument; any other is float32
NOT_CALLED = "a function"

Result = dict[str, Any] | None


def floats(numbers: Any) -> Tensor:
    return torch.tensor(numbers, dtype=torch.float32, device="cpu")


def numbers_in(value: Any) -> Any:
    """A tensor's numbers. For anything else, words for what it is, such as "a list"."""
    if isinstance(value, Tensor):
        return value.tolist()
    return NOT_CALLED if callable(value) else kind_in_words(type(value).__name__)


def with_gradient(result: Any, inputs: Sequence[Tensor]) -> Result:
    """The result, and the slopes of its total for each of the inputs. A gradient of None means that none reach them."""
    if result is None:
        return None
    calls_backward = any(each.grad is not None for each in inputs)
    gradient = None
    if inputs and isinstance(result, Tensor) and result.requires_grad and not calls_backward:
        result.sum().backward()
        if any(each.grad is not None for each in inputs):
            slopes = [torch.zeros_like(each) if each.grad is None else each.grad for each in inputs]
            gradient = torch.cat([each.flatten() for each in slopes]).tolist()
    numbers = result if isinstance(result, int | float) else numbers_in(result)
    return {"result": numbers, "gradient": gradient, "calls backward": calls_backward}


@on_cpu()
@torch.enable_grad()
def call_on_tensors(
    function: Callable[..., Any],
    arguments: dict[str, Any],
    learned: Sequence[str] = (),
    is_loss: bool = False,
    dtypes: Mapping[str, str] = DTYPES,
) -> Result:
    """Each argument that is a list is given as a tensor. Those that are `learned` act as a network's outputs do.

    A loss may have any shape that holds one number.
    """
    tensors = {
        name: torch.tensor(value, dtype=getattr(torch, dtypes.get(name, "float32")), requires_grad=name in learned)
        for name, value in arguments.items()
        if isinstance(value, list)
    }
    given = {name: tensor.clone() for name, tensor in tensors.items()}
    result = function(*(arguments | given).values())
    arguments.update({name: tensor.tolist() for name, tensor in given.items()})
    if is_loss and isinstance(result, Tensor) and result.numel() == 1:
        result = result.reshape(())
    return with_gradient(result, [tensors[name] for name in learned])
