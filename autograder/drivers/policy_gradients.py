"""Lesson 12's drivers."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.drivers.descent import watching
from autograder.drivers.loops import Call, Curve, ScriptedEnv, Trace
from autograder.drivers.on_cpu import on_cpu, seeded_on_cpu
from autograder.drivers.tensors import Result, call_on_tensors, floats, numbers_in

DRAWS = 400
ACTIONS = 3
MOST_CALLS = 150
NEEDS_TENSOR = "takes a tensor of states"


def draw_actions(function: Callable[..., Any], arguments: dict[str, Any]) -> list[Any]:
    """What each of many calls gave. A tensor is reported as "a tensor", since a game cannot take one."""
    logits = floats(arguments["logits"])
    with seeded_on_cpu(0):
        actions = [function(logits.clone()) for _ in range(DRAWS - 1)]
        actions.append(function(logits))
    arguments["logits"] = logits.tolist()
    return ["a tensor" if isinstance(action, Tensor) else action for action in actions]


def loss_and_slopes(function: Callable[..., Any], arguments: dict[str, Any]) -> Result:
    return call_on_tensors(function, arguments, learned=["log_probs"], is_loss=True)


@on_cpu()
@torch.enable_grad()
def advantages_for(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any] | None:
    returns = floats(arguments["returns"])
    values = floats(arguments["values"]).requires_grad_().clone()
    advantages = function(returns, values)
    arguments.update(returns=returns.tolist(), values=values.tolist() if values.requires_grad else "detached")
    if advantages is None:
        return None
    return {"advantages": numbers_in(advantages), "has a gradient": _has_gradient(advantages)}


def trace_game(function: Callable[..., Any], arguments: dict[str, Any]) -> Iterator[Call]:
    """One game, with stand-ins. The one for sample_action gives the case's `actions` in turn, whatever the logits."""
    trace = Trace()
    script = [(arguments["steps"], arguments["ending"])]
    env = ScriptedEnv(trace, script, ACTIONS, observe=lambda n: np.array([n, n / 4], dtype=np.float32))
    actions = itertools.cycle(arguments["actions"])

    def sample_action(logits: Any) -> int:
        action = next(actions)
        trace.record("sample_action", {"logits": numbers_in(logits)}, action)
        trace.calls[-1]["has a gradient"] = _has_gradient(logits)
        return int(action)

    def record_logits(policy: torch.nn.Module, inputs: Any, logits: Tensor) -> None:
        trace.record("policy", {"state": inputs[0].tolist()}, logits.tolist())

    def play() -> Any:
        with on_cpu(), torch.enable_grad():
            policy = Network("policy", ACTIONS)
            policy.register_forward_hook(record_logits)
            game = function(env, policy, sample_action)
        return [_described(part) for part in game] if isinstance(game, tuple | list) else numbers_in(game)

    yield from trace.follow(play)


def trace_training(function: Callable[..., Any], arguments: dict[str, Any]) -> Iterator[Call]:
    """The loop's calls to its stand-ins, with its backward passes and its optimizer's steps."""
    trace = Trace(MOST_CALLS)

    def mark_step(*details: Any) -> None:
        trace.calls[-1]["by the given optimizer"] = True

    def train() -> None:
        with on_cpu(), torch.enable_grad():
            parts = StandIns(trace, arguments["rewards"])
            networks = parts.policy, parts.critic
            optimizer = torch.optim.SGD([*parts.policy.parameters(), *parts.critic.parameters()], lr=0.05)
            optimizer.register_step_post_hook(mark_step)
            functions = parts.baseline_advantages, parts.reinforce_loss
            settings = arguments["games"], arguments["gamma"]
            with watching(trace, *networks):
                function(parts.play, *networks, optimizer, Schedule(trace), *functions, Curve(trace), *settings)

    yield from trace.follow(train)


class Network(torch.nn.Linear):
    """One layer, for states of two numbers."""

    def __init__(self, name: str, outputs: int) -> None:
        super().__init__(2, outputs)
        self.name = name

    def reset_parameters(self) -> None:
        """Irregular numbers, and the same ones every time."""
        for weights in self.parameters():
            weights.data = torch.arange(1.0, weights.numel() + 1).sin().reshape(weights.shape) / 2

    def forward(self, input: Any) -> Tensor:
        if not isinstance(input, Tensor) or input.shape[-1:] != (2,) or not input.is_floating_point():
            raise TypeError(f"the {self.name} {NEEDS_TENSOR}")
        return super().forward(input)


class Schedule:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def step(self) -> None:
        self._trace.record("schedule.step", {})


class StandIns:
    """They take and give what the real functions do. Their numbers are made up."""

    def __init__(self, trace: Trace, rewards: list[list[float]]) -> None:
        self.policy = Network("policy", ACTIONS)
        self.critic = Network("critic", 1)
        self._trace = trace
        self._rewards = itertools.cycle(rewards)
        self._generator = torch.Generator().manual_seed(0)
        self._steps = 0

    def play(self) -> tuple[Tensor, Tensor, list[float]]:
        """Its call also holds the `game`, with what the networks make of it at that moment."""
        rewards = [float(reward) for reward in next(self._rewards)]
        self._steps = len(rewards)
        states = torch.randn(self._steps, 2, generator=self._generator)
        actions = torch.randint(ACTIONS, (self._steps,), generator=self._generator)
        tensors = {"states": states, "actions": actions, "logits": self.policy(states), "values": self.critic(states)}
        self._trace.record("play", {}, {"rewards": rewards})
        self._trace.calls[-1]["game"] = {name: tensor.tolist() for name, tensor in tensors.items()}
        return states, actions, rewards

    def baseline_advantages(self, returns: Any, values: Any) -> Tensor:
        advantages = torch.arange(self._steps) + 70.0
        given = {"returns": numbers_in(returns), "values": numbers_in(values)}
        self._trace.record("baseline_advantages", given, advantages.tolist())
        return advantages

    def reinforce_loss(self, log_probs: Any, returns: Any) -> Any:
        self._trace.record("reinforce_loss", {"log_probs": numbers_in(log_probs), "returns": numbers_in(returns)})
        return log_probs.sum()


def _has_gradient(value: Any) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _described(value: Any) -> dict[str, Any]:
    if isinstance(value, Tensor):
        return {"kind": f"a tensor of {str(value.dtype).removeprefix('torch.')}", "items": value.tolist()}
    if isinstance(value, list | tuple):
        return {"kind": "a list", "items": [item.tolist() if hasattr(item, "tolist") else item for item in value]}
    return {"kind": numbers_in(value), "items": None}
