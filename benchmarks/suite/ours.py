"""Our DQN, as the suite runs it."""

import tempfile
from typing import Any

import numpy as np
import torch
from tasks import Task

from retro_gamer import DQNTrainer

BURST = 256  # steps


class Ours:
    def __init__(self, task: Task, seed: int, device: str, **settings: Any) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.trainer: Any = DQNTrainer(task.make, self.folder.name, seed=seed, device=device, quiet=True, **settings)

    @property
    def steps(self) -> int:
        return self.trainer.steps

    def train_a_little(self) -> None:
        self.trainer.train(steps=BURST, save=False)

    def policy(self, observations: np.ndarray) -> np.ndarray:
        """As TrainedPolicy would play."""
        states = torch.tensor(observations, dtype=torch.float32, device=self.trainer.device)
        return self.trainer.learner.target_network(states).argmax(dim=1).cpu().numpy()
