"""Is a variant better than a baseline? Pair the runs by seed, and put a confidence interval on the difference."""

import inspect
import math
import os
import statistics
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.either_kind import describe_environment
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.loading.functions import name_of
from retro_gamer.experiments.log import append_to_log
from retro_gamer.experiments.seeds import Experiment, plot_experiments

BUDGETS = ("episodes", "steps", "seconds")
BETTER = "the variant is better"
WORSE = "the variant is worse"
UNCLEAR = "cannot tell yet"
UNFINISHED = "none, until both sides have finished"
FEW_SEEDS = 5


@dataclass(repr=False)
class Comparison:
    """`difference` is the mean of variant - baseline, and `low` to `high` its 95% confidence interval."""

    baseline: Experiment
    variant: Experiment
    seeds: list[int]
    changes: dict[str, list[Any]]
    difference: float
    low: float
    high: float
    warnings: list[str]
    interrupted: bool = False

    @property
    def verdict(self) -> str:
        if self.interrupted:
            return UNFINISHED
        if self.low > 0:
            return BETTER
        return WORSE if self.high < 0 else UNCLEAR

    def __repr__(self) -> str:
        changes = (
            ", ".join(f"{name} from {_brief(old)} to {_brief(new)}" for name, (old, new) in self.changes.items())
            or "nothing"
        )
        return "\n".join(
            [
                f"Changed:    {changes}",
                f"Baseline:   {self.baseline}",
                f"Variant:    {self.variant}",
                f"Difference: {self.difference:+.3g} on {len(self.seeds)} paired seeds, 95% interval {self.low:+.3g} to {self.high:+.3g}",
                f"Verdict:    {self.verdict}",
                *(f"Warning:    {warning}" for warning in self.warnings),
            ]
        )

    def _ipython_display_(self) -> None:
        from IPython.display import display

        print(self)
        same_seeds = self.baseline.seeds == self.variant.seeds == self.seeds
        display(plot_experiments({"baseline": self.baseline, "variant": self.variant}, paired=same_seeds))


def _brief(value: Any) -> str:
    return f"a list of {len(value)}" if isinstance(value, list) and len(value) > 4 else str(value)


def t_value(pairs: int) -> float:
    """How many standard errors a 95% confidence interval reaches each way, from Student's t distribution.

    It is scipy.stats.t.ppf(0.975, pairs - 1), worked out here because a browser has no scipy.
    """
    freedom = float(pairs - 1)
    return _t_quantile(freedom) if freedom >= 1 else math.nan


@lru_cache
def _t_quantile(freedom: float) -> float:
    """Write t as sqrt(freedom) * tan(angle). Then the angle's density goes as cos(angle) ** (freedom - 1)."""
    widest = min(math.pi / 2, 12 / math.sqrt(freedom))  # next to none of it lies further out
    angles = np.linspace(0, widest, 20_000)
    density = np.cos(angles) ** (freedom - 1)
    areas = np.cumsum(density[:-1] + density[1:])
    angle = np.interp(0.95 * areas[-1], areas, angles[1:])
    return math.sqrt(freedom) * math.tan(angle)


def compare(
    baseline: Experiment, variant: Experiment, *, hypothesis: str = "", log: str | os.PathLike[str] | None = None
) -> Comparison:
    """With `log`, a record of the experiment is added to that file. One that was interrupted gets no verdict or record."""
    seeds = [seed for seed in baseline.seeds if seed in baseline.trials and seed in variant.trials]
    if len(seeds) < 2 and (baseline.interrupted or variant.interrupted):
        raise RetroGamerError(
            "There is nothing to compare yet.",
            "The experiment was interrupted before two seeds had finished on both sides.",
            "Run it again, or call .finish() on each side to keep the runs that are done.",
        )
    if len(seeds) < 2:
        raise RetroGamerError(
            "There are too few pairs to compare.",
            f"A comparison pairs runs by seed, and the two sides share {len(seeds)} finished.",
            "Run both on the same seeds: five at the very least.",
        )
    differences = [variant.trials[seed].score - baseline.trials[seed].score for seed in seeds]
    mean = statistics.fmean(differences)
    error = statistics.stdev(differences) / len(seeds) ** 0.5
    margin = t_value(len(seeds)) * error
    old = _settings(baseline)
    new = _settings(variant)
    changes = {
        name: [old.get(name), new.get(name)] for name in old | new if _differs(baseline, variant, name, old, new)
    }
    comparison = Comparison(baseline, variant, seeds, changes, mean, mean - margin, mean + margin, [])
    comparison.interrupted = baseline.interrupted or variant.interrupted
    comparison.warnings = _warnings(comparison)
    if log is not None and not comparison.interrupted:
        append_to_log(log, _record(comparison, hypothesis))
    return comparison


def _record(comparison: Comparison, hypothesis: str) -> dict[str, Any]:
    settings = _settings(comparison.baseline)
    return {
        "hypothesis": hypothesis,
        "seeds": comparison.seeds,
        "budget": {name: settings[name] for name in BUDGETS if settings.get(name)},
        "settings": settings,
        "change": comparison.changes,
        "difference": comparison.difference,
        "interval": [comparison.low, comparison.high],
        "verdict": comparison.verdict,
        "warnings": comparison.warnings,
        "baseline": _results(comparison.baseline),
        "variant": _results(comparison.variant),
    }


def _results(experiment: Experiment) -> dict[str, Any]:
    returns = {seed: experiment.trials[seed].returns for seed in experiment.seeds if seed in experiment.trials}
    return {**experiment.summary_so_far(), "returns": returns}


def _settings(experiment: Experiment) -> dict[str, Any]:
    """As plain data, with the trial function's own defaults filled in."""
    parameters = list(inspect.signature(experiment.trial).parameters.values())[1:]
    defaults = {p.name: p.default for p in parameters if p.default not in (p.empty, None)}
    return {
        name: _plain(value) for name, value in ({"trial": experiment.trial} | defaults | experiment.settings).items()
    }


def _differs(baseline: Experiment, variant: Experiment, name: str, old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Two functions can share a name, as lambdas and redefined ones do."""
    a, b = (({"trial": side.trial} | side.settings).get(name) for side in (baseline, variant))
    return old.get(name) != new.get(name) or (
        inspect.isfunction(a) and inspect.isfunction(b) and a.__code__ != b.__code__
    )


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, GameEnvironment) or getattr(value, "spec", None):
        return describe_environment(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if callable(value):
        return name_of(value)
    return value if isinstance(value, int | float | str | None) else str(value)


def _warnings(comparison: Comparison) -> list[str]:
    baseline = comparison.baseline
    variant = comparison.variant
    found = []
    if comparison.interrupted:
        found.append("It was interrupted, so nothing is logged. Call .finish() on each side, and compare them again.")
    if repeated := sorted({*baseline.repeated, *variant.repeated}):
        found.append(f"Seeds {repeated} were repeated. A repeat is the same run again, so each counts once.")
    if comparison.changes.keys() & set(BUDGETS):
        found.append("The budgets are unequal, so one side simply trained for longer.")
    if len(comparison.changes) > 1:
        found.append(
            f"More than one setting changed ({', '.join(comparison.changes)}), so this cannot say which mattered."
        )
    if unpaired := sorted({*baseline.seeds, *variant.seeds} - {*comparison.seeds}):
        found.append(f"Seeds {unpaired} did not finish on both sides, and are left out.")
    if len(comparison.seeds) < FEW_SEEDS:
        found.append(f"{len(comparison.seeds)} seeds are very few.")
    return found
