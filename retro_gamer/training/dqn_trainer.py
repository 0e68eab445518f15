"""A DQN's run: budgets, metrics, checkpoints and resuming. The learning itself is in learner.py."""

import json
import math
import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import append_records, write_atomically
from retro_gamer.environments.engine import Factory, GameCrashed
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.environments.vector import Games, GymnasiumEnvs, Turn, World
from retro_gamer.learners.dqn import Learner, Loss, huber_loss
from retro_gamer.learners.settings import Settings
from retro_gamer.training.devices import choose_device, tuned
from retro_gamer.training.identity import build_network, identify, refuse_changes, take_sample
from retro_gamer.training.recipe import write_recipe
from retro_gamer.training.run_folder import Run

DEFAULT_SECONDS = 30
RECENT_EPISODES = 50
DIVERGED = 1e6  # rewards are scaled to about 1, so a sound loss is nowhere near this
Folder = str | os.PathLike[str]


class DQNTrainer:
    """Trains a network on a retro game, resuming the run in `run_dir` if there is one.

    `loss(batch, network, target_network)` replaces the built-in loss, and `fresh` sets an old run aside.
    The other keywords are the fields of Settings. `metrics` holds the learning curve so far.
    """

    def __init__(
        self, create_game: Factory, metadata: GameMetadata, run_dir: Folder, *, observe_state: Sequence[str] = (), **settings: Any
    ) -> None:  # fmt: skip
        self._open(Games(GameEnvironment(create_game, metadata, observe_state)), run_dir, **settings)

    @classmethod
    def from_gymnasium(cls, make_env: Callable[[], Any], run_dir: Folder, **settings: Any) -> "DQNTrainer":
        """For an environment with discrete actions, and a vector or an image to look at."""
        trainer = cls.__new__(cls)
        trainer._open(GymnasiumEnvs(make_env), run_dir, **settings)
        return trainer

    def _open(
        self, world: World, run_dir: Folder, loss: Loss = huber_loss, fresh: bool = False, quiet: bool = False, **keywords: Any
    ) -> None:  # fmt: skip
        self.run, self.quiet, self._world = Run(run_dir), quiet, world
        self.run.refuse_strangers()
        saved = self.run.load()[1] if self.run.checkpoints() and not fresh else None
        kept = {name: saved["identity"][name] for name in ("hidden_sizes", "gamma")} if saved else {}
        self.settings = settings = Settings.from_keywords(kept | keywords)
        settings.batch_size = settings.batch_size or (64 if world.spatial else 256)
        self.device, why = choose_device(settings.device, world.spatial, settings.batch_size)
        sample = take_sample(world)
        self._sample = sample.observations[:: max(1, len(sample.observations) // 64)].copy()
        self._identity = identify(world, sample, settings.hidden_sizes, settings.gamma)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            network = build_network(self._identity)
            network.prepare(*sample, settings.gamma)
        self._learner = Learner(world, network, loss, settings, self.device)
        self._recipe = write_recipe(world)
        self.episodes, self.seconds, self.metrics = 0, 0.0, list[dict[str, Any]]()
        self._recent: deque[tuple[float, int]] = deque(maxlen=RECENT_EPISODES)
        self._playing, self._saved_step, self._saved_at, self._written = False, -1, 0.0, 0
        if saved:
            refuse_changes(saved["identity"], self._identity, world.observer, self.run.folder)
        with self.run.locked():
            aside = self.run.set_aside() if fresh else None
            self._catch_up()
            self.run.write_config(self._record())
            planes, height, width = world.board
            parts = f"a {width}×{height} board of {planes} planes, then " * bool(planes)
            parts += f"{(world.length or 0) - planes * height * width} extras"
            self._say(f"[INIT] The old run is now in {aside}" if aside else "")
            self._say(f"[INIT] Observation: {world.length} numbers from {world.observer}: {parts}")
            self._say(f"[INIT] Actions: {', '.join('nothing' if a is None else repr(a) for a in world.actions)}")
            self._say(f"[INIT] {network}, because spatial is {str(world.spatial).lower()}")
            self._say(f"[INIT] Device: {self.device} ({why})")
            self._say(
                ""
                if sample.rewards.any()
                else "[INIT] A short spell of random play earned no reward, so learning may be slow"
            )
            self._say(f"[INIT] Resuming from step {self.steps:,}" if self.steps else "")

    @property
    def steps(self) -> int:
        return self._learner.steps

    def train(
        self, *, seconds: float | None = None, steps: int | None = None, episodes: int | None = None, save: bool = True
    ) -> None:
        """Train for this much more. With no arguments, the budget is the one in the settings.

        An interrupt, or an error in the game, saves first. With `save=False` only the checkpoints that fall due
        are written, which suits calling it in short slices.
        """
        budget = self.settings
        if (seconds, steps, episodes) != (None, None, None):
            budget = replace(budget, seconds=seconds, steps=steps, episodes=episodes)
        limits = [budget.seconds, budget.steps, budget.episodes]
        if not any(limits):
            limits[0] = DEFAULT_SECONDS
        bar_format = "{l_bar}{bar}| {elapsed}<{remaining}"
        hidden = True if self.quiet or not save else None  # None: shown only on a terminal
        with self.run.locked(), tuned(self.settings.threads), tqdm(total=1, bar_format=bar_format, disable=hidden, leave=False) as bar:  # fmt: skip
            self._catch_up()
            start = self._spent()
            self._clock = time.perf_counter()
            try:
                if not self._playing:
                    self._begin()
                while (done := max((a - b) / n for a, b, n in zip(self._spent(), start, limits, strict=True) if n)) < 1:
                    bar.update(done - bar.n)
                    self._count(self._learner.step())
            except BaseException as error:
                self._playing = False  # a step may have been left half done
                if self._is_sound():
                    self._save()
                else:
                    self._saved_step = -1  # so the next call goes back to the last checkpoint
                if isinstance(error, GameCrashed):
                    self._report(error)
                raise
            if save:
                self._save()

    def save(self) -> None:
        """Write a checkpoint now."""
        with self.run.locked():
            self._catch_up()
            self._save()

    def _report(self, crash: GameCrashed) -> None:
        path = self.run.folder / "crash.json"
        write_atomically(path, json.dumps({"error": crash.heading, "seed": crash.seed, "keys": crash.keys}).encode())
        crash.fix += f" The run is kept, at step {self.steps:,}, and the seed and keys are in {path}."
        self.run.log(str(crash))

    def _spent(self) -> tuple[float, int, int]:
        return self.seconds, self.steps, self.episodes

    def _begin(self) -> None:
        self._save()
        self._learner.start(self._sample)
        self._totals, self._lengths = np.zeros(self.settings.games), np.zeros(self.settings.games, int)
        self._playing = True

    def _count(self, turn: Turn) -> None:
        self._totals += turn.rewards
        self._lengths += 1
        for game in np.flatnonzero(turn.terminated | turn.capped):
            self._recent.append((float(self._totals[game]), int(self._lengths[game])))
            self._totals[game] = self._lengths[game] = 0
            self.episodes += 1
        now = time.perf_counter()
        self.seconds, self._clock = self.seconds + now - self._clock, now
        if self.steps >= (self.metrics[-1]["steps"] if self.metrics else 0) + max(500, self.steps // 200):
            self._measure()
        if self.seconds - self._saved_at >= min(10, max(0.4, self.seconds / 4)):
            self._save(measure=False)  # the clock adds no point to the curve, so that a seed repeats it

    def _is_sound(self) -> bool:
        loss = self.metrics[-1]["loss"] if self.metrics else None
        return (loss or 0) < DIVERGED and all(bool(p.isfinite().all()) for p in self._learner.network.parameters())

    def _measure(self) -> None:
        reward, length = np.mean(self._recent, axis=0).tolist() if self._recent else (None, None)
        loss = self._learner.take_mean_loss()
        self.metrics.append({
            "steps": self.steps, "episodes": self.episodes, "seconds": round(self.seconds, 3),
            "reward": reward, "length": length, "loss": loss, "epsilon": round(self._learner.epsilon, 4),
        })  # fmt: skip
        if loss is not None and not loss < DIVERGED:
            self._diverged(loss)

    def _diverged(self, loss: float) -> None:
        raise RetroGamerError(
            "The loss has diverged.",
            f"It reached {loss:.3g} by step {self.steps:,}, so the network's values mean nothing now. "
            "The checkpoints from before that are kept.",
            f"Try a learning_rate below {self.settings.learning_rate}, or a lower gamma. If the loss is your own, check it.",
        )

    def _record(self) -> dict[str, Any]:
        return {"identity": self._identity, "recipe": self._recipe, "settings": asdict(self.settings)}

    def _save(self, measure: bool = True) -> None:
        if measure and self.steps > (self.metrics[-1]["steps"] if self.metrics else 0):
            self._measure()
        if self.steps != self._saved_step:
            self._write_checkpoint()
        append_records(self.run.metrics_path, self.metrics[self._written :])
        self._written = len(self.metrics)

    def _write_checkpoint(self) -> None:
        if not self._is_sound():
            self._diverged(math.nan)
        progress = {
            "steps": self.steps,
            "episodes": self.episodes,
            "seconds": self.seconds,
            "recent": list(self._recent),
        }
        self.run.save(self.steps, self._learner.arrays(), self._record() | {"progress": progress})
        self._saved_step, self._saved_at = self.steps, self.seconds
        line = f"[step {self.steps:>9,}] {self.seconds:6.1f} s  {self.episodes:>6,} episodes"
        if self._recent:
            line += "  average reward {:.1f}  average steps {:.0f}".format(*np.mean(self._recent, axis=0))
        self._say(f"{line}  epsilon {self._learner.epsilon:.3f}")

    def _catch_up(self) -> None:
        """Go on from the folder's last checkpoint, if that is not the one that this trainer wrote."""
        if max(self.run.checkpoints(), default=-1) == self._saved_step:
            return
        arrays, record = self.run.load()
        refuse_changes(record["identity"], self._identity, self._world.observer, self.run.folder)
        self._learner.restore(arrays)
        progress = record["progress"]
        self._learner.steps = self._saved_step = progress["steps"]
        self.episodes, self.seconds, self._saved_at = progress["episodes"], progress["seconds"], progress["seconds"]
        self._recent = deque(map(tuple, progress["recent"]), maxlen=RECENT_EPISODES)
        self.metrics = [row for row in self.run.metrics() if row["steps"] <= self.steps]
        self._written, self._playing = len(self.metrics), False

    def _say(self, line: str) -> None:
        if line:
            self.run.log(line)
            if not self.quiet:
                tqdm.write(line)
