"""This lesson's checks. Each has cases, the right rule, and the mistakes that it can name."""

from autograder import Exercise, Mistake

HINT = "Move the old mean a fraction 1 / count of the way to the reward."


class NewMean(Exercise):
    name = "new_mean"
    section = "A running mean"  # the heading that a failed check points to
    cases = {  # smallest first: the first that fails is the one shown
        "the first reward": {"old": 0, "reward": 4, "count": 1},
        "a second reward": {"old": 4, "reward": 10, "count": 2},
        "a later reward": {"old": 5, "reward": -3, "count": 4},
    }

    @staticmethod
    def rule(old: float, reward: float, count: int, subtracts: bool = True, sign: int = 1, extra: int = 0) -> float:
        """Right as it stands. Each mistake sets a keyword that makes it wrong."""
        gap = reward - old if subtracts else reward
        return old + sign * gap / (count + extra)

    mistakes = [
        Mistake("forgets-old", "it does not subtract the old mean.", HINT, subtracts=False),
        Mistake("wrong-way", "it moves away from the reward.", HINT, sign=-1),
        Mistake("count-off-by-one", "it divides by count + 1.", "`count` includes the new reward already.", extra=1),
    ]


NEW_MEAN = NewMean()
