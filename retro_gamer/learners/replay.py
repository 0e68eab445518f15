"""The replay buffer: it remembers the recent steps of many games, and samples batches of them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from retro_gamer.environments.vector import VectorStep
from retro_gamer.learners.settings import Settings
from retro_gamer.learners.stores import Store


class Batch(NamedTuple):
    """B transitions."""

    states: Tensor  # (B, length)
    actions: Tensor  # (B,) of int64
    rewards: Tensor  # (B,)
    next_states: Tensor  # (B, length)
    terminated: Tensor  # (B,) of bool
    gamma: float


class ReplayBuffer:
    """Each table has a row for each step, and a column for each game. When the rows run out, the oldest is reused.

    An observation is big, and is both one step's next state and another's state. So it is kept once, in `store`,
    and the tables hold its number there.
    """

    def __init__(self, store: Store, settings: Settings, device: torch.device) -> None:
        self.store = store
        self.device = device
        self.gamma = settings.gamma
        self.n_step = settings.n_step
        self.games = settings.games
        self.rows = settings.capacity // settings.games
        shape = (self.rows, self.games)  # step t is in row t % rows
        self.states = np.zeros(shape, np.int64)
        self.actions = np.zeros(shape, np.int64)
        self.rewards = np.zeros(shape, np.float32)
        self.next_states = np.zeros(shape, np.int64)
        self.terminated = np.zeros(shape, bool)
        self.stopped = np.zeros(shape, bool)  # by an ending or by a step cap
        self.step = 0

    def start(self, observations: np.ndarray) -> None:
        """Forget everything. `observations` are where the new games begin."""
        self.first_step = 0  # the oldest that is still remembered
        self.step = 0
        self.current_states = self.store.add(observations)

    def __len__(self) -> int:
        return (self.step - self.first_step) * self.games

    @property
    def pushed(self) -> int:
        """How many transitions it has been given since the start."""
        return self.step * self.games

    def push(self, actions: np.ndarray, rewards: np.ndarray, result: VectorStep) -> None:
        """Remember one step of every game."""
        row = self.step % self.rows
        self.states[row] = self.current_states
        self.actions[row] = actions
        self.rewards[row] = rewards
        self.terminated[row] = result.terminated
        self.stopped[row] = result.terminated | result.truncated
        self.current_states = self.store.add(result.observations)
        self.next_states[row] = self.current_states
        if result.truncated.any():  # a cap is not an ending: the next state is where the step led, not the new game
            self.next_states[row, result.truncated] = self.store.add(result.final_observations)
        self.step += 1
        self.forget_the_oldest()

    def forget_the_oldest(self) -> None:
        """A step goes when its row is reused, or when the store has had to drop its observations."""
        self.first_step = max(self.first_step, self.step - self.rows)
        while self.states[self.first_step % self.rows, 0] < self.store.oldest:
            self.first_step += 1

    def sample(self, batch_size: int, rng: np.random.Generator) -> tuple[Batch, Tensor]:
        """Short runs of n_step steps, one run after another. Also, for each row, whether the next row carries it on.

        Every transition has the same chance. Favouring some, such as deaths, would bend the values towards them.
        """
        remembered = self.step - self.first_step
        run, place_in_run = np.divmod(np.arange(batch_size), self.n_step)
        run_count = run[-1] + 1
        games = rng.integers(self.games, size=run_count)[run]
        starts = rng.integers(remembered, size=run_count)[run]
        steps = self.first_step + (starts + place_in_run) % remembered  # after the newest comes the oldest
        rows = steps % self.rows

        carries_on = (place_in_run < self.n_step - 1) & (steps < self.step - 1) & ~self.stopped[rows, games]
        carries_on[-1] = False
        batch = Batch(
            states=self.store.get(self.states[rows, games]),
            actions=self.as_tensor(self.actions[rows, games]),
            rewards=self.as_tensor(self.rewards[rows, games]),
            next_states=self.store.get(self.next_states[rows, games]),
            terminated=self.as_tensor(self.terminated[rows, games]),
            gamma=self.gamma,
        )
        return batch, self.as_tensor(carries_on)

    def as_tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.device)
