"""Stable-Baselines3's DQN, with RL Zoo's settings for a task, or with the ones that our trainer chose for it."""

import math
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from ours import BURST
from stable_baselines3 import DQN
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from tasks import Task

from retro_gamer import GameEnvironment
from retro_gamer.learners import dqn
from retro_gamer.learners.networks import Filters

COLUMNS = [
    "steps", "learning_rate", "batch_size", "buffer_size", "learning_starts", "gamma", "target_update_interval",
    "train_freq", "gradient_steps", "exploration_fraction", "exploration_final_eps",
]  # fmt: skip
ZOO = {  # from RL Baselines3 Zoo 2.9.2, which has none for the other tasks. Each has two layers of 256.
    "CartPole":    ( 50_000, 2.3e-3,  64, 100_000, 1000, 0.99,  10, 256, 128, 0.16, 0.04),
    "MountainCar": (120_000, 4e-3,   128,  10_000, 1000, 0.98, 600,  16,   8, 0.2,  0.07),
    "Acrobot":     (100_000, 6.3e-4, 128,  50_000,    0, 0.99, 250,   4,  -1, 0.12, 0.1),
    "LunarLander": (100_000, 6.3e-4, 128,  50_000,    0, 0.99, 250,   4,  -1, 0.12, 0.1),
}  # fmt: skip
NO_END = 10**8  # steps
PEER_N_STEPS = 3  # its targets all have this many rewards. Ours have from one to four.
PEER_TABLE_RATE = 0.05  # for Adam, and the best of four that were tried: ours is for an update that the peer lacks


class Peer:
    """It plays with `player`, and sees each observation times `input_scale`."""

    def __init__(self, model: DQN, steps: int, player: torch.nn.Module, input_scale: np.ndarray | float = 1) -> None:
        torch.set_flush_denormal(True)  # as ours does
        self.model = model
        self.player = player
        self.input_scale = input_scale
        _, self.callback = model._setup_learn(steps)

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def train_a_little(self) -> None:
        """The body of model.learn, unrolled so that it can be paused without losing a step."""
        model: Any = self.model
        end = self.steps + BURST
        while self.steps < end:
            played = model.collect_rollouts(
                model.env, self.callback, model.train_freq, model.replay_buffer, learning_starts=model.learning_starts
            )
            if self.steps > model.learning_starts:
                updates = model.gradient_steps if model.gradient_steps > 0 else played.episode_timesteps
                model.train(gradient_steps=updates, batch_size=model.batch_size)

    def policy(self, observations: np.ndarray) -> np.ndarray:
        states = torch.tensor(observations * self.input_scale, dtype=torch.float32, device=self.model.device)
        if isinstance(self.model.observation_space, gym.spaces.Discrete):
            states = states.argmax(dim=1)  # it does its own one-hot encoding
        with torch.no_grad():
            return self.player(states).argmax(dim=1).cpu().numpy()


def with_zoo_settings(name: str, task: Task, seed: int, device: str) -> Peer:
    settings: dict[str, Any] = dict(zip(COLUMNS, ZOO[name], strict=True))
    steps = settings.pop("steps")
    network = {"net_arch": [256, 256], "optimizer_kwargs": {"fused": True}}
    model = DQN("MlpPolicy", task.make(), policy_kwargs=network, seed=seed, device=device, **settings)
    return Peer(model, steps, model.q_net)


def with_our_settings(trainer: Any, task: Task, seed: int, device: str) -> Peer:
    """It also gets, for nothing, the scales that `trainer` measured, and its filters."""
    settings = trainer.settings
    network = trainer.learner.network
    input_scale = 1 if settings.table else network.input_scale.cpu().numpy()
    games = DummyVecEnv(
        [lambda: _scaled(task, input_scale, trainer.learner.reward_scale, settings.max_steps)] * settings.games
    )
    parts: dict[str, Any] = {
        "net_arch": [] if settings.table else list(settings.hidden_sizes),
        "optimizer_class": torch.optim.AdamW,
        "optimizer_kwargs": {"fused": True, "weight_decay": settings.weight_decay},
    }
    if trainer.learner.envs.spatial:
        parts["features_extractor_class"] = OurFilters
        parts["features_extractor_kwargs"] = {"board": network.board}

    def learning_rate(share_left: float) -> float:
        steps = max((1 - share_left) * NO_END, dqn.FULL_RATE_STEPS)
        full_rate = PEER_TABLE_RATE if settings.table else settings.learning_rate
        return full_rate * math.sqrt(dqn.FULL_RATE_STEPS / steps)

    model = DQN(
        "MlpPolicy",
        games,
        policy_kwargs=parts,
        learning_rate=learning_rate,
        gamma=settings.gamma,
        n_steps=min(settings.n_step, PEER_N_STEPS),
        batch_size=settings.batch_size,
        buffer_size=settings.replay_size,
        train_freq=1,
        learning_starts=settings.learning_starts,
        tau=1 - (1 - settings.target_rate) ** dqn.TARGET_EVERY,
        target_update_interval=dqn.TARGET_EVERY * settings.games,
        exploration_fraction=settings.exploration_steps / NO_END,
        exploration_final_eps=settings.min_epsilon,
        seed=seed,
        device=device,
    )
    return Peer(model, NO_END, model.q_net_target, input_scale)


def _scaled(task: Task, input_scale: np.ndarray | float, reward_scale: float, max_steps: int) -> gym.Env:
    env = task.make()
    env = env.to_gymnasium() if isinstance(env, GameEnvironment) else env
    env = gym.wrappers.TimeLimit(env, max_steps)
    if isinstance(input_scale, np.ndarray):
        space = gym.spaces.Box(-np.inf, np.inf, input_scale.shape)
        env = gym.wrappers.TransformObservation(env, lambda observation: observation * input_scale, space)
    return gym.wrappers.TransformReward(env, lambda reward: float(reward) / reward_scale)


class OurFilters(BaseFeaturesExtractor):
    def __init__(self, space: gym.Space, board: tuple[int, int, int]) -> None:
        filters = Filters(*board)
        super().__init__(space, filters.outputs)
        self.board = board
        self.filters = filters

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return self.filters(observations.view(-1, *self.board))
