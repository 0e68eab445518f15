"""The DQN's settings. docs/library.md explains each, and training/defaults.py changes some to suit the task."""

from dataclasses import dataclass


@dataclass
class Settings:
    # The budget for one call of train(): whichever runs out first. With none, 30 seconds.
    seconds: float | None = None
    steps: int | None = None
    episodes: int | None = None

    # What lesson 5's loop has too.
    hidden_sizes: tuple[int, ...] = (128, 64)
    learning_rate: float = 0.002
    gamma: float = 0.975
    batch_size: int = 256
    replay_size: int = 200_000
    max_steps: int = 2_000  # the trainer makes it the environment's own limit, if there is one

    # What dqn.py adds.
    games: int = 32
    exploration_steps: int = 8_000
    min_epsilon: float = 0.002
    longest_hold: int = 1
    learning_starts: int = 500
    n_step: int = 4
    double: bool = True
    scale_rewards: bool = True
    optimizer: str = "adam"
    weight_decay: float = 0.2
    slow_down: bool = True
    target_rate: float = 0.03

    # What networks.py, table.py and sparse.py add.
    scale_inputs: bool = True
    blank_board: bool = True
    waves: bool = False
    table: bool = False
    sparse: bool = True

    seed: int = 0
    threads: int = 1
    device: str = "auto"

    @property
    def least_capacity(self) -> int:
        """Room for each game's last n_step steps, twice over."""
        return 2 * self.games * (self.n_step + 2)

    @property
    def capacity(self) -> int:
        return max(self.replay_size, self.least_capacity)
