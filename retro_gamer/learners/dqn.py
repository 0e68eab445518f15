"""Deep Q-learning itself: act, remember, sample, and step towards the targets."""

import copy
import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from retro_gamer.environments.vector import Turn, World
from retro_gamer.learners.networks import QNetwork
from retro_gamer.learners.replay import Batch, Replay
from retro_gamer.learners.settings import Settings

Loss = Callable[[Batch, QNetwork, QNetwork], Tensor]
WARM_UP = 500  # transitions in the replay buffer before the first update
TARGET_EVERY = 4  # updates between moves of the target network
FULL_RATE_STEPS = 10_000  # after this the learning rate falls as 1 / sqrt(steps)


def huber_loss(batch: Batch, network: QNetwork, target_network: QNetwork) -> Tensor:
    """The default loss. It is the squared error for small errors, and grows only steadily for large ones."""
    future = target_network(batch.next_states).amax(dim=1).masked_fill(batch.terminated, 0)
    predictions = network(batch.states).gather(1, batch.actions[:, None])[:, 0]
    return torch.nn.functional.smooth_l1_loss(predictions, batch.rewards.add(future, alpha=batch.gamma))


class Learner:
    def __init__(self, world: World, network: QNetwork, loss: Loss, settings: Settings, device: torch.device) -> None:
        self.world, self.loss, self.settings, self.device = world, loss, settings, device
        self.network = network.to(device)
        self.target_network = copy.deepcopy(self.network).requires_grad_(False)
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(), settings.learning_rate, weight_decay=0.2, fused=device.type != "mps"
        )
        self.steps = 0
        self.total_loss, self.updates = torch.zeros((), device=device), 0  # summed on the device, to avoid waiting

    def start(self, sample: np.ndarray) -> None:
        """Begin new games, with an empty replay buffer."""
        s = self.settings
        self.random = np.random.default_rng([s.seed, self.steps])
        self.replay = Replay(sample, s.replay_size, s.games, s.n_step, s.gamma, self.world.spatial, self.device)
        self.states = self.replay.store.add(self.world.start(s.games, int(self.random.integers(2**62)), s.max_steps))
        self.reward_scale = float(self.network.reward_scale)

    @property
    def epsilon(self) -> float:
        return max(self.settings.min_epsilon, 1 - self.steps / self.settings.exploration_steps)

    def step(self) -> Turn:
        """One step in every game, then one update."""
        actions = self.choose_actions()
        turn = self.world.step(actions)
        self.remember(actions, turn)
        self.steps += len(actions)
        if self.replay.now * len(actions) >= WARM_UP and len(self.replay):
            self.update()
        return turn

    def choose_actions(self) -> np.ndarray:
        with torch.no_grad():
            best = self.network(self.replay.store.get(self.states)).argmax(dim=1).cpu().numpy()
        explore = self.random.random(len(best)) < self.epsilon
        return np.where(explore, self.random.integers(len(self.world.actions), size=len(best)), best)

    def remember(self, actions: np.ndarray, turn: Turn) -> None:
        now = self.replay.store.add(turn.observations)
        next_states = now.copy()
        if turn.capped.any():  # a cap is not an ending: keep where the step really led
            next_states[turn.capped] = self.replay.store.add(turn.last_observations)
        rewards = turn.rewards / self.reward_scale
        self.replay.add(self.states, actions, rewards, next_states, turn.terminated, turn.terminated | turn.capped)
        self.states = now

    def update(self) -> None:
        settings = self.settings
        batch = self.replay.sample(settings.batch_size or 1, self.random, self.target_network)
        loss = self.loss(batch, self.network, self.target_network)
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate / math.sqrt(max(1, self.steps / FULL_RATE_STEPS))
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.total_loss += loss.detach().sum()
        self.updates += 1
        if self.steps // settings.games % TARGET_EVERY == 0:
            self.move_target_network()

    @torch.no_grad()
    def move_target_network(self) -> None:
        """The target network trails the network as a running average. That also makes it the steadier player."""
        for target, weights in zip(self.target_network.parameters(), self.network.parameters(), strict=True):
            target.lerp_(weights, 1 - (1 - self.settings.target_rate) ** TARGET_EVERY)

    def take_mean_loss(self) -> float | None:
        """The mean since this was last called."""
        mean = float(self.total_loss) / self.updates if self.updates else None
        self.total_loss, self.updates = torch.zeros_like(self.total_loss), 0
        return mean

    def arrays(self) -> dict[str, np.ndarray]:
        """Everything that a checkpoint needs, off the device."""
        parts = {"network": self.network.state_dict(), "target": self.target_network.state_dict()}
        parts |= {f"adam{i}": state for i, state in self.optimizer.state_dict()["state"].items()}
        return {
            f"{part}/{name}": t.cpu().contiguous().numpy() for part, state in parts.items() for name, t in state.items()
        }

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.network.load_state_dict(part_of(arrays, "network"))
        self.target_network.load_state_dict(part_of(arrays, "target"))
        groups = self.optimizer.state_dict()["param_groups"]
        state = {i: part for i in groups[0]["params"] if (part := part_of(arrays, f"adam{i}"))}
        self.optimizer.load_state_dict({"state": state, "param_groups": groups})


def part_of(arrays: dict[str, np.ndarray], part: str) -> dict[str, Tensor]:
    return {
        name.partition("/")[2]: torch.tensor(array) for name, array in arrays.items() if name.startswith(f"{part}/")
    }
