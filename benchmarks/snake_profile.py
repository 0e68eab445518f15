"""Where the time goes while the DQN learns Snake.

python benchmarks/snake_profile.py [--device cuda]
"""

import argparse
import tempfile
import time
from collections import Counter
from typing import Any

from retro.game import Game

from retro_gamer import DQNTrainer, GameEnvironment
from retro_gamer.environments.retro_vector import RetroVectorEnv
from retro_gamer.learners.dqn import DQN
from retro_gamer.learners.replay import ReplayBuffer

PARTS = {
    "the game's turns": [(Game, "step")],
    "its observation function": [(RetroVectorEnv, "_observe")],
    "choosing actions": [(DQN, "q_values"), (DQN, "epsilon_greedy")],
    "the replay buffer": [(ReplayBuffer, "push"), (ReplayBuffer, "sample")],
    "the loss and the nudge": [(DQN, "loss"), (DQN, "nudge")],
}
STRETCHES = (3, 12, 15)  # seconds, one after another
SPENT: Counter[str] = Counter()


def time_calls(owner: type, method: str, part: str) -> None:
    untimed = getattr(owner, method)

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = untimed(*arguments)
        SPENT[part] += time.perf_counter() - start
        return result

    setattr(owner, method, timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = parser.parse_args().device
    for part, methods in PARTS.items():
        for owner, method in methods:
            time_calls(owner, method, part)
    with tempfile.TemporaryDirectory() as folder:
        trainer = DQNTrainer(GameEnvironment.load("snake"), folder, device=device, quiet=True)
        for seconds in STRETCHES:
            SPENT.clear()
            trainer.train(seconds=seconds)
            shares = ", ".join(f"{part} {SPENT[part] / seconds:.0%}" for part in PARTS)
            print(f"Up to {trainer.seconds:.0f} s and {trainer.steps:,} steps: {shares}")


if __name__ == "__main__":
    main()
