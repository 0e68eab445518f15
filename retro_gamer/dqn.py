"""Deep Q-learning. The algorithm is in learner.py; the speed tricks are in sparse.py and replay.py."""

from retro_gamer.learners.replay import Batch
from retro_gamer.training.long_run import long_run

__all__ = ["Batch", "long_run"]
