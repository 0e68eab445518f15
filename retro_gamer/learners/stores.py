"""Where the replay buffer keeps observations. This is about memory and speed: nothing here changes what is learned.

A store numbers the observations as they come, and drops the oldest when it is full.
"""

import numpy as np
import torch
from torch import Tensor

from retro_gamer.learners.sparse import find_non_zeros, sparse_tensor

CPU_BYTES = 160 * 2**20
GPU_BYTES = 2**30
BYTES_PER_NON_ZERO = 8  # its column, and its value


class DenseStore:
    """Keeps every number, on the device. `oldest` is the first observation that is still there."""

    def __init__(self, example: np.ndarray, capacity: int, device: torch.device) -> None:
        self.rows = torch.empty((capacity, len(example)), dtype=torch.from_numpy(example).dtype, device=device)
        self.count = 0
        self.oldest = 0

    def add(self, observations: np.ndarray) -> np.ndarray:
        """Returns their numbers."""
        numbers = np.arange(self.count, self.count + len(observations))
        self.rows[self._slots(numbers)] = torch.from_numpy(observations).to(self.rows.device)
        self.count += len(observations)
        self.oldest = max(0, self.count - len(self.rows))
        return numbers

    def get(self, numbers: np.ndarray) -> Tensor:
        return self.rows.index_select(0, self._slots(numbers)).float()

    def _slots(self, numbers: np.ndarray) -> Tensor:
        return torch.from_numpy(numbers % len(self.rows)).to(self.rows.device)


class SparseStore:
    """Keeps only the numbers that are not 0, end to end. With `dense`, it gives ordinary tensors back."""

    def __init__(self, length: int, capacity: int, memory: int, dense: bool) -> None:
        self.length = length
        self.capacity = capacity
        self.dense = dense
        self.room = min(capacity * length, memory // BYTES_PER_NON_ZERO)
        self.columns = np.empty(self.room, np.int32)
        self.values = np.empty(self.room, np.float32)
        self.starts = np.zeros(capacity, np.int64)  # for each observation, how many values were written before it
        self.sizes = np.zeros(capacity, np.int64)
        self.values_written = 0
        self.count = 0
        self.oldest = 0

    def add(self, observations: np.ndarray) -> np.ndarray:
        """Returns their numbers."""
        starts, columns, values = find_non_zeros(observations)
        places = np.arange(self.values_written, self.values_written + len(values)) % self.room
        self.columns[places] = columns
        self.values[places] = values

        numbers = np.arange(self.count, self.count + len(observations))
        slots = numbers % self.capacity
        self.starts[slots] = self.values_written + starts[:-1]
        self.sizes[slots] = np.diff(starts)
        self.count += len(observations)
        self.values_written += len(values)

        self.oldest = max(self.oldest, self.count - self.capacity)
        while self.starts[self.oldest % self.capacity] < self.values_written - self.room:
            self.oldest += 1
        return numbers

    def get(self, numbers: np.ndarray) -> Tensor:
        slots = numbers % self.capacity
        sizes = self.sizes[slots]
        starts = np.zeros(len(numbers) + 1, np.int64)  # where each observation will begin, in the batch
        np.cumsum(sizes, out=starts[1:])
        shifts = self.starts[slots] % self.room - starts[:-1]  # from its place in the batch to its place here
        places = np.arange(starts[-1]) + np.repeat(shifts, sizes)
        columns = self.columns.take(places, mode="wrap").astype(np.int64)
        values = self.values.take(places, mode="wrap")
        batch = sparse_tensor(starts, columns, values, self.length)
        return batch.to_dense() if self.dense else batch


Store = DenseStore | SparseStore
