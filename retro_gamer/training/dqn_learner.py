"""The DQN as the trainer sees it: watched for divergence, and turned into a checkpoint's arrays and back."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from retro_gamer.environments.rollout import Episode
from retro_gamer.learners.dqn import DQN
from retro_gamer.learners.networks import QNetwork
from retro_gamer.learners.replay import Batch
from retro_gamer.learners.table import TableNetwork
from retro_gamer.training.own_parts import Loss, as_in_lesson_5
from retro_gamer.training.progress import Point
from retro_gamer.training.run_folder import Diverged

DIVERGED = 1e6  # times the square of the largest reward: no sound loss comes near it


class DQNLearner(DQN):
    """Has the methods of trainer.Learner. `own_loss` is a student's, in place of the library's."""

    def __init__(self, *arguments: Any, own_loss: Loss | None = None, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.own_loss = own_loss
        self.losses: list[Tensor] = []  # since the last point. They stay on the device, so that nothing waits for it.

    def q_values(self, states: np.ndarray) -> np.ndarray:
        """A student's network may have layers, such as dropout, that behave otherwise while it is learning."""
        if isinstance(self.network, QNetwork | TableNetwork):
            return super().q_values(states)
        self.network.eval()
        q_values = super().q_values(states)
        self.network.train()
        return q_values

    def loss(self, batch: Batch, carries_on: Tensor) -> Tensor:
        if self.own_loss is None:
            return super().loss(batch, carries_on)
        batch = as_in_lesson_5(batch, carries_on, self.target_network, self.settings.n_step)
        return self.own_loss(batch, self.network, self.target_network)

    def nudge(self, loss: Tensor) -> None:
        super().nudge(loss)
        self.losses.append(loss.detach().reshape(()))

    def take_episodes(self) -> list[Episode]:
        episodes = self.envs.finished
        self.envs.finished = []
        return episodes

    def measure(self) -> Point:
        loss = self._mean_loss()
        self.losses = []
        return {"loss": loss, "epsilon": None if self.explore else round(self.epsilon, 4)}

    def check(self) -> None:
        loss = self._mean_loss()
        if loss is None or loss < DIVERGED:
            return
        largest_reward = float(np.abs(self.buffer.rewards).max())
        if loss < DIVERGED * largest_reward**2:
            return
        raise Diverged(
            "The loss has diverged.",
            f"It reached {loss:.3g} by step {self.steps:,}, so the network's values meant nothing. "
            "The run is back at its last checkpoint.",
            f"Try a learning_rate below {self.settings.learning_rate}, or a lower gamma. If the loss is your own, check it.",
        )

    def _mean_loss(self) -> float | None:
        return torch.stack(self.losses).mean().item() if self.losses else None

    def arrays(self) -> dict[str, np.ndarray]:
        parts = {"network": self.network.state_dict(), "target": self.target_network.state_dict()}
        for number, averages in self.optimizer.state_dict()["state"].items():
            parts[f"adam{number}"] = averages
        arrays = {}
        for part, tensors in parts.items():
            for name, tensor in tensors.items():
                arrays[f"{part}/{name}"] = tensor.cpu().contiguous().numpy()
        return arrays

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.network.load_state_dict(part_of(arrays, "network"))
        self.target_network.load_state_dict(part_of(arrays, "target"))
        self.reward_scale = self.network.get_buffer("reward_scale").item()
        self.losses = []
        saved = self.optimizer.state_dict()
        saved["state"] = {}
        for number, _ in enumerate(self.network.parameters()):
            if averages := part_of(arrays, f"adam{number}"):
                saved["state"][number] = averages
        self.optimizer.load_state_dict(saved)


def part_of(arrays: dict[str, np.ndarray], part: str) -> dict[str, Tensor]:
    prefix = f"{part}/"
    return {name.removeprefix(prefix): torch.tensor(array) for name, array in arrays.items() if name.startswith(prefix)}
