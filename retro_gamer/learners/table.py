"""The simplest network: one weight for each state and action. That is a Q-table, and it suits numbered states.

Nothing that is learned in one state carries over to another. Where state 7 is no more like state 8 than like state 400,
nothing should.
"""

from functools import partial

import torch
from torch import Tensor, nn


class TableNetwork(nn.Module):
    """An observation is one-hot. With SGD, the learning rate is lesson 3's alpha."""

    reward_scale: Tensor

    def __init__(self, states: int, actions: int) -> None:
        super().__init__()
        self.register_buffer("reward_scale", torch.ones(()))
        self.values = nn.Parameter(torch.ones(states, actions))  # hopeful, so that an untried action gets its turn

    def forward(self, states: Tensor) -> Tensor:
        numbers = states.col_indices() if states.is_sparse_csr else states.argmax(dim=-1)
        q_values = self.values.index_select(0, numbers)
        if q_values.requires_grad:
            q_values.register_hook(partial(as_mean_for_each_state, numbers))
        return q_values

    def __str__(self) -> str:
        states, actions = self.values.shape
        return f"A table: {states} states × {actions} actions"


def as_mean_for_each_state(numbers: Tensor, gradient: Tensor) -> Tensor:
    """The loss is a mean over the whole batch, in which a rare state hardly counts. This moves all states alike."""
    errors = gradient * len(numbers) / 2  # the gradient of a mean of squares is 2 × error / rows
    rows_of_each_state = torch.bincount(numbers)
    return errors / rows_of_each_state[numbers, None]
