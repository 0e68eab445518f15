"""What the DQN's additions are worth: the result after a fixed number of steps, with one switched off.

    python benchmarks/ablation.py [--seeds 6] [--task NAME]... [--off SETTING]...

The result is the mean reward of 30 greedy games.
"""

import argparse
from typing import Any

import gymnasium as gym

from retro_gamer import GameEnvironment
from retro_gamer.experiments import Trial, dqn_trial, run_seeds
from retro_gamer.tower import ALL_ACTIONS, small_tower


def snake(seed: int, steps: int, **settings: Any) -> Trial:
    return dqn_trial(seed, GameEnvironment.load("snake"), steps=steps, test_games=30, **settings)


def tower(seed: int, steps: int, **settings: Any) -> Trial:
    return dqn_trial(seed, small_tower(ALL_ACTIONS), steps=steps, test_games=30, **settings)


def mountain_car(seed: int, steps: int, **settings: Any) -> Trial:
    return dqn_trial(seed, gym.make("MountainCar-v0"), steps=steps, test_games=30, **settings)


OFF: dict[str, Any] = {
    "n_step": 1,
    "double": False,
    "scale_rewards": False,
    "scale_inputs": False,
    "blank_board": False,
    "target_rate": 1,
    "weight_decay": 0,
    "slow_down": False,
    "longest_hold": 1,
    "waves": False,
}
FOR_BOARDS = ["n_step", "double", "scale_rewards", "scale_inputs", "blank_board", "target_rate"]
TASKS = {  # a name -> its trial, the budget in steps, and the additions that are at work by then
    "snake": (snake, 16_000, FOR_BOARDS),
    "tower": (tower, 14_000, FOR_BOARDS),
    "snake-long": (snake, 100_000, ["weight_decay", "slow_down"]),
    "mountain-car": (mountain_car, 50_000, ["n_step", "scale_inputs", "longest_hold", "waves"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--off", action="append", choices=OFF)
    options = parser.parse_args()
    for task in options.task or TASKS:
        trial, steps, additions = TASKS[task]
        variants = [{name: OFF[name]} for name in options.off or additions]
        for settings in [{}, *variants]:
            runs = run_seeds(trial, range(options.seeds), steps=steps, **settings)
            print(f"{task}, {settings or 'the defaults'}: {runs}", flush=True)


if __name__ == "__main__":
    main()
