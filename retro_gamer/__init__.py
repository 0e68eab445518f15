"""Turn terminal games made with `retro` into reinforcement-learning environments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from retro_gamer._support import windows  # noqa: F401  (must come before anything that imports retro)
from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.engine import GameCrashed
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.learners.q_learning import GAME_OVER
from retro_gamer.own_games.guesses import propose
from retro_gamer.training.q_trainer import QTrainer

if TYPE_CHECKING:
    from retro_gamer.training.dqn_trainer import DQNTrainer
    from retro_gamer.training.policy import TrainedPolicy

__all__ = [
    "GAME_OVER",
    "DQNTrainer",
    "GameCrashed",
    "GameEnvironment",
    "GameMetadata",
    "QTrainer",
    "RetroGamerError",
    "TrainedPolicy",
    "propose",
]
_NEED_TORCH = {"DQNTrainer": "retro_gamer.training.dqn_trainer", "TrainedPolicy": "retro_gamer.training.policy"}


def __getattr__(name: str) -> Any:
    """torch takes seconds to load, so it waits until something needs it."""
    if name not in _NEED_TORCH:
        raise AttributeError(f"module 'retro_gamer' has no attribute {name!r}")
    return getattr(import_module(_NEED_TORCH[name]), name)
