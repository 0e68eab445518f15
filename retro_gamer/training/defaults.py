"""The defaults that depend on what the trainer measures about a task. docs/library.md gives the reasons."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from retro_gamer.environments.observation_checks import NO_BOARD
from retro_gamer.environments.vector import VectorEnv
from retro_gamer.training.sample import Sample

FOR_A_CNN = {"batch_size": 64}
FOR_A_BOARD_ALONE = {"blank_board": False}
FOR_DODGING = {"gamma": 0.95}
FOR_MEASUREMENTS = {
    "waves": True,
    "gamma": 0.99,
    "target_rate": 0.1,
    "weight_decay": 0.03,
    "longest_hold": 32,
    "min_epsilon": 0.05,
}
FOR_A_TABLE = {
    "table": True,
    "gamma": 0.99,
    "optimizer": "sgd",
    "learning_rate": 0.5,
    "weight_decay": 0.0,
    "scale_rewards": False,
    "target_rate": 0.3,
    "n_step": 1,
    "batch_size": 512,
    "min_epsilon": 0.2,
}
MEANT_FOR_A_NETWORK = {"network", "loss", "hidden_sizes", "learning_rate", "optimizer", "weight_decay", "waves"}
FEWEST_STATES = 16  # with fewer, a network does as well, and averages out luck better
MOST_MEASUREMENTS = 32
NEARLY_ALL = 0.9
FEWEST_LEVELS = 100  # different values of one number, in the sample


def suited_to(envs: VectorEnv, sample: Sample, given: Collection[str], table: bool | None) -> dict[str, Any]:
    """`given` names the keywords that were passed. `table` is that setting, if it was one of them."""
    if table is None:
        table = envs.has_numbered_states and envs.length >= FEWEST_STATES and MEANT_FOR_A_NETWORK.isdisjoint(given)
    if table:
        return dict(FOR_A_TABLE)
    values: dict[str, Any] = {}
    if envs.spatial:
        values |= FOR_A_CNN
    elif envs.length == math.prod(envs.board):
        values |= FOR_A_BOARD_ALONE
    if envs.board == NO_BOARD and are_measurements(sample.observations):
        values |= FOR_MEASUREMENTS
    if envs.board != NO_BOARD and pays_for_staying_alive(sample):
        values |= FOR_DODGING
    return values


def pays_for_staying_alive(sample: Sample) -> bool:
    """Whether nearly every step brings the same reward, which is above 0."""
    usual_reward = np.median(sample.rewards)
    return bool(usual_reward > 0 and np.mean(sample.rewards == usual_reward) > NEARLY_ALL)


def are_measurements(observations: np.ndarray) -> bool:
    """Whether an observation is a few numbers, most of which vary smoothly, as positions and speeds do."""
    if observations.shape[1] > MOST_MEASUREMENTS:
        return False
    levels = [len(np.unique(column)) for column in observations.T]
    return bool(np.median(levels) >= FEWEST_LEVELS)
