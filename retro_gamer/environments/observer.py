"""What an agent sees of a game. Training and playing both come here."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from retro.game import Game

from retro_gamer.environments.loading.finding import GameFunction
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.environments.score import state_number
from retro_gamer.observation import encode_board


def observer(metadata: GameMetadata, observe_state: Sequence[str]) -> GameFunction:
    """The game's observation function or, with none, the encoded board and then the `observe_state` keys."""
    function = metadata.observation_function or partial(_encode, metadata.character_set or (), observe_state)
    return GameFunction(function, "observation function", metadata.folder)


def _encode(characters: Sequence[str], observe_state: Sequence[str], game: Game) -> np.ndarray:
    extras = np.array([state_number(game, key) for key in observe_state], dtype=np.float32)
    return np.concatenate([encode_board(game, characters), extras])
