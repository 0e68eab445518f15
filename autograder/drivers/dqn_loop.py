"""Lesson 5's loop is handed a stand-in for each of its parts, and each records how it is used."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from autograder.drivers.loops import Call, Curve, CutShort, ScriptedEnv, Trace
from autograder.drivers.on_cpu import on_cpu, seeded_on_cpu
from autograder.plain import Opaque, safe_repr
from retro_gamer.dqn import Batch

NETWORK = "network"
COPY = "a_copy_of_network"
SETTINGS = ("steps", "epsilon", "gamma", "batch_size", "copy_every")
CALLS_PER_STEP = 40  # several times what a loop needs
SPARE_STEPS = 60  # enough to see whether a loop that overruns its budget would ever stop
GRADIENT_UNIT = 2**-10  # small enough for gradient clipping to leave alone


def q_values_of(state: float, updates: float, actions: int) -> list[float]:
    """What the stand-in network says. No two actions tie, each update reorders them, and some states' are all negative."""
    lowest = -20.5 if state % 2 else 20.5
    values = [lowest + rank for rank in range(actions)]
    random.Random(f"{state:g} {updates:g}").shuffle(values)
    return values


def _plain(value: Any) -> Any:
    """Arrays become lists. A tensor stays recognisable, since neither a game nor a buffer can take one."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if value is None or isinstance(value, int | float | str):
        return value
    return Opaque(type(value).__name__, safe_repr(value.detach() if isinstance(value, Tensor) else value))


class _PlainTrace(Trace):
    def __init__(self, steps: int) -> None:
        super().__init__(longest=CALLS_PER_STEP * steps)
        self._steps_left = steps + SPARE_STEPS

    def record(self, name: str, given: dict[str, Any], gave: Any = None) -> None:
        if name == "env.step":
            if self._steps_left == 0:
                raise CutShort
            self._steps_left -= 1
        super().record(name, _plain(given), _plain(gave))


class Network(nn.Module):
    """Its one weight counts the updates that it has had, so a copy shows when it was made."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.actions = actions
        self.weight = nn.Parameter(torch.zeros(1))

    def forward(self, states: Any) -> Tensor:
        parts = _parts.get()  # not an attribute, which would be copied with the network
        if not (isinstance(states, Tensor) and states.dtype == torch.float32 and states.shape[-1:] == (1,)):
            parts.trace.record(parts.role_of(self), {"state": states})
            raise TypeError("a network takes a state as a tensor of float32, in the shape that the game gave")
        rows = [q_values_of(state, self.weight.item(), self.actions) for state in states.flatten().tolist()]
        q_values = torch.tensor(rows).reshape(*states.shape[:-1], self.actions)
        parts.trace.record(parts.role_of(self), {"state": states.flatten().tolist()}, q_values.flatten().tolist())
        return q_values + 0 * self.weight


class Optimizer:
    def __init__(self, trace: Trace, network: Network) -> None:
        self._trace = trace
        self._weight = network.weight
        self.param_groups = [{"params": [network.weight], "lr": 1.0}]

    def zero_grad(self, set_to_none: bool = True) -> None:
        self._trace.record("optimizer.zero_grad", {})
        self._weight.grad = None

    def step(self, closure: Callable[[], Any] | None = None) -> None:
        if callable(closure):
            closure()
        elif closure is not None:
            raise TypeError("Optimizer.step() takes no loss, or any other value")
        gradient = 0.0 if self._weight.grad is None else self._weight.grad.item() / GRADIENT_UNIT
        self._trace.record("optimizer.step", {}, {"gradient": gradient})
        if gradient:
            self._weight.data += 1


class ReplayBuffer:
    """It keeps whatever it is given, as it is. Each batch is a run of neighbours, further on than the last."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._batches = 0
        self.capacity = 10_000
        self.transitions: list[tuple[Any, ...]] = []

    def __len__(self) -> int:
        return len(self.transitions)

    def push(self, state: Any, action: Any, reward: Any, next_state: Any, terminated: Any) -> None:
        given = {"state": state, "action": action, "reward": reward, "next_state": next_state, "terminated": terminated}
        self._trace.record("buffer.push", given, {"held": len(self)})
        self.transitions.append(
            tuple(np.array(part) if isinstance(part, np.ndarray) else part for part in given.values())
        )

    def sample(self, batch_size: Any) -> list[tuple[Any, ...]] | None:
        batch = None
        if isinstance(batch_size, int | np.integer) and 0 < batch_size <= len(self):
            batch = [self.transitions[(self._batches // 2 + i) % len(self)] for i in range(batch_size)]
            self._batches += 1
        self._trace.record("buffer.sample", {"batch_size": batch_size}, batch)
        return batch


class _Parts:
    def __init__(self, case: dict[str, Any]) -> None:
        self.trace = _PlainTrace(case["steps"])
        self.env = ScriptedEnv(self.trace, case["script"], case["actions"], lambda n: np.array([n], np.float32))
        self.env.observation_space = spaces.Box(0, np.inf, (1,), np.float32)
        self.network = Network(case["actions"])
        self.optimizer = Optimizer(self.trace, self.network)
        self.buffer = ReplayBuffer(self.trace)
        self.curve = Curve(self.trace)
        self.losses = 0

    def role_of(self, value: Any) -> Any:
        """A shallow copy shares the network's weights, and so counts as the network."""
        if not isinstance(value, Network):
            return Opaque(type(value).__name__, f"<a {type(value).__name__}>")
        return NETWORK if value.weight.data_ptr() == self.network.weight.data_ptr() else COPY

    def dqn_loss(self, batch: Any, network: Any, target_network: Any) -> Tensor:
        """The nth loss has a gradient of n units, so a step shows which losses it follows."""
        given = {
            "batch": _columns_of(batch),
            "network": self.role_of(network),
            "target_network": self.role_of(target_network),
        }
        if not (isinstance(batch, Batch) and isinstance(network, Network) and isinstance(target_network, Network)):
            self.trace.record("dqn_loss", given)
            raise TypeError("dqn_loss takes a Batch and two networks")
        self.losses += 1
        loss = network.weight.sum() * (self.losses * GRADIENT_UNIT) + 0.75
        gave = {
            "gradient": self.losses if loss.requires_grad else None,
            "updates": network.weight.item(),
            "target updates": target_network.weight.item(),
        }
        self.trace.record("dqn_loss", given, gave)
        if loss.requires_grad:
            loss.register_hook(lambda gradient: self.trace.record("loss.backward", {}))
        return loss


_parts: ContextVar[_Parts] = ContextVar("parts")


def _columns_of(batch: Any) -> dict[str, Any] | Opaque:
    if not isinstance(batch, Batch):
        return Opaque(type(batch).__name__, "None" if batch is None else f"<a {type(batch).__name__}>")
    return {name: column.tolist() if isinstance(column, Tensor) else column for name, column in batch._asdict().items()}


def trace_training(train_dqn: Callable[..., Any], case: dict[str, Any]) -> Iterator[Call]:
    with on_cpu():
        parts = _Parts(case)
    stand_ins: Sequence[Any] = parts.env, parts.network, parts.optimizer, parts.buffer, parts.dqn_loss, parts.curve

    def train() -> None:
        token = _parts.set(parts)
        try:
            with seeded_on_cpu(case["steps"]), torch.enable_grad():
                train_dqn(*stand_ins, *(case[name] for name in SETTINGS))
        finally:
            _parts.reset(token)

    yield from parts.trace.follow(train)
