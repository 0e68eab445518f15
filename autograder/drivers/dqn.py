"""Lesson 5's drivers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.drivers.on_cpu import on_cpu
from retro_gamer.dqn import Batch

OVERWRITTEN = -99
STATE_MARK = 0.125  # added to each state's number, so that it cannot be mistaken for an action or a reward


def numbered_transition(n: int) -> tuple[Any, ...]:
    return np.array([n + 0.25]), n, n + 0.5, np.array([n + 0.75]), n % 2 == 1


def push_and_sample(make_buffer: Callable[..., Any], arguments: dict[str, Any], draws: int) -> Iterator[Any]:
    """The buffer's length when new, and after the pushes. Then each batch, with the length after it."""
    with on_cpu():  # never round a yield, which would leave it switched on for the caller
        buffer = make_buffer(arguments["capacity"])
    if not hasattr(buffer, "push"):
        raise TypeError("ReplayBuffer(capacity) must give an object with push and sample")
    yield len(buffer)
    for n in range(arguments["pushes"]):
        state, action, reward, next_state, terminated = numbered_transition(n)
        with on_cpu():
            buffer.push(state, action, reward, next_state, terminated)
            state[0] = next_state[0] = OVERWRITTEN  # as a game that reuses its array would
            if arguments.get("samples_as_it_goes"):
                buffer.sample(1)
    yield len(buffer)
    for _ in range(draws):
        with on_cpu():
            batch = buffer.sample(arguments["batch_size"])
        yield [_without_tensors(batch), len(buffer)]


def _without_tensors(value: Any) -> Any:
    """A buffer may keep its states as tensors."""
    if isinstance(value, Tensor):
        return value.detach().cpu().numpy()
    if type(value) in (list, tuple):
        return type(value)(map(_without_tensors, value))
    return value


def _tensor(values: Any, name: str) -> Tensor:
    return torch.tensor(values, dtype={"terminated": torch.bool, "actions": torch.int64}.get(name, torch.float32))


@on_cpu()
def targets_for(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    tensors = {name: _tensor(value, name) for name, value in arguments.items() if name != "gamma"}
    targets = function(*tensors.values(), arguments["gamma"])
    arguments.update({name: tensor.tolist() for name, tensor in tensors.items()})
    if isinstance(targets, Tensor):
        return targets.tolist()
    return targets if targets is None or callable(targets) else f"a {type(targets).__name__}"


class Network(torch.nn.Module):
    """A network that looks its answer up. States 0 to B - 1 are the batch's states, and the rest its next states."""

    def __init__(self, rows: Any) -> None:
        super().__init__()
        self.rows = torch.nn.Parameter(_tensor(rows, "rows"))

    def forward(self, states: Tensor) -> Tensor:
        if not isinstance(states, Tensor) or states.shape[-1:] != (1,) or not (states % 1 == STATE_MARK).all():
            raise TypeError("a network takes a tensor of states, as they are in the batch")
        return self.rows[states[..., 0].long()]


@on_cpu()
def loss_and_gradients(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any] | None:
    given = {name: _tensor(value, name) for name, value in arguments.items() if name != "gamma"}
    now = given["q_values"]
    later = given["next_q_values"]
    # Each network has other values, in another order, for the states that it is not meant to be asked about.
    network = Network(torch.cat([now, 2 * later.roll(1, dims=1) + 11]).tolist())
    target_network = Network(torch.cat([3 * now.roll(1, dims=1) - 13, later]).tolist())
    states = torch.arange(len(given["actions"]))[:, None] + STATE_MARK
    next_states = states + len(states)
    batch = Batch(states, given["actions"], given["rewards"], next_states, given["terminated"], arguments["gamma"])
    loss = function(batch, network, target_network)
    arguments.update({name: given[name].tolist() for name in ("actions", "rewards", "terminated")})
    if loss is None:
        return None
    backward_called = network.rows.grad is not None
    if isinstance(loss, Tensor) and loss.requires_grad and not backward_called:
        loss.sum().backward()
    if isinstance(loss, Tensor):
        loss = loss.item() if loss.numel() == 1 else loss.tolist()
    return {
        "loss": loss,
        "gradient": None if network.rows.grad is None else network.rows.grad.tolist(),
        "target has gradients": target_network.rows.grad is not None,
        "backward called": backward_called,
    }
