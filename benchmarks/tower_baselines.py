"""Random play, our DQN, Stable-Baselines3's PPO and Tianshou's Rainbow on the tower in retro mode, at an equal budget.

    python benchmarks/tower_baselines.py [--steps 40000] [--seeds 3] [--device cuda] [--learner NAME]... [--save]

It needs the `baselines` extra. --save replaces the results that lesson 7 shows. The two peers get a small CNN of
about our DQN's cost, in place of their default one, and no learner's settings were tuned for the tower.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from retro_gamer import DQNTrainer, TrainedPolicy
from retro_gamer.experiments import Trial, run_seeds
from retro_gamer.retro_mode import retro_mode
from retro_gamer.tower import BASELINES, TowerEnv

Policy = Callable[[np.ndarray], Any]
MakeEnv = Callable[[], gym.Env]
FEATURES, TEST_GAMES, CURVE_POINTS, ATOMS = 256, 100, 20, 51


def small_cnn() -> nn.Module:
    convolutions = [nn.Conv2d(3, 16, 8, 4), nn.ReLU(), nn.Conv2d(16, 32, 4, 2), nn.ReLU()]
    return nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(32 * 9 * 9, FEATURES), nn.ReLU())


def random_play(make_env: MakeEnv, seed: int, steps: int, device: str, begin: Callable[[], None]) -> Policy:
    env = make_env()
    env.reset(seed=seed)
    env.action_space.seed(seed)
    for _ in range(steps):
        if env.step(env.action_space.sample())[2]:
            env.reset()
    return lambda observation: env.action_space.sample()


def dqn(make_env: MakeEnv, seed: int, steps: int, device: str, begin: Callable[[], None]) -> Policy:
    with tempfile.TemporaryDirectory() as folder:
        trainer = DQNTrainer(make_env, folder, seed=seed, device=device)
        begin()
        trainer.train(steps=steps)
        return TrainedPolicy(folder, env=make_env).get_action


def ppo(make_env: MakeEnv, seed: int, steps: int, device: str, begin: Callable[[], None]) -> Policy:
    from stable_baselines3 import PPO
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from stable_baselines3.common.vec_env import DummyVecEnv

    class Features(BaseFeaturesExtractor):
        def __init__(self, space: gym.Space) -> None:
            super().__init__(space, FEATURES)
            self.cnn = small_cnn()

        def forward(self, observations: torch.Tensor) -> torch.Tensor:
            return self.cnn(observations)

    settings = {
        "n_steps": 64,
        "batch_size": 64,
        "n_epochs": 4,
        "gamma": 0.97,
        "ent_coef": 0.01,
        "seed": seed,
        "device": device,
    }
    model = PPO(
        "CnnPolicy", DummyVecEnv([make_env] * 8), policy_kwargs={"features_extractor_class": Features}, **settings
    )
    model.learn(steps)
    return lambda observation: model.predict(observation, deterministic=True)[0]


def rainbow(make_env: MakeEnv, seed: int, steps: int, device: str, begin: Callable[[], None]) -> Policy:
    from tianshou.algorithm import RainbowDQN
    from tianshou.algorithm.modelfree.c51 import C51Policy
    from tianshou.algorithm.optim import AdamOptimizerFactory
    from tianshou.data import Collector, PrioritizedVectorReplayBuffer
    from tianshou.env import DummyVectorEnv
    from tianshou.utils.net.discrete import NoisyLinear
    from tianshou.utils.torch_utils import policy_within_training_step

    class Network(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.cnn, self.value, self.advantage = (
                small_cnn(),
                NoisyLinear(FEATURES, ATOMS),
                NoisyLinear(FEATURES, 54 * ATOMS),
            )

        def forward(self, observations: np.ndarray, state: Any = None, info: Any = None) -> tuple[torch.Tensor, Any]:
            features = self.cnn(torch.as_tensor(observations, device=device).permute(0, 3, 1, 2) / 255)
            advantages = self.advantage(features).view(-1, 54, ATOMS)
            return (self.value(features)[:, None] + advantages - advantages.mean(1, keepdim=True)).softmax(2), state

    torch.manual_seed(seed)
    games = DummyVectorEnv([make_env] * 16)
    policy = C51Policy(Network().to(device), gym.spaces.Discrete(54), num_atoms=ATOMS, v_min=0, v_max=10).to(device)
    optimizer = AdamOptimizerFactory(lr=5e-4, eps=1.5e-4)
    learner = RainbowDQN(policy=policy, optim=optimizer, gamma=0.97, n_step_return_horizon=3, target_update_freq=100)
    buffer = PrioritizedVectorReplayBuffer(16_000, len(games), alpha=0.5, beta=0.4, ignore_obs_next=True)
    collector = Collector(learner, games, buffer, exploration_noise=True)
    games.seed(1000 * seed)
    collector.reset()
    with policy_within_training_step(policy):
        for done in range(0, steps, 32):
            policy.set_eps_training(max(0.01, 1 - done / 8000))
            collector.collect(n_step=32)
            if done >= 500:
                learner.update(buffer, 64)
    policy.eval()
    return policy.compute_action


LEARNERS = {"random": random_play, "DQN": dqn, "PPO": ppo, "Rainbow": rainbow}


class Recorded(gym.wrappers.RecordEpisodeStatistics):
    """Adds each finished game's length and reward to `episodes`."""

    def __init__(self, env: gym.Env, episodes: list[tuple[int, float]]) -> None:
        super().__init__(env)
        self.episodes = episodes

    def step(self, action: Any) -> Any:
        *result, info = super().step(action)
        if "episode" in info:
            self.episodes.append((info["episode"]["l"], info.pop("episode")["r"]))
        return *result, info


def trial(seed: int, learner: str, steps: int, device: str) -> Trial:
    """Every learner's curve is recorded in the same way, from inside its environments."""
    torch.set_num_threads(1)
    episodes: list[tuple[int, float]] = []
    policy = LEARNERS[learner](lambda: Recorded(retro_mode(TowerEnv()), episodes), seed, steps, device, episodes.clear)
    ends, rewards = np.cumsum([length for length, _ in episodes]), np.array([reward for _, reward in episodes])
    parts = np.minimum(ends * CURVE_POINTS // steps, CURVE_POINTS - 1)
    curve = [((n + 1) * steps // CURVE_POINTS, round(rewards[parts == n].mean(), 3)) for n in np.unique(parts).tolist()]
    env, returns = retro_mode(TowerEnv()), []
    for game in range(TEST_GAMES):
        observation, over = env.reset(seed=10**6 + TEST_GAMES * seed + game)[0], False
        while not over:
            observation, _, over, _, state = env.step(int(policy(observation)))
        returns.append(state["reward"])
    return Trial(returns, curve)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--save", action="store_true")
    parser.add_argument("--learner", action="append", choices=LEARNERS, help="run only these")
    options = parser.parse_args()
    results = json.loads(BASELINES.read_bytes())["learners"] if options.learner else {}
    for learner in options.learner or LEARNERS:
        start = time.perf_counter()
        runs = run_seeds(
            trial,
            range(options.seeds),
            workers=options.workers,
            learner=learner,
            steps=options.steps,
            device=options.device,
        )
        results[learner] = [asdict(runs.trials[seed]) for seed in runs.seeds]
        training = statistics.fmean(run.curve[-1][1] for run in runs.trials.values())
        print(
            f"{learner}: test games, {runs}; last training reward {training:.2f}; {time.perf_counter() - start:.0f} s",
            flush=True,
        )
    if options.save:
        BASELINES.write_text(json.dumps({"steps": options.steps, "learners": results}) + "\n")


if __name__ == "__main__":
    main()
