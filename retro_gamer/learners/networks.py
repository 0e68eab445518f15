"""The Q-network: a batch of observations in, and one value for each action out.

Lesson 5's is a single linear layer. This one has hidden layers, and three additions. After each is the setting that
switches it off. To use a network of your own instead, pass network= to DQNTrainer.

Scaled inputs  Each input is multiplied by a fixed number, so that none drowns the others.        scale_inputs=False
A blank board  The weights of the board's cells start at 0, so a rarely used cell adds no noise.  blank_board=False
Waves          The first layer gives sines, which tell close measurements apart sooner.           waves=False
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from retro_gamer.learners.sparse import FirstLayer

FILTERS = 16
LONGEST_BOARD_SIDE = 48  # anything bigger is a picture
# Thousands of numbers say what is where, and would drown the few that say what is anywhere. These even that out.
WEIGHT_OF_WHERE = 0.1
WEIGHT_OF_ANYWHERE = 4


class QNetwork(nn.Module):
    """An observation is `length` numbers: a flat `board` of (planes, height, width), and then any extras.

    If it is `spatial`, filters read the board first, which makes this a CNN. Otherwise it is an MLP: layers alone.
    """

    input_scale: Tensor
    reward_scale: Tensor

    def __init__(
        self, length: int, board: Sequence[int], spatial: bool, hidden_sizes: Sequence[int], actions: int, waves: bool
    ) -> None:
        super().__init__()
        self.waves = waves
        self.board = tuple(board)
        self.board_length = math.prod(board)
        # A torch "buffer" is a tensor that is saved with the weights, and never nudged.
        self.register_buffer("input_scale", torch.ones(length))
        self.register_buffer("reward_scale", torch.ones(()))

        self.filters = Filters(*board) if spatial else None
        extras = length - self.board_length
        inputs = self.filters.outputs + extras if self.filters else length
        self.sizes = [inputs, *hidden_sizes, actions]
        self.first = FirstLayer(inputs, hidden_sizes[0])
        self.rest = nn.ModuleList(nn.Linear(before, after) for before, after in pairwise(self.sizes[1:]))

    def forward(self, states: Tensor) -> Tensor:
        *hidden_layers, last_layer = self.rest
        sums = self.read(states)
        hidden = sums.sin() if self.waves else sums.relu()  # relu turns each negative number into 0
        for layer in hidden_layers:
            hidden = layer(hidden).relu()
        return last_layer(hidden)

    def read(self, states: Tensor) -> Tensor:
        """As far as the first layer."""
        if self.filters is None:
            return self.first(states, self.input_scale)
        scaled = states * self.input_scale
        boards = scaled[:, : self.board_length].view(-1, *self.board)
        extras = scaled[:, self.board_length :]
        already_scaled = scaled.new_ones(())
        return self.first(torch.cat([self.filters(boards), extras], dim=1), already_scaled)

    def draw_first_weights(self, blank_board: bool) -> None:
        """Small random numbers: the more inputs there are, the smaller. torch does the same for the other layers."""
        board_inputs = self.filters.outputs - FILTERS if self.filters else self.board_length
        random_weights = self.first.weight[board_inputs:] if blank_board else self.first.weight
        size = 1 / math.sqrt(max(1, len(random_weights)))
        largest_bias = math.pi if self.waves else min(size, 0.5)  # a wave may start anywhere in its cycle
        with torch.no_grad():
            random_weights.uniform_(-size, size)
            self.first.bias.uniform_(-largest_bias, largest_bias)

    def __str__(self) -> str:
        layers = " → ".join(map(str, self.sizes))
        if self.waves:
            layers += ", with waves"
        if self.filters is None:
            return f"MLP: {layers}"
        return f"CNN: {'×'.join(map(str, self.board))} → {self.filters} → {layers}"


class Filters(nn.Module):
    """Two convolutions: small patterns that slide over the board. It reports what is where, and what is anywhere."""

    def __init__(self, planes: int, height: int, width: int) -> None:
        super().__init__()
        is_picture = min(height, width) > LONGEST_BOARD_SIDE
        size = 8 if is_picture else 5
        stride = 4 if is_picture else 1  # how far a filter slides each time
        self.near = nn.Conv2d(planes, FILTERS, size, stride, padding=2, bias=False)  # no bias: empty cells give 0
        self.far = nn.Conv2d(FILTERS, FILTERS, 3, stride=2, padding=1, bias=False)
        empty_board = torch.zeros(1, planes, height, width)
        self.outputs = self(empty_board).shape[1]

    def forward(self, boards: Tensor) -> Tensor:
        if boards.is_cpu:
            boards = boards.contiguous(memory_format=torch.channels_last)  # the same numbers, in a quicker order
        near = self.near(boards).relu_()
        where = self.far(near).relu_().flatten(1)
        anywhere = nn.functional.adaptive_max_pool2d(near, 1).flatten(1)  # each filter's strongest match
        return torch.cat([WEIGHT_OF_WHERE * where, WEIGHT_OF_ANYWHERE * anywhere], dim=1)

    def __str__(self) -> str:
        sizes = [layer.kernel_size[0] for layer in (self.near, self.far)]
        return " → ".join(f"{FILTERS} {size}×{size} filters" for size in sizes)
