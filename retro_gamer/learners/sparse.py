"""A one-hot board is nearly all zeros. On a CPU we store, and multiply by, only the numbers that are not."""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


class FirstLayer(nn.Module):
    """A linear layer that takes ordinary or sparse input. `weight[i]` is what input i adds to the output."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.zeros(inputs, outputs)), nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor, scale: Tensor) -> Tensor:
        """`scale` multiplies each input first."""
        if not x.is_sparse_csr:
            return torch.addmm(self.bias, x * scale, self.weight)
        columns = x.col_indices()
        return (
            _SparseProduct.apply(self.weight, x.crow_indices(), columns, x.values() * scale.take(columns)) + self.bias
        )


class _SparseProduct(torch.autograd.Function):
    """x @ weight. Its gradient is the same kind of sum with x transposed, which is quicker than torch's own."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, starts: Tensor, columns: Tensor, values: Tensor) -> Tensor:
        ctx.x = len(weight), starts.numpy(), columns.numpy(), values.numpy()
        return _weighted_sums(weight.detach(), starts, columns, values)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        inputs, starts, columns, values = ctx.x
        order = np.argsort(columns.astype(np.min_scalar_type(inputs)), kind="stable")  # a radix sort, on small types
        rows = np.repeat(np.arange(len(starts) - 1), starts[1:] - starts[:-1])
        column_starts = np.bincount(columns + 1, minlength=inputs + 1).cumsum()
        transposed = map(torch.from_numpy, (column_starts, rows[order], values[order]))
        return _weighted_sums(gradients[0].contiguous(), *transposed), None, None, None


def _weighted_sums(table: Tensor, starts: Tensor, picks: Tensor, weights: Tensor) -> Tensor:
    return embedding_bag(picks, table, starts, mode="sum", per_sample_weights=weights, include_last_offset=True)


class SparseStore:
    """Observations by number, as their non-zero entries, in a ring. `oldest` is the first that is still there."""

    def __init__(self, length: int, capacity: int, memory: int, dense: bool) -> None:
        self.length, self.dense, self.count, self.oldest, self.written = length, dense, 0, 0, 0
        entries = min(capacity * length, memory // 8)
        self.columns, self.values = np.empty(entries, np.int32), np.empty(entries, np.float32)
        self.starts, self.sizes = np.zeros(capacity, np.int64), np.zeros(capacity, np.int64)

    def add(self, observations: np.ndarray) -> np.ndarray:
        found = np.flatnonzero(observations != 0)
        rows, columns = np.divmod(found, self.length)
        places = np.arange(self.written, self.written + len(found)) % len(self.values)
        self.columns[places], self.values[places] = columns, observations.ravel()[found]
        numbers, sizes = (
            np.arange(self.count, self.count + len(observations)),
            np.bincount(rows, minlength=len(observations)),
        )
        slots = numbers % len(self.starts)
        self.starts[slots], self.sizes[slots] = self.written + sizes.cumsum() - sizes, sizes
        self.count, self.written = self.count + len(observations), self.written + len(found)
        self.oldest = max(self.oldest, self.count - len(self.starts))
        while self.starts[self.oldest % len(self.starts)] < self.written - len(self.values):
            self.oldest += 1
        return numbers

    def get(self, numbers: np.ndarray) -> Tensor:
        slots = numbers % len(self.starts)
        sizes, starts = self.sizes[slots], np.zeros(len(numbers) + 1, np.int64)
        np.cumsum(sizes, out=starts[1:])
        places = np.repeat(self.starts[slots] % len(self.values) - starts[:-1], sizes) + np.arange(starts[-1])
        parts = starts, self.columns.take(places, mode="wrap").astype(np.int64), self.values.take(places, mode="wrap")
        rows, columns, values = map(torch.from_numpy, parts)
        x = torch.sparse_csr_tensor(rows, columns, values, (len(numbers), self.length), check_invariants=False)
        return x.to_dense() if self.dense else x
