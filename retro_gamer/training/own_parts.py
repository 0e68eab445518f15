"""A student's own network, loss and exploration rule: give each what it expects, and explain what it gets wrong."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from retro_gamer._support.errors import RetroGamerError, describe
from retro_gamer.learners.dqn import Explore, n_step_targets, one_step_targets
from retro_gamer.learners.replay import Batch
from retro_gamer.training.devices import making_tensors_on

Loss = Callable[[Batch, nn.Module, nn.Module], Tensor]  # (batch, network, target_network) -> the loss
MakeNetwork = Callable[[int, int], nn.Module]  # (inputs, actions) -> a network
NETWORK_EXAMPLE = "network=lambda inputs, actions: torch.nn.Linear(inputs, actions)"


def own_network(make_network: MakeNetwork, inputs: int, actions: int) -> nn.Module:
    """A network that has been tried on a batch of two. It gains the one attribute that ours have, `reward_scale`."""
    if isinstance(make_network, nn.Module):
        raise RetroGamerError(
            "`network` needs a function that makes the network.",
            "It was given a network. A run makes a new one each time that it is opened.",
            f"Write it like this: {NETWORK_EXAMPLE}",
        )
    try:
        network = make_network(inputs, actions)
    except Exception as error:
        raise RetroGamerError(
            "Your network could not be made.", describe(error), f"It is called like this: {NETWORK_EXAMPLE}"
        ) from error
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        raise RetroGamerError(
            "`network` did not return a network with weights.",
            f"It returned {network!r:.80}.",
            f"Return a torch.nn.Module, as in {NETWORK_EXAMPLE}",
        )
    network = copy.deepcopy(network).cpu()  # the function may return the same one every time
    _try_out(network, inputs, actions)
    network.register_buffer("reward_scale", torch.ones(()))
    return network


def _try_out(network: nn.Module, inputs: int, actions: int) -> None:
    wanted = f"Given a batch of shape (B, {inputs}), it must return Q-values of shape (B, {actions})."
    network.eval()
    try:
        with torch.no_grad():
            q_values = network(torch.zeros(2, inputs))
    except Exception as error:
        raise RetroGamerError("Your network stopped with an error.", describe(error), wanted) from error
    network.train()
    if not isinstance(q_values, Tensor) or q_values.shape != (2, actions):
        raise RetroGamerError(
            "Your network does not give one value for each action.", f"For B = 2 it returned {_kind(q_values)}.", wanted
        )


def layer_shapes(network: nn.Module) -> dict[str, list[int]]:
    return {name: list(weights.shape) for name, weights in network.state_dict().items() if name != "reward_scale"}


def own_loss(loss: Loss) -> Loss:
    def checked(batch: Batch, network: nn.Module, target_network: nn.Module) -> Tensor:
        with making_tensors_on(batch.rewards.device):  # it was written on a CPU, and may name no device
            result = loss(batch, network, target_network)
        if not isinstance(result, Tensor) or result.numel() != 1:
            raise RetroGamerError(
                "Your loss did not return one number.",
                f"It returned {_kind(result)}.",
                "Return a tensor, and finish with .mean(), with no .item() after it.",
            )
        if not result.requires_grad:
            raise RetroGamerError(
                "Your loss has no gradient.",
                "It does not depend on the network's weights, so nothing could be learned.",
                "Work out the predictions with `network`, outside `torch.no_grad()`.",
            )
        return result

    return checked


def as_in_lesson_5(batch: Batch, carries_on: Tensor, target_network: nn.Module, n_step: int) -> Batch:
    """Ordinary tensors, from which lesson 5's one-step targets come out as the n-step ones.

    The difference between the two goes into the rewards.
    """
    with torch.no_grad():
        best_next, best_actions = target_network(batch.next_states).max(dim=1)
    looking_ahead = n_step_targets(batch, carries_on, best_next, best_actions, n_step)
    difference = looking_ahead - one_step_targets(batch, best_next)
    return batch._replace(
        states=batch.states.to_dense(), rewards=batch.rewards + difference, next_states=batch.next_states.to_dense()
    )


def own_explore(explore: Explore) -> Explore:
    def checked(q_values: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
        games, action_count = q_values.shape
        answer = explore(q_values.copy(), steps, rng)
        actions = np.asarray(answer)
        is_whole_numbers = actions.shape == (games,) and actions.dtype.kind in "iu"
        if not is_whole_numbers or actions.min() < 0 or actions.max() >= action_count:
            raise RetroGamerError(
                "Your exploration rule did not return an action for each game.",
                f"It was given Q-values of shape ({games}, {action_count}), one row for each game, "
                f"and returned {answer!r:.80}.",
                f"Return {games} whole numbers from 0 to {action_count - 1}, as q_values.argmax(axis=1) does.",
            )
        return actions.astype(np.int64)

    return checked


def _kind(value: Any) -> str:
    return f"a tensor of shape {tuple(value.shape)}" if isinstance(value, Tensor) else f"{value!r:.60}"
