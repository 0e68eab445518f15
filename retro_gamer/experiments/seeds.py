"""Run one trial function on many seeds, in parallel, and keep whatever finishes."""

import math
import random
import statistics
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from retro_gamer._support.errors import RetroGamerError, describe
from retro_gamer._support.guard import silenced
from retro_gamer._support.kernel import kernel_request
from retro_gamer._support.parallel import run_all, workers_that_fit
from retro_gamer._support.torch_seed import torch_seeded
from retro_gamer.environments.engine import OwnRandom
from retro_gamer.experiments.trials import Trial, table_trial
from retro_gamer.pictures import panels, trends
from retro_gamer.pictures.picture import Picture

TrialFunction = Callable[..., Trial | float]
_interrupted_cells: set[str] = set()


@dataclass(repr=False)
class Experiment:
    """`trials` maps each finished seed to its Trial, and `failures` each failed seed to what went wrong."""

    trial: TrialFunction
    seeds: list[int]
    settings: dict[str, Any]
    trials: dict[int, Trial] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    repeated: list[int] = field(default_factory=list)
    interrupted: bool = False
    sweep: "Sweep | None" = field(default=None, compare=False)  # the one that it is part of

    @property
    def scores(self) -> list[float]:
        """Each finished run's mean test return, in the order of the seeds."""
        return [self.trials[seed].score for seed in self.seeds if seed in self.trials]

    @property
    def summary(self) -> dict[str, float | None]:
        """In a sweep, it is refused until every value has finished, so that no winner is picked from half of it."""
        if self.sweep is not None:
            self.sweep.require_finished()
        return self.summary_so_far()

    def summary_so_far(self) -> dict[str, float | None]:
        scores = self.scores
        return {
            "runs": len(scores),
            "mean": statistics.fmean(scores) if scores else None,
            "std": statistics.stdev(scores) if len(scores) > 1 else None,
            "min": min(scores, default=None),
            "max": max(scores, default=None),
        }

    def __repr__(self) -> str:
        summary = self.summary_so_far()
        runs = summary.pop("runs")
        words = f"{runs} runs: " + ", ".join(
            f"{name} {value:.4g}" for name, value in summary.items() if value is not None
        )
        if self.failures:
            words += f" ({len(self.failures)} failed)"
        if self.interrupted:
            words += " (interrupted)"
        return words

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return plot_experiments({repr(self): self})._repr_mimebundle_() | {"text/plain": repr(self)}

    def finish(self, workers: int | None = None, scheduler: str | None = None) -> "Experiment":
        """Run the seeds that have no result yet. An interrupt stops early, and keeps the runs that are done.

        In a notebook it also stops the cell's later experiments, which would otherwise each need one of their own.
        """
        if (cell := kernel_request().get("msg_id")) in _interrupted_cells:
            self.interrupted = True
            return self
        todo = [seed for seed in self.seeds if seed not in self.trials]
        self.failures = {}
        self.interrupted = False
        workers = workers or workers_that_fit(150 if self.trial is table_trial else 700)
        results = run_all(partial(_run_one, self.trial, self.settings), todo, workers, scheduler)
        try:
            for seed, result in tqdm(
                results, total=len(todo), unit=" runs", leave=False, file=sys.stdout, disable=_quiet()
            ):
                if isinstance(result, Trial):
                    self.trials[seed] = result
                else:
                    self.failures[seed] = result
        except KeyboardInterrupt:
            self.interrupted = True
            if cell:
                _interrupted_cells.add(cell)
            warnings.warn(
                f"Interrupted after {len(self.trials)} runs. Call .finish() on the result for the rest.", stacklevel=2
            )
        except BrokenExecutor:
            self.failures |= {
                s: "A worker died, perhaps for lack of memory." for s in todo if s not in self.trials | self.failures
            }
        if self.failures and not self.trials and not self.interrupted:
            raise RetroGamerError(
                "Every run failed.", next(iter(self.failures.values())), "Fix that, and run it again."
            )
        for seed, reason in self.failures.items():
            warnings.warn(f"Seed {seed} failed, and is left out: {reason}", stacklevel=2)
        return self


class Sweep(dict[Any, Experiment]):
    """An Experiment for each value of one setting."""

    @property
    def interrupted(self) -> bool:
        return any(experiment.interrupted for experiment in self.values())

    def finish(self, workers: int | None = None, scheduler: str | None = None) -> "Sweep":
        """Run what an interrupt left undone."""
        for experiment in self.values():
            if experiment.interrupted and experiment.finish(workers, scheduler).interrupted:
                break
        return self

    def require_finished(self) -> None:
        if self.interrupted:
            done = sum(len(experiment.trials) for experiment in self.values())
            planned = sum(len(experiment.seeds) for experiment in self.values())
            raise RetroGamerError(
                "The sweep has not finished, so it has no winner yet.",
                f"It was interrupted after {done} of its {planned} runs.",
                "Run it again. Or, to keep the runs that are done, call .finish() on it in a new cell.",
            )


def _quiet() -> bool:
    return not (sys.stdout.isatty() or kernel_request())


def _run_one(trial: TrialFunction, settings: dict[str, Any], seed: int) -> tuple[int, Trial | str]:
    """The global generators start from the seed alone, so it makes no difference which worker gets it."""
    numpy_state = np.random.get_state()
    try:
        with OwnRandom(), torch_seeded(seed), silenced():
            random.seed(f"agent {seed}")  # not the games' own stream, which starts from the bare seed
            np.random.seed(seed)
            result = trial(seed, **settings)
        result = result if isinstance(result, Trial) else Trial([float(result)])
        return seed, result if math.isfinite(result.score) else f"Its score is {result.score}."
    except Exception as error:
        return seed, str(error) if isinstance(error, RetroGamerError) else describe(error)
    finally:
        np.random.set_state(numpy_state)


def run_seeds(
    trial: TrialFunction,
    seeds: Iterable[int],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Experiment:
    """Call `trial(seed, **settings)` for each seed. It returns a Trial, or just a score."""
    return _plan(trial, seeds, settings).finish(workers, scheduler)


def _plan(trial: TrialFunction, seeds: Iterable[int], settings: dict[str, Any]) -> Experiment:
    given = [int(seed) for seed in seeds] if isinstance(seeds, Iterable) else []
    if not given or not all(0 <= seed < 2**32 for seed in given):
        raise RetroGamerError(
            "An experiment needs a list of seeds.", f"It was given {seeds!r:.60}.", "Pass range(10), say."
        )
    experiment = Experiment(trial, list(dict.fromkeys(given)), settings)
    if len(experiment.seeds) < len(given):
        experiment.repeated = sorted(seed for seed in experiment.seeds if given.count(seed) > 1)
        warnings.warn(
            f"Seeds {experiment.repeated} are repeated. A repeat is the same run, so each counts once.", stacklevel=3
        )
    return experiment


def sweep(
    trial: TrialFunction,
    seeds: Iterable[int],
    name: str,
    values: Iterable[Any],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Sweep:
    """The same seeds at each value of one setting."""
    seeds = list(seeds)
    results = Sweep()
    for value in values:
        experiment = _plan(trial, seeds, settings | {name: value})
        experiment.interrupted = True  # until it has run
        experiment.sweep = results
        results[value] = experiment
    return results.finish(workers, scheduler)


def is_repeatable(trial: TrialFunction, seeds: Iterable[int], **settings: Any) -> bool:
    """Whether the same seeds give the same numbers twice."""
    seeds = list(seeds)
    results = []
    for _ in range(2):
        experiment = run_seeds(trial, seeds, **settings)
        if experiment.interrupted:
            raise KeyboardInterrupt  # half an answer is none
        results.append(experiment.trials)
    return results[0] == results[1]


def plot_experiments(experiments: Mapping[Any, Experiment], paired: bool = False) -> Picture:
    """A dot for each run's test score, beside the learning curves: each run's or, of several experiments, their means."""
    scores = {str(name): experiment.scores for name, experiment in experiments.items()}
    curves = {
        str(name): [trial.curve for trial in experiment.trials.values() if trial.curve]
        for name, experiment in experiments.items()
    }
    dots = panels.strip("Test score of each run", scores, paired)
    if not any(curves.values()):
        return Picture([dots])
    if len(curves) == 1:
        (runs,) = curves.values()
        return Picture([dots, trends.each_run("Training reward of each run", "step", runs)])
    return Picture([dots, trends.mean_runs("Training reward", "step", curves)])
