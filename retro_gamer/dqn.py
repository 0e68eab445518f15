"""What lesson 5 imports. The algorithm is in learners/dqn.py."""

from retro_gamer.learners.replay import Batch
from retro_gamer.training.long_run import long_run

__all__ = ["Batch", "long_run"]
