"""A one-hot board is nearly all zeros, so a CPU does well to multiply by only the numbers that are not.

This changes the speed and nothing else, and sparse=False switches it off. You can skip this file.

A sparse matrix here is three arrays. `values` are the numbers that are not 0, row after row, and `columns` says where
in its row each one is. Row i's are those from starts[i] up to starts[i + 1].
"""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

SHORTEST = 200  # numbers in an observation
MOST_NON_ZEROS = 0.15  # as a share of them

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


def is_mostly_zeros(observations: np.ndarray) -> bool:
    """Whether they are long enough, and empty enough, for this to pay."""
    is_long = observations.shape[1] > SHORTEST
    return is_long and observations.dtype != np.uint8 and bool((observations != 0).mean() < MOST_NON_ZEROS)


def find_non_zeros(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns starts, columns and values."""
    rows, length = matrix.shape
    places = np.flatnonzero(matrix != 0)
    starts = places.searchsorted(np.arange(rows + 1) * length)
    return starts, places % length, matrix.ravel()[places]


def sparse_tensor(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, length: int) -> Tensor:
    shape = (len(starts) - 1, length)
    return torch.sparse_csr_tensor(
        torch.from_numpy(starts), torch.from_numpy(columns), torch.from_numpy(values), shape, check_invariants=False
    )


class FirstLayer(nn.Module):
    """A linear layer, (inputs * scale) @ weight + bias, that also takes a sparse tensor.

    With `skips_zeros`, it finds the zeros in an ordinary tensor too.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.skips_zeros = False

    def forward(self, inputs: Tensor, scale: Tensor) -> Tensor:
        if inputs.is_sparse_csr:
            starts = inputs.crow_indices().numpy()
            columns = inputs.col_indices().numpy()
            values = inputs.values().numpy()
        elif self.skips_zeros and inputs.ndim == 2 and not inputs.requires_grad:
            starts, columns, values = find_non_zeros(inputs.numpy())
        else:
            return (inputs * scale) @ self.weight + self.bias  # not linear(): some torches get weight.T wrong on MPS
        scaled_values = values * scale.numpy()[columns]
        if not torch.is_grad_enabled():
            return _multiply(starts, columns, scaled_values, self.weight.detach()) + self.bias
        return _SparseProduct.apply(self.weight, starts, columns, scaled_values) + self.bias


class _SparseProduct(torch.autograd.Function):
    """matrix @ weight. Its gradient is the same kind of product with the matrix transposed, which torch is slow at."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, starts: np.ndarray, columns: np.ndarray, values: np.ndarray) -> Tensor:
        ctx.matrix = (starts, columns, values)
        ctx.length = len(weight)
        return _multiply(starts, columns, values, weight.detach())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        starts, columns, values = ctx.matrix
        rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        small_columns = columns.astype(np.min_scalar_type(ctx.length))  # numpy sorts small integers much faster
        by_column = np.argsort(small_columns, kind="stable")
        column_starts = np.bincount(columns + 1, minlength=ctx.length + 1).cumsum()
        gradient = _multiply(column_starts, rows[by_column], values[by_column], gradients[0].contiguous())
        return gradient, None, None, None


def _multiply(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, table: Tensor) -> Tensor:
    return nn.functional.embedding_bag(
        torch.from_numpy(columns),
        table,
        torch.from_numpy(starts),
        mode="sum",
        per_sample_weights=torch.from_numpy(values),
        include_last_offset=True,
    )
