"""Judge something random by how often each of its results comes back."""

import math
from collections.abc import Sequence

import numpy as np

# By Chernoff's bound, a right answer's count is this surprising with a chance below exp(-IMPOSSIBLE) on each side.
# Two sides of under 40 counts give 80 × exp(-20): less than one in six million.
IMPOSSIBLE = 20.0
UNLIKELY = 10.0  # a wrong rule is named only if no count is this surprising under it


def surprise(tally: Sequence[int], chances: Sequence[float]) -> float:
    """How strongly the oddest count speaks against its chance: the number of draws × the KL divergence."""
    draws = sum(tally)
    surprises = []
    for count, chance in zip(tally, np.clip(chances, 1e-9, 1 - 1e-9), strict=True):
        sides = [(count, chance), (draws - count, 1 - chance)]
        surprises.append(sum(seen * math.log(seen / (draws * share)) for seen, share in sides if seen))
    return max(surprises)
