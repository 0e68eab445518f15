"""Many games at once."""

import itertools

import numpy as np
import pytest
from support.training import trainer_for

from retro_gamer import RetroGamerError


def after(calls, value):
    count = itertools.count()
    return lambda game: value if next(count) > calls else np.ones(3)


@pytest.mark.parametrize(("changes", "says"), [
    ({"observation_function": lambda game: ("left", 3)}, "not an array"),
    ({"observation_function": lambda game: np.ones((2, 2))}, "not 1-D"),
    ({"observation_function": lambda game: np.ones(3), "character_set": "ab", "board_size": (2, 2)}, "shorter than its board"),
    ({"observation_function": lambda game: np.ones(3), "spatial": True}, "where the board is"),
    ({"observation_function": after(2500, np.array([1, np.inf, 1]))}, "(?s)not finite.*Number 1"),
    ({"observation_function": after(2500, np.ones(4))}, "(?s)changed length.*3 numbers at the start and 4 on step"),
])  # fmt: skip
def test_a_bad_observation_is_explained(tmp_path, changes, says):
    with pytest.raises(RetroGamerError, match=says):
        trainer_for(tmp_path, "babysnake", changes).train(steps=2000)
