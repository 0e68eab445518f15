"""What the DQN's additions are worth: the result after a fixed number of steps, with one switched off.

    python benchmarks/ablation.py [--seeds 8] [--task NAME]... [--off SETTING]...

The result is the mean reward of 30 greedy games. For "bet" it is the error in a value, so there less is better.
"""

import argparse
import tempfile
from typing import Any

import gymnasium as gym

from retro_gamer import DQNTrainer, GameEnvironment, TrainedPolicy
from retro_gamer.experiments import Trial, dqn_trial, run_seeds
from retro_gamer.tower import ALL_ACTIONS, small_tower

TRUE_VALUE_OF_THE_BET = 0.99 * 1 + 0.01 * -50


class Bet(gym.Env):
    """One step: pass for 0, or bet. The bet wins 1 in 99 games of 100, and loses 50 in the other."""

    observation_space = gym.spaces.Discrete(1)
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        return 0, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        winnings = -50 if self.np_random.random() < 0.01 else 1
        return 0, winnings if action == 1 else 0, True, False, {}


def bet_error(seed: int, steps: int, **settings: Any) -> Trial:
    with tempfile.TemporaryDirectory() as folder:
        DQNTrainer(Bet, folder, seed=seed, device="cpu", quiet=True, **settings).train(steps=steps)
        value = TrainedPolicy(folder, env=Bet()).q_values(0)[1]
    return Trial([abs(value - TRUE_VALUE_OF_THE_BET)])


def snake(seed: int, steps: int, **settings: Any) -> Trial:
    return dqn_trial(seed, GameEnvironment.load("snake"), steps=steps, test_games=30, **settings)


def tower(seed: int, steps: int, **settings: Any) -> Trial:
    return dqn_trial(seed, small_tower(ALL_ACTIONS), steps=steps, test_games=30, **settings)


def mountain_car(seed: int, steps: int, **settings: Any) -> Trial:
    return dqn_trial(seed, gym.make("MountainCar-v0"), steps=steps, test_games=30, **settings)


TASKS = {  # a name -> its trial, and the budget in steps
    "snake": (snake, 16_000),
    "tower": (tower, 14_000),
    "bet": (bet_error, 60_000),
    "snake-long": (snake, 120_000),
    "mountain-car": (mountain_car, 50_000),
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
OFF_FOR_MEASUREMENTS = {"waves": False, "longest_hold": 1}  # these are on only for mountain-car
THE_SMALLEST = ("scale_inputs", "blank_board", "slow_down")  # each alone is lost in the noise, so they also go together


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--off", action="append", choices=OFF | OFF_FOR_MEASUREMENTS)
    options = parser.parse_args()
    variants: list[dict[str, Any]] = [{}]  # the defaults come first
    for name in options.off or OFF:
        variants.append({name: (OFF | OFF_FOR_MEASUREMENTS)[name]})
    if not options.off:
        variants.append({name: OFF[name] for name in THE_SMALLEST})
    for task in options.task or TASKS:
        trial, steps = TASKS[task]
        for settings in variants:
            runs = run_seeds(trial, range(options.seeds), steps=steps, **settings)
            print(f"{task}, {settings or 'the defaults'}: {runs}", flush=True)


if __name__ == "__main__":
    main()
