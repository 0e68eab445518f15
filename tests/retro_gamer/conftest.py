"""For the library's tests."""

import math

import pytest

from retro_gamer.training import trainer


@pytest.fixture(autouse=True)
def no_checkpoints_by_the_clock(monkeypatch):
    """So that a slow machine writes the same checkpoints as a quick one."""
    monkeypatch.setattr(trainer, "MOST_SECONDS_BETWEEN_CHECKPOINTS", math.inf)
