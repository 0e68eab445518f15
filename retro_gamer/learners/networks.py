"""The Q-network: an observation in, one value for each action out."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from retro_gamer.learners.sparse import FirstLayer

EXTRAS_SPREAD = 3.0  # the few numbers after a board would otherwise be drowned by it
MOST_MAGNIFIED = 4
FILTERS = 16
PIXELS_FROM = 48  # a board with sides longer than this is a picture: look at it in patches


class QNetwork(nn.Module):
    """An observation is a flat board of `board` = (planes, height, width), then extras. An MLP reads it all at once.

    A CNN first slides small filters over the board. Values are in units of `reward_scale`, so that one learning
    rate suits games that pay in ones and games that pay in hundreds.
    """

    input_scale: Tensor
    reward_scale: Tensor

    def __init__(
        self, length: int, board: Sequence[int], spatial: bool, hidden_sizes: Sequence[int], actions: int
    ) -> None:
        super().__init__()
        self.board, self.board_length = tuple(board), math.prod(board)
        self.register_buffer("input_scale", torch.ones(length))
        self.register_buffer("reward_scale", torch.ones(()))
        self.filters = Filters(*board) if spatial else None
        inputs = length - self.board_length + self.filters.outputs if self.filters else length
        self.sizes = [inputs, *hidden_sizes, actions]
        self.first = FirstLayer(inputs, hidden_sizes[0])
        self.rest = nn.ModuleList(nn.Linear(*pair) for pair in zip(self.sizes[1:-1], self.sizes[2:], strict=True))

    def forward(self, observations: Tensor) -> Tensor:
        if self.filters is None:
            x = self.first(observations, self.input_scale)
        else:
            x = observations * self.input_scale
            seen = self.filters(x[:, : self.board_length].view(-1, *self.board))
            x = self.first(torch.cat([seen, x[:, self.board_length :]], dim=1), x.new_ones(()))
        for layer in self.rest:
            x = layer(x.relu())
        return x

    @torch.no_grad()
    def prepare(self, observations: np.ndarray, rewards: np.ndarray, endings: np.ndarray, gamma: float) -> None:
        """Fix the scales, and the first weights, from a sample of random play."""
        board, extras = observations[:, : self.board_length], observations[:, self.board_length :].astype(np.float64)
        brightest = 255 if board.dtype == np.uint8 else max(1, float(np.abs(board).max(initial=0)))
        self.input_scale[: self.board_length] = 1 / brightest
        # Random play sees little of a game, so a number that is small there may grow: magnify it only so far.
        spread = np.maximum(np.maximum(extras.std(axis=0), np.abs(extras).max(axis=0) / 4), 1 / MOST_MAGNIFIED)
        self.input_scale[self.board_length :] = torch.from_numpy((EXTRAS_SPREAD if self.board_length else 1) / spread)
        if rewards.any():
            self.reward_scale.fill_(float(np.sqrt(np.mean(rewards[rewards != 0] ** 2))))
        # Where nearly every step pays the same, values start from what that adds up to before the game ends.
        horizon = 1 / max(1 - gamma, float(endings.mean()), 0.01)
        last_bias = self.get_parameter(f"rest.{len(self.rest) - 1}.bias")
        last_bias.add_(float(np.median(rewards)) / self.reward_scale * horizon)
        # A cell's weights start at 0: one that is rarely occupied would otherwise keep its noise for a long time.
        drawn = self.first.weight[self.filters.outputs - FILTERS if self.filters else self.board_length :]
        drawn.uniform_(-1, 1).div_(math.sqrt(max(1, len(drawn))))
        self.first.bias.uniform_(-1, 1).div_(math.sqrt(max(4, len(drawn))))

    def __str__(self) -> str:
        layers = " → ".join(map(str, self.sizes))
        return (
            f"CNN: {'×'.join(map(str, self.board))} → {self.filters} → {layers}" if self.filters else f"MLP: {layers}"
        )


class Filters(nn.Module):
    """Two convolutions. It reports what is where, and also each first filter's strongest match anywhere."""

    def __init__(self, planes: int, height: int, width: int) -> None:
        super().__init__()
        size, stride = (8, 4) if min(height, width) > PIXELS_FROM else (5, 1)
        self.near = nn.Conv2d(planes, FILTERS, size, stride, padding=2, bias=False)  # no bias: empty cells give 0
        self.far = nn.Conv2d(FILTERS, FILTERS, 3, stride=2, padding=1, bias=False)
        self.outputs = self(torch.zeros(1, planes, height, width)).shape[1]

    def forward(self, boards: Tensor) -> Tensor:
        near = self.near(boards.contiguous(memory_format=torch.channels_last)).relu_()
        anywhere = nn.functional.adaptive_max_pool2d(near, 1).flatten(1)
        # Thousands of places would drown the few numbers that hold wherever a pattern is, so those get more weight.
        return torch.cat([0.1 * self.far(near).relu_().flatten(1), 4 * anywhere], dim=1)

    def __str__(self) -> str:
        return " → ".join(
            f"{c.out_channels} {c.kernel_size[0]}×{c.kernel_size[0]} filters" for c in (self.near, self.far)
        )
