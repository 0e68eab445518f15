"""How far a run has got, and how much further one call may take it."""

import math
import statistics
from collections import deque
from collections.abc import Sequence
from typing import Any

from retro_gamer._support.errors import require_amount
from retro_gamer.environments.rollout import Episode

RECENT_EPISODES = 50
Point = dict[str, Any]


class Progress:
    """`points` is the learning curve. `recent` has the reward and the length of each of the last episodes."""

    def __init__(
        self, steps: int = 0, episodes: int = 0, seconds: float = 0.0, recent: Sequence[Sequence[float]] = ()
    ) -> None:
        self.steps = steps
        self.episodes = episodes
        self.seconds = seconds
        self.recent = deque(recent, maxlen=RECENT_EPISODES)
        self.points: list[Point] = []

    def count(self, episodes: Sequence[Episode]) -> None:
        for episode in episodes:
            self.episodes += 1
            self.recent.append((episode.reward, episode.steps))

    @property
    def steps_since_point(self) -> int:
        return self.steps - (self.points[-1]["steps"] if self.points else 0)

    def point(self) -> Point:
        """Until an episode has finished, the reward and the length are None."""
        rewards = [reward for reward, _ in self.recent]
        lengths = [length for _, length in self.recent]
        return {
            "steps": self.steps,
            "episodes": self.episodes,
            "seconds": round(self.seconds, 3),
            "reward": statistics.fmean(rewards) if rewards else None,
            "length": statistics.fmean(lengths) if lengths else None,
        }

    def as_record(self) -> dict[str, Any]:
        """The arguments that make it again."""
        return {"steps": self.steps, "episodes": self.episodes, "seconds": self.seconds, "recent": list(self.recent)}


class Budget:
    """So many more seconds, steps or episodes: whichever runs out first. None is no limit."""

    def __init__(self, seconds: float | None = None, steps: float | None = None, episodes: float | None = None) -> None:
        amounts = {"seconds": seconds, "steps": steps, "episodes": episodes}
        self.limits = {name: amount for name, amount in amounts.items() if amount is not None}
        for name, limit in self.limits.items():
            require_amount(name, limit)

    def start(self, progress: Progress) -> None:
        self.progress = progress
        self.ends = {name: getattr(progress, name) + limit for name, limit in self.limits.items()}

    def is_spent(self) -> bool:
        return (
            self.progress.steps >= self.ends.get("steps", math.inf)
            or self.progress.episodes >= self.ends.get("episodes", math.inf)
            or self.progress.seconds >= self.ends.get("seconds", math.inf)
        )

    def share_left(self) -> float:
        """From 1 down to 0."""
        shares = [1.0]
        for name, limit in self.limits.items():
            left = self.ends[name] - getattr(self.progress, name)
            shares.append(1.0 if limit == math.inf else left / limit)
        return max(0.0, min(shares))
