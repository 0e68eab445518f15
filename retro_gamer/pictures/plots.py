"""Static pictures of what was learned."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from retro.game import Game

from retro_gamer.pictures import panels
from retro_gamer.pictures.boards import layout_of, value_board
from retro_gamer.pictures.picture import Picture
from retro_gamer.training.q_trainer import QTrainer
from retro_gamer.training.run_folder import Run


def draw_table(env: Any, q_table: Mapping[Any, float], title: str = "Values and best actions") -> Picture:
    """A Q-table on its board."""
    return Picture([value_board(title, layout_of(env), q_table)])


def draw_games(games: Mapping[str, Game]) -> Picture:
    """Boards side by side, by title."""
    return Picture([panels.game_board(game, title) for title, game in games.items()])


def plot_rewards(trainers: Mapping[str, QTrainer], window: int = 50) -> Picture:
    """Learning curves, by name."""
    lines = {name: panels.smoothed([e.reward for e in trainer.episodes], window) for name, trainer in trainers.items()}
    return Picture([panels.curve(f"Reward per episode (average of {window})", "episode", lines)])


def plot_dots(groups: Mapping[str, Sequence[float]], title: str) -> Picture:
    """A dot for each number, and a bar at each group's mean."""
    return Picture([panels.strip(title, groups)])


def run_curves(metrics: Mapping[str, Sequence[Mapping[str, Any]]]) -> list[panels.Panel]:
    """Reward beside episode length, for DQN runs by name."""
    return [
        panels.curve(
            title,
            "step",
            {name: ([r["steps"] for r in rows], [r[key] for r in rows]) for name, rows in metrics.items()},
        )
        for key, title in [("reward", "Reward (last 50 episodes)"), ("length", "Episode length (last 50 episodes)")]
    ]


def plot_runs(*run_dirs: str | os.PathLike[str]) -> Picture:
    """The learning curves of DQN runs."""
    for folder in run_dirs:
        Run(folder).find()
    return Picture(run_curves({os.fspath(folder): Run(folder).metrics() for folder in run_dirs}))
