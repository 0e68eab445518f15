"""A DQN's learning curve as it trains, and its checkpoints side by side."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import retro_gamer
from retro_gamer.pictures import panels
from retro_gamer.pictures.plots import run_curves
from retro_gamer.training.run_folder import Run
from retro_gamer.widgets.live import Live

if TYPE_CHECKING:
    from retro_gamer import DQNTrainer

SLICE = 0.25  # seconds of training between frames


class LiveTraining(Live):
    """Run trains for `seconds` more. Pausing saves a checkpoint."""

    seconds_per_tick = 0.0
    time_limit = 20.0

    def __init__(self, trainer: "DQNTrainer", seconds: float = 20) -> None:
        super().__init__()
        self.trainer, self.seconds, self.until = trainer, seconds, trainer.seconds + seconds
        self.buttons = {"Run": self.run_or_pause}
        self.rehearsal_ticks = int(seconds / SLICE) + 1
        trainer.save()

    def run_or_pause(self) -> None:
        super().run_or_pause()
        if self.trainer.seconds >= self.until:
            self.until = self.trainer.seconds + self.seconds
        self.trainer.save()

    def tick(self) -> None:
        self.trainer.train(seconds=SLICE, save=False)
        if self.trainer.seconds >= self.until:
            self.running = False
            self.trainer.save()

    def draw(self) -> list[panels.Panel]:
        trainer = self.trainer
        said = f"{trainer.steps:,} steps and {trainer.episodes:,} episodes, in {trainer.seconds:.0f} of {self.until:.0f} seconds."
        if trainer.metrics:
            said += f" Epsilon is {trainer.metrics[-1]['epsilon']:.3f}."
        return [*run_curves({"": trainer.metrics}), panels.note(said)]


class Replays(Live):
    """Checkpoints of one run, playing the same game. By default: the first, an early one and the last."""

    seconds_per_tick = 1 / 12
    rehearsal_ticks = 150
    time_limit = 20.0

    def __init__(self, run_dir: str | os.PathLike[str], checkpoints: Sequence[int] = (), *, env: Any = None) -> None:
        super().__init__()
        self.run, self.chosen, self.env, self.seed = Run(run_dir), checkpoints, env, 0
        self.buttons = {"Run": self.run_or_pause, "Step": self.step, "New game": self.new_game}
        self.new_game()

    def steps_to_show(self) -> list[int]:
        self.run.find()
        steps = list(self.run.checkpoints())
        early = min(steps[1:] or steps, key=lambda step: abs(step - steps[-1] / 10))
        return list(self.chosen) or sorted({steps[0], early, steps[-1]})

    def new_game(self) -> None:
        self.running, self.seed = False, self.seed + 1
        self.policies = [
            retro_gamer.TrainedPolicy(self.run.folder, step, env=self.env) for step in self.steps_to_show()
        ]
        self.envs, self.totals = [policy.env.copy() for policy in self.policies], [0.0] * len(self.policies)
        for env in self.envs:
            env.reset(self.seed)

    def run_or_pause(self) -> None:
        trained_since = self.steps_to_show() != [policy.steps for policy in self.policies]
        if not self.running and (trained_since or not any(env.game.playing for env in self.envs)):
            self.new_game()
        super().run_or_pause()

    def step(self) -> None:
        self.running = False
        self.tick()

    def tick(self) -> None:
        for i, (policy, env) in enumerate(zip(self.policies, self.envs, strict=True)):
            if env.game.playing:
                self.totals[i] += env.step(policy.get_action(env.game))[1]
        self.running &= any(env.game.playing for env in self.envs)

    def draw(self) -> list[panels.Panel]:
        boards, bars = [], []
        for policy, env, total in zip(self.policies, self.envs, self.totals, strict=True):
            title = f"Step {policy.steps:,}: reward {total:g}" + ("" if env.game.playing else ", over")
            boards.append(panels.game_board(env.game, title) | {"per_row": len(self.policies)})
            bars.append(panels.q_bars(policy.q_values(env.game)) | {"per_row": len(self.policies)})
        return [*boards, *bars]
