"""What fixes a network's shape and meaning. Checkpoints record it, and a run resumes only if it is unchanged."""

from typing import Any, NamedTuple

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.vector import World
from retro_gamer.learners.networks import QNetwork

SAMPLE_GAMES, SAMPLE_TURNS, SAMPLE_NUMBERS = 4, 250, 4_000_000
WHY = {
    "actions": "Each of the network's outputs stands for one action, by its position.",
    "reward": "Every value that the network has learned is a forecast of that reward.",
    "spatial": "A CNN and an MLP have different layers.",
    "hidden_sizes": "The saved weights fit only layers of the same size.",
    "character_set": "Each input stands for one character in one cell, by its position.",
    "board": "Each input stands for one cell of the board (planes, height, width), by its position.",
    "observe_state": "Each input after the board stands for one key, by its position.",
    "observation_length": "The network has one input for each number in the observation.",
    "turns_per_step": "The network learned what a key does over that many turns.",
    "gamma": "Every value that the network has learned is discounted by it.",
    "observation": "On the same seeded games, the observation function (or the game) now gives other numbers, "
    "and the network learned what the old ones meant.",
    "rewards": "On the same seeded games, the same keys now earn other rewards, and every value that the network "
    "has learned is a forecast of the old ones.",
}
FINGERPRINTS = ("observation", "rewards")


class Sample(NamedTuple):
    """Random play, the same every time."""

    observations: np.ndarray
    rewards: np.ndarray
    endings: np.ndarray


def take_sample(world: World) -> Sample:
    keys = np.random.RandomState(0)  # unlike a Generator's, its numbers are the same in every release of numpy
    observations, rewards, endings = [world.start(SAMPLE_GAMES, 0, SAMPLE_TURNS)], [], []
    for _ in range(max(2, min(SAMPLE_TURNS, SAMPLE_NUMBERS // observations[0].size))):
        turn = world.step(keys.randint(len(world.actions), size=SAMPLE_GAMES))
        observations.append(turn.observations)
        rewards.append(turn.rewards)
        endings.append(turn.terminated)
    return Sample(*map(np.concatenate, (observations, rewards, endings)))


def fingerprint(numbers: np.ndarray) -> list[float]:
    """A few weighted sums. Unlike a hash, they survive another machine's rounding."""
    weights = np.random.RandomState(1)
    rows, columns = (weights.uniform(-1, 1, (size, 4)) for size in numbers.shape)
    return ((numbers @ columns) * rows).sum(axis=0).tolist()


def identify(world: World, sample: Sample, hidden_sizes: tuple[int, ...], gamma: float) -> dict[str, Any]:
    """The fingerprints are None for a game that a seed does not fix: its outputs cannot be compared."""
    prints, again = (
        [fingerprint(s.observations), fingerprint(s.rewards[:, None])] for s in (sample, take_sample(world))
    )
    return world.meaning() | {
        "actions": world.actions,
        "spatial": world.spatial,
        "hidden_sizes": list(hidden_sizes),
        "board": list(world.board),
        "observation_length": world.length,
        "gamma": gamma,
        **{name: now if prints == again else None for name, now in zip(FINGERPRINTS, prints, strict=True)},
    }


def build_network(identity: dict[str, Any]) -> QNetwork:
    shape = (identity[name] for name in ("observation_length", "board", "spatial", "hidden_sizes"))
    return QNetwork(*shape, len(identity["actions"]))  # type: ignore[call-arg]


def same_outputs(saved: list[float] | None, now: list[float] | None) -> bool:
    return saved is None or now is None or np.allclose(saved, now, rtol=1e-5, atol=1e-5)


def refuse_changes(saved: dict[str, Any], now: dict[str, Any], observer: str, folder: object) -> None:
    changed = [name for name in WHY if name not in FINGERPRINTS and saved.get(name) != now.get(name)]
    changed = changed or [name for name in FINGERPRINTS if not same_outputs(saved[name], now[name])]
    if changed:
        labels = {"observation": f"the output of the observation function ({observer})", "rewards": "the reward"}

        def value(identity: dict[str, Any], name: str) -> str:
            return f"fingerprint {identity[name][0]:.7g}" if name in FINGERPRINTS else repr(identity.get(name))

        raise RetroGamerError(
            f"This run cannot be resumed: {labels.get(changed[0], changed[0])} has changed.",
            "\n\n".join(
                f"{name} was {value(saved, name)}, and is now {value(now, name)}.\n{WHY[name]}" for name in changed
            ),
            f"Change it back, or start again with --fresh (in Python, fresh=True), which sets {folder} aside.",
        )
