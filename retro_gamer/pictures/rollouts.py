"""A game in progress, and what its agent thinks of it, as panels."""

from typing import Any

from retro_gamer.environments.drawing import frame
from retro_gamer.environments.rollout import Rollout
from retro_gamer.pictures import panels


def game_panel(rollout: Rollout, title: str) -> panels.Panel:
    if rollout.is_retro:
        return panels.game_board(rollout.env.game, title)
    drawn = frame(rollout.env)
    if isinstance(drawn, str):
        return panels.text_board(title, drawn)
    return panels.image(title, drawn)


def q_value_panels(rollout: Rollout, agent: Any) -> list[panels.Panel]:
    """None for an agent that is only a function."""
    if not hasattr(agent, "q_values"):
        return []
    return [panels.q_bars(agent.q_values(rollout.position))]
