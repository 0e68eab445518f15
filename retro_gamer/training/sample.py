"""A sample of random play, the same every time. It sets a network's scales, and tells whether a game has changed."""

from typing import NamedTuple

import numpy as np

from retro_gamer.environments.vector import VectorEnv
from retro_gamer.training.identity import fingerprint

# Stored runs hold fingerprints of this very sample, so none of these can change.
GAMES = 4
MOST_STEPS = 250
MOST_NUMBERS = 4_000_000


class Sample(NamedTuple):
    observations: np.ndarray
    rewards: np.ndarray
    endings: np.ndarray


def take_sample(envs: VectorEnv) -> Sample:
    rng = np.random.RandomState(0)  # unlike a Generator's, its numbers are the same in every release of numpy
    first_observations = envs.reset(GAMES, 0, MOST_STEPS)
    steps_that_fit = MOST_NUMBERS // first_observations.size
    step_count = max(2, min(MOST_STEPS, steps_that_fit))
    steps = [envs.step(rng.randint(len(envs.actions), size=GAMES)) for _ in range(step_count)]
    envs.finished.clear()  # these episodes are no part of the training
    return Sample(
        observations=np.concatenate([first_observations, *(step.observations for step in steps)]),
        rewards=np.concatenate([step.rewards for step in steps]),
        endings=np.concatenate([step.terminated for step in steps]),
    )


def fingerprints(sample: Sample) -> dict[str, list[float]]:
    return {"observation": fingerprint(sample.observations), "rewards": fingerprint(sample.rewards[:, None])}
