"""How one student's scores become a total."""

from dataclasses import dataclass

PERCENT = 100.0
TIE = 1e-12


@dataclass(frozen=True)
class Formula:
    """A total is the weighted mean of a student's shares of each lesson's points, scaled to `out_of`.

    Where each lesson's weight is its points, and `out_of` is all of those, that is the plain sum.
    """

    points: dict[str, float]  # each of these two is by lesson
    weights: dict[str, float]
    out_of: float
    drop_lowest: int = 0

    def total(self, scores: dict[str, float]) -> tuple[float | None, list[str]]:
        """The total, and the lessons that were dropped. A lesson that is not in `scores` is excused."""
        if not scores:
            return None, []
        shares = {lesson: score / self.points[lesson] for lesson, score in scores.items()}
        dropped = self._best_to_drop(shares)
        return self._mean(shares, dropped) * self.out_of, sorted(dropped)

    def _best_to_drop(self, shares: dict[str, float]) -> list[str]:
        """The choice that leaves the highest total. Under unequal weights, that may not be the lowest shares.

        Dinkelbach's method: drop whatever pulls most against the mean so far, until the mean stops rising.
        """
        count = min(self.drop_lowest, len(shares) - 1)
        dropped = sorted(shares, key=shares.__getitem__)[:count]
        while True:
            mean = self._mean(shares, dropped)
            pull = {lesson: self.weights[lesson] * (share - mean) for lesson, share in shares.items()}
            better = sorted(pull, key=pull.__getitem__)[:count]
            if self._mean(shares, better) <= mean + TIE:
                return dropped
            dropped = better

    def _mean(self, shares: dict[str, float], dropped: list[str]) -> float:
        kept = [lesson for lesson in shares if lesson not in dropped]
        earned = sum(self.weights[lesson] * shares[lesson] for lesson in kept)
        return earned / sum(self.weights[lesson] for lesson in kept)
