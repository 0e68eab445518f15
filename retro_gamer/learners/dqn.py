"""Deep Q-learning: act, remember, sample, nudge.

This is lesson 5's loop, with the additions below. After each is the setting that switches it off.

Many games        One call of the network chooses for 32 games, and one nudge follows them all.    games=1
Exploring         Epsilon falls from 1 to nearly 0. In the lesson it stays the same.               min_epsilon=1
Held actions      A random action may be held for many steps, to get further than jitter does.     longest_hold=1
A late start      Nothing is learned until the buffer holds enough to make varied batches.         learning_starts=0
N-step targets    A target has up to four real rewards before the guess, so news travels faster.   n_step=1
Double DQN        The network picks the best next action, and the target network values it.        double=False
Scaled rewards    Rewards are divided by a fixed number, so one learning rate suits any game.      scale_rewards=False
Adam              Each weight gets a size of nudge of its own. The lesson's probes use plain SGD.  optimizer="sgd"
Weight decay      Each nudge shrinks the weights a little, so flukes are forgotten.                weight_decay=0
Smaller nudges    The learning rate falls as training goes on, so that the values settle.          slow_down=False
A soft target     The target network moves a little of the way each time, and never jumps.         target_rate=1

networks.py adds three more, and table.py is a network for numbered states. sparse.py changes only the speed.
"""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from retro_gamer.environments.vector import VectorEnv
from retro_gamer.learners.replay import Batch, ReplayBuffer
from retro_gamer.learners.settings import Settings

Explore = Callable[[np.ndarray, int, np.random.Generator], np.ndarray]  # (q_values, steps, rng) -> actions
FULL_RATE_STEPS = 10_000  # after this many, the learning rate falls
TARGET_EVERY = 4  # nudges between moves of the target network


def one_step_targets(batch: Batch, best_next: Tensor) -> Tensor:
    return batch.rewards + batch.gamma * best_next * ~batch.terminated


def n_step_targets(batch: Batch, carries_on: Tensor, best_next: Tensor, best_actions: Tensor, n_step: int) -> Tensor:
    """Where the next row is what happened next, its target can take the place of the guess `best_next`.

    A Q-value is what an action earns if the best play follows it. So the next row is used only if its action is the
    one that the agent would choose now: a later mistake is not this action's fault.
    """
    next_actions = batch.actions.roll(-1)  # roll(-1) moves each row up by one
    played_on_well = carries_on & (next_actions == best_actions)
    targets = one_step_targets(batch, best_next)
    for _ in range(n_step - 1):  # each time round, a target takes in one more real reward
        targets = torch.where(played_on_well, batch.rewards + batch.gamma * targets.roll(-1), targets)
    return targets


@dataclass(eq=False, repr=False)
class DQN:
    """Call start once, and then step again and again."""

    envs: VectorEnv  # the games
    network: nn.Module
    buffer: ReplayBuffer
    settings: Settings
    reward_scale: float  # rewards are divided by this, and so the network's values are too
    explore: Explore | None = None  # yours, in place of epsilon_greedy
    steps: int = 0
    nudges: int = 0

    def __post_init__(self) -> None:
        self.target_network = copy.deepcopy(self.network)
        self.target_network.requires_grad_(False)  # it is never nudged,
        self.target_network.eval()  # and only asked
        kind = torch.optim.AdamW if self.settings.optimizer == "adam" else torch.optim.SGD
        # nudge() sets the learning rate. `fused` does the same sums more quickly.
        self.optimizer = kind(self.network.parameters(), weight_decay=self.settings.weight_decay, fused=True)

    def start(self) -> None:
        """Begin new games, with an empty buffer."""
        self.rng = np.random.default_rng([self.settings.seed, self.steps])  # every random choice comes from this
        games_seed = int(self.rng.integers(2**62))
        self.states = self.envs.reset(self.settings.games, games_seed, self.settings.max_steps)
        self.buffer.start(self.states)
        self.holds = np.geomspace(1, self.settings.longest_hold, self.settings.games).round()  # one for each game
        self.explores = np.zeros(self.settings.games, bool)
        self.random_actions = np.zeros(self.settings.games, int)

    def step(self) -> None:
        # Act, once in every game.
        choose_actions = self.explore or self.epsilon_greedy
        actions = choose_actions(self.q_values(self.states), self.steps, self.rng)
        result = self.envs.step(actions)
        self.states = result.observations
        self.steps += self.settings.games

        # Remember.
        self.buffer.push(actions, result.rewards / self.reward_scale, result)

        # Sample, and nudge.
        if self.buffer.pushed >= self.settings.learning_starts:
            batch, carries_on = self.buffer.sample(self.settings.batch_size, self.rng)
            self.nudge(self.loss(batch, carries_on))

    def q_values(self, states: np.ndarray) -> np.ndarray:
        """A row for each game and a column for each action, in the game's own reward."""
        inputs = torch.tensor(states, dtype=torch.float32, device=self.buffer.device)
        with torch.no_grad():
            scaled_values = self.network(inputs).cpu().numpy()  # .cpu() fetches them from a GPU
        return scaled_values * self.reward_scale

    @property
    def epsilon(self) -> float:
        return max(self.settings.min_epsilon, 1 - self.steps / self.settings.exploration_steps)

    def epsilon_greedy(self, q_values: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
        """In each game: with chance epsilon, any action, and otherwise the best. It draws again when its hold is up."""
        games, action_count = q_values.shape
        draws = (steps // games) % self.holds == 0
        self.explores[draws] = rng.random(draws.sum()) < self.epsilon
        self.random_actions[draws] = rng.integers(action_count, size=draws.sum())
        return np.where(self.explores, self.random_actions, q_values.argmax(axis=1))

    def loss(self, batch: Batch, carries_on: Tensor) -> Tensor:
        """The mean squared error between the network's predictions and their targets."""
        rows = torch.arange(len(batch.actions), device=batch.actions.device)
        predictions = self.network(batch.states)[rows, batch.actions]
        with torch.no_grad():
            next_q_values = self.target_network(batch.next_states)
            # The highest of many guesses tends to be a lucky one. It is less so if another network picks it.
            picked_from = self.network(batch.next_states) if self.settings.double else next_q_values
            best_actions = picked_from.argmax(dim=1)
            best_next = next_q_values[rows, best_actions]
            targets = n_step_targets(batch, carries_on, best_next, best_actions, self.settings.n_step)
        return nn.functional.mse_loss(predictions, targets)

    def nudge(self, loss: Tensor) -> None:
        """Move every weight a little, in the direction that makes the loss smaller."""
        self.optimizer.param_groups[0]["lr"] = self.learning_rate  # that is where torch keeps it
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.nudges += 1
        if self.nudges % TARGET_EVERY == 0:
            self.move_target_network()

    @property
    def learning_rate(self) -> float:
        if self.settings.slow_down and self.steps > FULL_RATE_STEPS:
            return self.settings.learning_rate * math.sqrt(FULL_RATE_STEPS / self.steps)
        return self.settings.learning_rate

    def move_target_network(self) -> None:
        """It closes `target_rate` of the gap to the network for each nudge."""
        gap_left = (1 - self.settings.target_rate) ** TARGET_EVERY
        with torch.no_grad():
            for target, weights in zip(self.target_network.parameters(), self.network.parameters(), strict=True):
                target.lerp_(weights, 1 - gap_left)  # that share of the way from target to weights
            for target_numbers, numbers in zip(self.target_network.buffers(), self.network.buffers(), strict=True):
                target_numbers.copy_(numbers)  # torch's "buffers" are a network's numbers that are not weights
