"""What each of the DQN's additions is worth: the greedy score after a fixed number of steps, with one switched off.

python benchmarks/ablation.py [--seeds 4] [--task NAME]... [--off SETTING]...
"""

import argparse
from typing import Any

import gymnasium as gym

from retro_gamer import GameEnvironment
from retro_gamer.experiments import dqn_trial, run_seeds
from retro_gamer.tower import ALL_ACTIONS, small_tower

TASKS = {  # a name -> how to make it, and the budget in steps
    "snake": (lambda: GameEnvironment.load("snake"), 16_000),
    "tower": (lambda: small_tower(ALL_ACTIONS), 14_000),
    "cartpole": (lambda: gym.make("CartPole-v1"), 30_000),
    "snake-long": (lambda: GameEnvironment.load("snake"), 120_000),
}
OFF: dict[str, Any] = {
    "n_step": 1,
    "double": False,
    "scale_rewards": False,
    "scale_inputs": False,
    "blank_board": False,
    "target_rate": 1,
    "weight_decay": 0,
    "slow_down": False,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--off", action="append", choices=OFF)
    options = parser.parse_args()
    variants = [{}, *({name: OFF[name]} for name in options.off or OFF)]
    for task in options.task or TASKS:
        make_env, steps = TASKS[task]
        for settings in variants:
            runs = run_seeds(dqn_trial, range(options.seeds), env=make_env(), steps=steps, test_games=30, **settings)
            print(f"{task}, {settings or 'the defaults'}: {runs}", flush=True)


if __name__ == "__main__":
    main()
