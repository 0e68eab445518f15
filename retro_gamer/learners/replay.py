"""The replay buffer: it remembers the recent steps of many games, and samples batches of them."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from retro_gamer.environments.vector import VectorStep
from retro_gamer.learners.settings import Settings
from retro_gamer.learners.stores import Store


class Batch(NamedTuple):
    """B transitions. One may cover several steps: `rewards` is then their discounted sum, and `gamma` is for them all."""

    states: Tensor  # (B, length)
    actions: Tensor  # (B,) of int64
    rewards: Tensor  # (B,)
    next_states: Tensor  # (B, length)
    terminated: Tensor  # (B,) of bool
    gamma: Any  # a loss of your own gets one number. The library's gets one for each transition.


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

    def start(self, observations: np.ndarray) -> None:
        """Forget everything. `observations` are where the new games begin."""
        self.first_step = 0  # the oldest that is still remembered
        self.step = 0
        self.current_states = self.store.add(observations)

    def __len__(self) -> int:
        """How many transitions can be sampled. The newest cannot, until the steps after them have been played."""
        last_step = self.step - self.n_step
        return max(0, last_step - self.first_step + 1) * self.games

    def is_ready(self, transitions: int) -> bool:
        """Whether it has been given that many since the start, and can make a batch."""
        return self.step * self.games >= transitions and len(self) > 0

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

    def sample(self, batch_size: int, rng: np.random.Generator, network: nn.Module) -> Batch:
        """Every transition has the same chance. Favouring some, such as deaths, would bend the values towards them."""
        steps = self.first_step + rng.integers(len(self) // self.games, size=batch_size)
        games = rng.integers(self.games, size=batch_size)
        rewards, lengths = self.look_ahead(steps, games, network)
        first_rows = steps % self.rows
        last_rows = (steps + lengths - 1) % self.rows
        return Batch(
            states=self.store.get(self.states[first_rows, games]),
            actions=self.as_tensor(self.actions[first_rows, games]),
            rewards=self.as_tensor(rewards),
            next_states=self.store.get(self.next_states[last_rows, games]),
            terminated=self.as_tensor(self.terminated[last_rows, games]),
            gamma=self.as_tensor((self.gamma**lengths).astype(np.float32)),
        )

    def look_ahead(self, steps: np.ndarray, games: np.ndarray, network: nn.Module) -> tuple[np.ndarray, np.ndarray]:
        """Follow each game for up to n_step steps. Returns the discounted sum of the rewards, and how many there were.

        A Q-value is what an action earns if the best play follows it. So this stops at the end of an episode, and
        also before any action that `network` would not choose now: a later mistake is not this action's fault.
        """
        rewards = self.rewards[steps % self.rows, games]
        lengths = np.ones(len(steps), int)
        going = np.ones(len(steps), bool)  # which are still being followed. array[going] is just their entries.
        for ahead in range(1, self.n_step):
            rows_before = (steps + ahead - 1) % self.rows
            rows = (steps + ahead) % self.rows
            going &= ~self.stopped[rows_before, games]
            if not going.any():
                break
            was_best = self.was_best_action(rows[going], games[going], network)
            going[going] = was_best  # of those still going, only these go on
            rewards[going] += self.gamma**ahead * self.rewards[rows[going], games[going]]
            lengths[going] += 1
        return rewards, lengths

    def was_best_action(self, rows: np.ndarray, games: np.ndarray, network: nn.Module) -> np.ndarray:
        states = self.store.get(self.states[rows, games])
        best_actions = network(states).argmax(dim=1).cpu().numpy()
        return self.actions[rows, games] == best_actions

    def as_tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.device)
