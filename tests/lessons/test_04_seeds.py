"""Lesson 4 runs in a real kernel, and its prose agrees with what it prints."""

import pytest
from support.lessons import assert_claims, run_solved

CLAIMS = [
    ("probe", r"(\S+)", 3, 100),
    ("ten-seeds", r"difference \+?(\S+),", 0, 0.17),
    ("thirty-seeds", r"interval (\S+) to", -1, 0),
    ("thirty-seeds", r"to (\S+)", 0, 1),
    ("confirm", r"interval (\S+) to", 0, 1),
    ("claim-c", r"(\d+)%", 15, 40),
    ("claim-e", r"([\d.]+)\.\n", 0.5, 1),
]
PROBE = """
five = run_experiment(fast_decay, range(5), 500)
print(max(five) / max(min(five), 0.01))
"""


@pytest.mark.slow
def test_the_lesson_keeps_its_claims(tmp_path):
    assert_claims(run_solved("04_seeds", tmp_path, PROBE, never_loads=["torch", "matplotlib", "scipy"]), CLAIMS)
