"""Live pictures for notebooks. Put one on the last line of a cell."""

from retro_gamer.pictures.plots import draw_games, draw_table, plot_rewards, plot_runs
from retro_gamer.widgets.curve import Curve
from retro_gamer.widgets.gif import save_gif
from retro_gamer.widgets.interpreter import ActionInterpreter
from retro_gamer.widgets.live_table import LiveTable
from retro_gamer.widgets.live_training import LiveTraining
from retro_gamer.widgets.play import Play
from retro_gamer.widgets.replays import Replays
from retro_gamer.widgets.sweeps import Sweeps
from retro_gamer.widgets.walk import Walk

__all__ = [
    "ActionInterpreter",
    "Curve",
    "LiveTable",
    "LiveTraining",
    "Play",
    "Replays",
    "Sweeps",
    "Walk",
    "draw_games",
    "draw_table",
    "plot_rewards",
    "plot_runs",
    "save_gif",
]
