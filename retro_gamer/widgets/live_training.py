"""A DQN's learning curve as it trains."""

from typing import TYPE_CHECKING

from retro_gamer._support.errors import require_amount
from retro_gamer.pictures import panels
from retro_gamer.pictures.plots import run_curves
from retro_gamer.widgets.live import Live
from retro_gamer.widgets.unsaved import UNSAVED

if TYPE_CHECKING:
    from retro_gamer.training.dqn_trainer import DQNTrainer

SLICE = 0.25  # seconds of training between frames


class LiveTraining(Live):
    """Run trains for `seconds` more. Pausing saves a checkpoint. So does running any cell, or a restart."""

    seconds_per_tick = 0.0
    time_limit = 20.0

    def __init__(self, trainer: "DQNTrainer", seconds: float = 20) -> None:
        super().__init__()
        require_amount("seconds", seconds)
        self.trainer = trainer
        self.seconds = seconds
        self.until = trainer.seconds + seconds
        self.buttons = {"Run": self.run_or_pause}
        self.rehearsal_ticks = int(seconds / SLICE) + 1
        if not trainer.old_run_is_in_place:
            trainer.save()

    def run_or_pause(self) -> None:
        UNSAVED.take_on(self.trainer)
        super().run_or_pause()
        if self.trainer.seconds >= self.until:
            self.until = self.trainer.seconds + self.seconds
        self.trainer.save()

    def tick(self) -> None:
        UNSAVED.take_on(self.trainer)
        self.trainer.train(seconds=SLICE, save=False)
        if self.trainer.seconds >= self.until:
            self.running = False
            self.trainer.save()

    def draw(self) -> list[panels.Panel]:
        trainer = self.trainer
        if trainer.run and trainer.old_run_is_in_place:
            said = "These are the curves of the old run. Since fresh=True, Run sets it aside, and starts from nothing."
            return [*run_curves({"": trainer.run.metrics()}), panels.note(said)]
        said = f"{trainer.steps:,} steps and {trainer.episodes:,} episodes, in {trainer.seconds:.0f} of {self.until:.0f} seconds."
        if trainer.metrics and trainer.metrics[-1].get("epsilon") is not None:
            said += f" Epsilon is {trainer.metrics[-1]['epsilon']:.3f}."
        if diagnosis := trainer.diagnosis:
            said += f" {diagnosis}"
        return [*run_curves({"": trainer.metrics}), panels.note(said)]
