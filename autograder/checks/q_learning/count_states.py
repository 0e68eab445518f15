"""How many rows has BabySnake's full table?"""

from collections.abc import Callable

from autograder.driven import DrivenExercise
from autograder.exercise import Mistake

PAIRS = "Put the snake on any cell. For each of those, on how many cells can the food be?"
ROWS = "A row is a state. The actions are its columns."


class CountStates(DrivenExercise):
    name, section = "count_states", "How big is the table?"
    cases = {
        "two cells": {"width": 2, "height": 1},
        "a small board": {"width": 3, "height": 2},
        "a wide board": {"width": 7, "height": 3},
    }

    @staticmethod
    def rule(
        width: int,
        height: int,
        cells: Callable[[int, int], int] = lambda w, h: w * h,
        pairs: Callable[[int], float] = lambda n: n * (n - 1),
        columns: int = 1,
    ) -> float:
        return pairs(cells(width, height)) * columns

    mistakes = [
        Mistake("food-under-snake", "it counts states with the food under the snake.",
                "Food that the snake reaches is eaten, and moves at once.", pairs=lambda n: n * n),
        Mistake("snake-only", "it counts only where the snake can be.", PAIRS, pairs=lambda n: n),
        Mistake("food-only", "it counts only where the food can be.", PAIRS, pairs=lambda n: n - 1),
        Mistake("adds-choices", "it adds the snake's places to the food's.", PAIRS, pairs=lambda n: 2 * n),
        Mistake("adds-choices", "it adds the snake's places to the food's.", PAIRS, pairs=lambda n: 2 * n - 1),
        Mistake("unordered-pairs", "it counts a state and its swap as one.", PAIRS, pairs=lambda n: n * (n - 1) / 2),
        Mistake("one-fewer-in-all", "it takes 1 away from the total.", f"{PAIRS} Check your brackets.", pairs=lambda n: n * n - 1),
        Mistake("both-one-fewer", "it takes a cell away from the snake too.", PAIRS, pairs=lambda n: (n - 1) ** 2),
        Mistake("counts-entries", "it counts entries, not rows.", ROWS, columns=4),
        Mistake("adds-sides", "it adds the width to the height.", "How many cells has the board?", cells=lambda w, h: w + h),
        Mistake("assumes-square", "it assumes that the board is square.", "Use both sides.", cells=lambda w, h: w * w),
        Mistake("fixed-size", "it always answers for a 4 × 4 board.", "Use the width and height.", cells=lambda w, h: 16),
    ]  # fmt: skip
