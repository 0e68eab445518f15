"""For a lesson's optional long cell."""

import os
from collections.abc import Callable

from retro_gamer._support.errors import require_amount
from retro_gamer.training.devices import TRAINING_GIGABYTES, accelerators, how_to_mend, why_unusable
from retro_gamer.training.dqn_trainer import DQNTrainer

TRIAL_SECONDS = 3


def long_run(make_trainer: Callable[[], DQNTrainer], steps: int, even_on_cpu: bool = False) -> None:
    """Train until the run has `steps` in all. On a CPU, first say what that will cost, and stop unless told to go on."""
    require_amount("steps", steps)
    if "NBGRADER_EXECUTION" in os.environ:
        print("Skipped while grading.")
        return
    trainer = make_trainer()
    if trainer.device.type == "cpu" and trainer.steps < steps:
        minutes = _seconds_per_step(trainer) * max(0, steps - trainer.steps) / 60
        print(_why_on_the_cpu())
        print(f"On its CPU, reaching {steps:,} steps will take about {minutes:.0f} minutes.")
        if not even_on_cpu:
            print(
                "To do it anyway, set even_on_cpu=True. You can interrupt at any time, and run the cell again to go on."
            )
            return
    if trainer.steps < steps:
        trainer.train(steps=steps - trainer.steps)
    print(f"The run has {trainer.steps:,} steps.")


def _why_on_the_cpu() -> str:
    found = accelerators()
    if not found:
        return "This kernel has no GPU."
    if problem := why_unusable(found[0], TRAINING_GIGABYTES):
        return f"This kernel has a GPU, but torch cannot use it: {problem}. {how_to_mend(problem)}"
    return "This kernel has a GPU, but this run does not use it."


def _seconds_per_step(trainer: DQNTrainer) -> float:
    trainer.train(steps=1000, seconds=TRIAL_SECONDS, save=False)  # before the nudges begin, it is misleadingly quick
    steps_before = trainer.steps
    seconds_before = trainer.seconds
    trainer.train(seconds=TRIAL_SECONDS)
    return (trainer.seconds - seconds_before) / (trainer.steps - steps_before)
