"""Fix a network's scales, once, from a sample of random play."""

import numpy as np

from retro_gamer.training.sample import Sample

LONGEST_HORIZON = 100  # steps
EXTRAS_SPREAD = 3.0  # the few numbers after a board would otherwise be drowned by it
MOST_MAGNIFIED = 4  # random play sees little of a game, so a number that is small there may grow
MOST_SPREADS_FROM_ZERO = 4
SPREADS_IN_A_RANGE = 8
WAVES_SPREAD = 2.0


def reward_scale(sample: Sample, gamma: float) -> float:
    """What to divide rewards by: about the size of a value, since a network learns best when its outputs are near 1.

    A value adds up the rewards that come soon. A sum of n random numbers is about √n times the size of one.
    """
    is_reward = sample.rewards != 0
    if not is_reward.any():
        return 1.0
    typical_reward = np.sqrt(np.mean(sample.rewards[is_reward] ** 2))
    steps_that_count = 1 / max(1 - gamma**2, sample.endings.mean(), 1 / LONGEST_HORIZON)
    rewards_that_count = max(1, is_reward.mean() * steps_that_count)
    return float(typical_reward * np.sqrt(rewards_that_count))


def input_scale(sample: Sample, board_length: int, ranges: np.ndarray | float, waves: bool) -> np.ndarray:
    """What to multiply each input by. A board's numbers then reach 1 at most, and each extra has the same spread.

    `ranges` says how far each extra can vary. One that cannot grow much may be magnified more.
    """
    board = sample.observations[:, :board_length]
    brightest = 255 if board.dtype == np.uint8 else float(np.abs(board).max(initial=1))

    extras = sample.observations[:, board_length:].astype(np.float64)
    spread = np.maximum(extras.std(axis=0), np.abs(extras).max(axis=0) / MOST_SPREADS_FROM_ZERO)
    least_spread = np.minimum(ranges / SPREADS_IN_A_RANGE, 1 / MOST_MAGNIFIED)
    spread = np.maximum(spread, least_spread)
    wanted_spread = WAVES_SPREAD if waves else 1
    if board_length:
        wanted_spread = EXTRAS_SPREAD
    return np.concatenate([np.full(board_length, 1 / brightest), wanted_spread / spread])
