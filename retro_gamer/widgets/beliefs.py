"""Watch an agent pull a bandit's arms, and its beliefs about them narrow."""

import math
import random
from collections.abc import Callable, Sequence

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.pictures import panels
from retro_gamer.widgets.live import Live

MOST_PULLS = 1000
SPEED_UP = 40  # a tick makes one more pull for each of this many so far
POSSIBLE_CHANCES = np.linspace(0, 1, panels.CURVE_POINTS)


class Beliefs(Live):
    """`choose(wins, counts)` returns the arm to pull. Each arm pays 1 with its chance, and otherwise 0."""

    rehearsal_ticks = 100

    def __init__(
        self, chances: Sequence[float], choose: Callable[[list[int], list[int]], int], seed: int | None = None
    ) -> None:
        if len(chances) == 0 or not all(0 <= chance <= 1 for chance in chances):
            raise RetroGamerError(
                "Those are not the chances of a bandit.",
                f"Each arm needs a chance from 0 to 1, and it was given {chances!r:.60}.",
                "Write Beliefs([0.2, 0.7], thompson_action), say.",
            )
        super().__init__()
        self.chances = chances
        self.choose = choose
        self.rng = random.Random(seed)
        self.buttons = {"Run": self.run_or_pause, "One pull": self.pull, "Reset": self.reset}
        self.reset()

    def reset(self) -> None:
        self.running = False
        self.wins = [0] * len(self.chances)
        self.counts = [0] * len(self.chances)
        self.last_pull = "Nothing has been pulled yet."

    def pull(self) -> None:
        if sum(self.counts) == MOST_PULLS:
            self.running = False
            self.last_pull = "That was the last pull. Reset starts again."
            return
        arm = self.choose(self.wins.copy(), self.counts.copy())
        if not isinstance(arm, int | np.integer) or arm not in range(len(self.chances)):
            raise RetroGamerError(
                "Your function did not choose an arm.",
                f"It returned {arm!r:.60}, and the arms are numbered from 0 to {len(self.chances) - 1}.",
                "Fix it, run its cell, then run this one again.",
            )
        won = self.rng.random() < self.chances[arm]
        if won:
            self.wins[arm] += 1
        self.counts[arm] += 1
        self.last_pull = f"It pulled arm {arm}, and {'won' if won else 'lost'}."

    def tick(self) -> None:
        for _ in range(1 + sum(self.counts) // SPEED_UP):
            self.pull()

    def draw(self) -> list[panels.Panel]:
        lines = {}
        rows = []
        for arm, (wins, count, chance) in enumerate(zip(self.wins, self.counts, self.chances, strict=True)):
            lines[f"arm {arm}"] = (POSSIBLE_CHANCES, _belief(wins, count))
            rows.append([str(arm), str(count), str(wins), f"{chance:g}"])
        return [
            panels.curve(f"Beliefs. Pulls so far: {sum(self.counts)}", "the arm's chance of paying", lines),
            panels.table("The arms", ["arm", "pulls", "wins", "chance"], rows),
            panels.note(self.last_pull),
        ]


def _belief(wins: int, count: int) -> np.ndarray:
    """The density of Beta(wins + 1, losses + 1)."""
    scale = float((count + 1) * math.comb(count, wins))
    return scale * POSSIBLE_CHANCES**wins * (1 - POSSIBLE_CHANCES) ** (count - wins)
