"""A run's identity is whatever gives its numbers their meaning. It resumes only if that has not changed."""

from pathlib import Path
from typing import Any

import numpy as np

from retro_gamer._support.errors import RetroGamerError

WHY = {
    "actions": "Each value that the agent has learned belongs to one action.",
    "reward": "Every value that the network has learned is a forecast of that reward.",
    "spatial": "A CNN and an MLP have different layers.",
    "hidden_sizes": "The saved weights fit only layers of the same size.",
    "network": "The saved weights fit only a network with the same layers.",
    "character_set": "Each input stands for one character in one cell, by its position.",
    "board": "Each input stands for one cell of the board (planes, height, width), by its position.",
    "observe_state": "Each input after the board stands for one key, by its position.",
    "observation_length": "The network has one input for each number in the observation.",
    "turns_per_step": "The network learned what a key does over that many turns.",
    "gamma": "Every value that the agent has learned is discounted by it.",
    "observation": "On the same seeded games, the observation function (or the game) now gives other numbers, "
    "and the network learned what the old ones meant.",
    "rewards": "On the same seeded games, the same keys now earn other rewards, and every value that the network "
    "has learned is a forecast of the old ones.",
}
OTHERWISE = "The run was trained that way so far."
FINGERPRINTS = ("observation", "rewards")
LEARNERS = {"dqn": "a DQN", "q_learning": "a Q-table"}


def fingerprint(numbers: np.ndarray) -> list[float]:
    """A few weighted sums of a 2-D array. Unlike a hash, they survive another machine's rounding."""
    rng = np.random.RandomState(1)
    row_weights = rng.uniform(-1, 1, (numbers.shape[0], 4))
    column_weights = rng.uniform(-1, 1, (numbers.shape[1], 4))
    return ((numbers @ column_weights) * row_weights).sum(axis=0).tolist()


def same_fingerprint(saved: list[float] | None, now: list[float] | None) -> bool:
    """A game that a seed does not fix has none, and gets the benefit of the doubt."""
    return saved is None or now is None or np.allclose(saved, now, rtol=1e-5, atol=1e-5)


def require_learner(record: dict[str, Any], learner: str, folder: Path) -> None:
    if record["learner"] != learner:
        found = LEARNERS.get(record["learner"], record["learner"])
        raise RetroGamerError(
            f"This run holds {found}.",
            f"It is in {folder}, and this needs one that holds {LEARNERS.get(learner, learner)}.",
            "Choose another folder. In Python, QTrainer(env, run_dir=...) opens a Q-table, and TrainedPolicy a DQN.",
        )


def refuse_changes(saved_record: dict[str, Any], record: dict[str, Any], folder: Path) -> None:
    require_learner(saved_record, record["learner"], folder)
    saved = saved_record["identity"]
    now = record["identity"]
    names = [name for name in WHY | now if name not in FINGERPRINTS]
    changed = [name for name in names if saved.get(name) != now.get(name)]
    if not changed:  # any of those would change the fingerprints too, and is easier to understand
        changed = [name for name in FINGERPRINTS if not same_fingerprint(saved.get(name), now.get(name))]
    if not changed:
        return
    labels = {
        "observation": f"the output of the observation function ({record.get('observer')})",
        "rewards": "the reward",
    }
    paragraphs = [
        f"{name} was {_shown(saved, name)}, and is now {_shown(now, name)}.\n{WHY.get(name, OTHERWISE)}"
        for name in changed
    ]
    raise RetroGamerError(
        f"This run cannot be resumed: {labels.get(changed[0], changed[0])} has changed.",
        "\n\n".join(paragraphs),
        f"Change it back, or start again with --fresh (in Python, fresh=True), which sets {folder} aside.",
    )


def _shown(identity: dict[str, Any], name: str) -> str:
    if name in FINGERPRINTS:
        return f"fingerprint {identity[name][0]:.7g}"
    return repr(identity.get(name))
