"""The replay buffer: recent steps of many games, stored once and sampled as n-step transitions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from retro_gamer.learners.sparse import SparseStore

CPU_MEMORY, GPU_MEMORY = 160 * 2**20, 2**30  # for observations; past it, the oldest are forgotten early
DEATH_SHARE, MOST_DEATHS = 0.03, 10_000
MOSTLY_ZEROS, LONG = 0.15, 200


class Batch(NamedTuple):
    """What a loss is given. With n-step returns, `rewards` covers n steps and `gamma` discounts over all n."""

    states: Tensor  # (B, length); may be a sparse tensor, so just pass it to a network
    actions: Tensor  # (B,) of int64
    rewards: Tensor  # (B,)
    next_states: Tensor  # (B, length)
    terminated: Tensor  # (B,) of bool
    gamma: float


class DenseStore:
    """Observations by number, in a ring on the device. `oldest` is the first that is still there."""

    def __init__(self, example: np.ndarray, capacity: int, device: torch.device) -> None:
        self.rows = torch.empty((capacity, len(example)), dtype=torch.from_numpy(example).dtype, device=device)
        self.count = self.oldest = 0

    def _slots(self, numbers: np.ndarray) -> Tensor:
        return torch.from_numpy(numbers % len(self.rows)).to(self.rows.device, non_blocking=self.rows.is_cuda)

    def add(self, observations: np.ndarray) -> np.ndarray:
        numbers = np.arange(self.count, self.count + len(observations))
        self.rows[self._slots(numbers)] = torch.from_numpy(observations).to(self.rows.device)
        self.count += len(numbers)
        self.oldest = max(0, self.count - len(self.rows))
        return numbers

    def get(self, numbers: np.ndarray) -> Tensor:
        return self.rows.index_select(0, self._slots(numbers)).float()


class Replay:
    """Row t, column g describes what game g did at time t, and where that led up to `n_step` steps later."""

    def __init__(
        self, sample: np.ndarray, size: int, games: int, n_step: int, gamma: float, spatial: bool, device: torch.device
    ) -> None:
        self.n_step, self.gamma, self.device = n_step, gamma, device
        least = 2 * games * (n_step + 2)
        size, length = max(size, least), sample.shape[1]
        self.store: SparseStore | DenseStore
        if device.type == "cpu" and sample.dtype != np.uint8 and length > LONG and (sample != 0).mean() < MOSTLY_ZEROS:
            self.store = SparseStore(length, size, max(CPU_MEMORY, 8 * least * length), dense=spatial)
        else:
            fits = (CPU_MEMORY if device.type == "cpu" else GPU_MEMORY) // sample[0].nbytes
            self.store = DenseStore(sample[0], max(least, min(size, fits)), device)
        shape = (size // games, games)
        self.state, self.next_state, self.action, self.span = (np.zeros(shape, np.int64) for _ in range(4))
        self.reward, self.terminated, self.over = (
            np.zeros(shape, np.float32),
            np.zeros(shape, bool),
            np.zeros(shape, bool),
        )
        self.first = self.now = 0
        self.deaths = np.zeros(0, np.int64)  # the steps that ended a game with a penalty, counted from the first ever

    def __len__(self) -> int:
        return max(0, self.now - self.n_step + 1 - self.first) * self.state.shape[1]

    def add(
        self, states: np.ndarray, actions: np.ndarray, rewards: np.ndarray, next_states: np.ndarray,
        terminated: np.ndarray, over: np.ndarray,
    ) -> None:  # fmt: skip
        """States are numbers in `store`. `over` is true where the episode stopped, by an ending or a cap."""
        rows = len(self.state)
        t = self.now % rows
        self.state[t], self.action[t], self.reward[t], self.span[t], self.over[t] = states, actions, 0, 0, False
        for back in range(min(self.n_step, self.now + 1)):
            t = (self.now - back) % rows
            going = ~self.over[t]
            self.reward[t] += going * self.gamma**back * rewards
            self.span[t] += going
            np.copyto(self.next_state[t], next_states, where=going)
            np.copyto(self.terminated[t], terminated, where=going)
            self.over[t] |= over
        if terminated.any():
            died = self.now * len(states) + np.flatnonzero(terminated & (rewards < 0))
            self.deaths = np.concatenate([self.deaths[-MOST_DEATHS:], died])
        self.now += 1
        self.first = max(self.first, self.now - rows)
        while self.state[self.first % rows, 0] < self.store.oldest:
            self.first += 1

    def sample(self, size: int, random: np.random.Generator, target_network: Callable[[Tensor], Tensor]) -> Batch:
        start = self.first * self.state.shape[1]
        picks = start + random.integers(len(self), size=size)
        # A good player dies once in hundreds of steps, and a plain sample would seldom remind it how.
        if len(deaths := self.deaths[self.deaths.searchsorted(start) :]):
            count = round(size * DEATH_SHARE)
            picks[:count] = deaths[random.integers(len(deaths), size=count)]
        picks %= self.state.size

        def column(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values).to(self.device, non_blocking=self.device.type == "cuda")

        next_states, terminated, span = self.next_state.take(picks), self.terminated.take(picks), self.span.take(picks)
        rewards, gamma = column(self.reward.take(picks)), self.gamma**self.n_step
        # A cap can cut a transition short of n steps. Its future is then worth more than one gamma for the
        # whole batch says, so the difference goes into its reward.
        if len(short := np.flatnonzero((span < self.n_step) & ~terminated)):
            owed = column((self.gamma ** span[short] - gamma).astype(np.float32))
            rewards[column(short)] += owed * target_network(self.store.get(next_states[short])).amax(dim=1)
        states, actions = self.store.get(self.state.take(picks)), column(self.action.take(picks))
        return Batch(states, actions, rewards, self.store.get(next_states), column(terminated), gamma)
