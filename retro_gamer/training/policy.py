"""A trained network, ready to play."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.either_kind import Environment, EnvironmentOrMaker, own_environment
from retro_gamer.environments.game_environment import GameEnvironment, observer
from retro_gamer.environments.gymnasium_vector import Flattener
from retro_gamer.environments.rollout import Episode
from retro_gamer.training import recipe
from retro_gamer.training.devices import tuned
from retro_gamer.training.dqn_learner import part_of
from retro_gamer.training.dqn_setup import build_network, require_same_network, vector_env
from retro_gamer.training.evaluation import FIRST_TEST_SEED, evaluate
from retro_gamer.training.identity import fingerprint, require_learner, same_fingerprint
from retro_gamer.training.own_parts import MakeNetwork
from retro_gamer.training.run_folder import Checkpoint, Folder, Run
from retro_gamer.training.sample import take_sample


class TrainedPolicy:
    """Plays greedily, on the CPU, with a run's last checkpoint or the one at step `checkpoint`.

    A run names its game and observation function, and stores no code. Where they cannot be imported, pass `env`.
    If it was trained with a `network` of your own, pass that again.
    """

    def __init__(
        self,
        run_dir: Folder,
        checkpoint: Checkpoint = None,
        *,
        env: EnvironmentOrMaker | None = None,
        network: MakeNetwork | None = None,
    ) -> None:
        run = Run(run_dir)
        arrays, record = run.load(checkpoint)
        require_learner(record, "dqn", run.folder)
        self._identity = record["identity"]
        self._recipe = record["recipe"]
        self._is_retro = "metadata" in self._recipe
        self._given = env
        self.actions = self._identity["actions"]
        self.steps = record["progress"]["steps"]
        self.max_steps = record["settings"]["max_steps"]
        with torch.random.fork_rng(devices=[]):
            self.network = build_network(self._identity, network)
        require_same_network(self._identity, self.network, is_own=network is not None)
        self.network.load_state_dict(part_of(arrays, "target"))  # a running average, so the steadier player
        self.network.requires_grad_(False).eval()

    @cached_property
    def env(self) -> Environment:
        """The environment that it was trained on."""
        if self._given is None:
            return recipe.read_environment(self._recipe)
        env = self._given if isinstance(self._given, Environment) else own_environment(self._given)
        if isinstance(env, GameEnvironment) != self._is_retro:
            kind = "a GameEnvironment" if self._is_retro else "a Gymnasium environment"
            raise RetroGamerError(
                "That is not the kind of environment that this run was trained on.",
                f"It was trained on {kind}.",
                "Pass that as env, or leave env out.",
            )
        return env

    def q_values(self, game: Any) -> dict[Any, float]:
        """Each action's value, in the game's own reward. For a Gymnasium run, `game` is an observation."""
        observation = self._observe(game) if self._is_retro else game
        return dict(zip(self.actions, self._values(observation).tolist(), strict=True))

    def get_action(self, game: Any) -> Any:
        """The best key to press, where None presses nothing. For a Gymnasium run, the best action."""
        values = self.q_values(game)
        return max(values, key=values.__getitem__)

    def evaluate(self, episodes: int = 20, seed: int = FIRST_TEST_SEED, max_steps: int | None = None) -> list[Episode]:
        """Play games seeded `seed`, `seed + 1`, ..., and learn nothing."""
        self._warn_if_the_game_has_changed()
        env = self._another_env()
        if self._is_retro:
            observe = env.observe
            env.observe = lambda game: observe(game) if game.playing else None  # training never looks then, either

        def policy(observation: Any) -> Any:
            return self.actions[self._values(observation).argmax()]

        with tuned(threads=1):
            return evaluate(env, policy, episodes, seed, max_steps or self.max_steps)

    def _another_env(self) -> Any:
        """A Gymnasium environment is made afresh where it can be, since not all of them can be copied."""
        if isinstance(self.env, GameEnvironment):
            return self.env.copy()
        return recipe.read_environment(self._recipe) if self._given is None else own_environment(self._given)

    def _warn_if_the_game_has_changed(self) -> None:
        envs = vector_env(self._another_env(), self._another_env)
        if not same_fingerprint(self._identity["observation"], fingerprint(take_sample(envs).observations)):
            warnings.warn(f"{envs.observer}, or the game, gives other numbers than it did in training.", stacklevel=3)

    @cached_property
    def _observe(self) -> Callable[[Any], Any]:
        if self._given is None:  # then the game itself need not be importable
            return observer(recipe.read_metadata(self._recipe), self._recipe["observe_state"])
        assert isinstance(self.env, GameEnvironment)
        return self.env.observe

    @cached_property
    def _flatten(self) -> Callable[[Any], np.ndarray]:
        if self._is_retro:
            return np.asarray
        assert not isinstance(self.env, GameEnvironment)
        return Flattener(self.env.observation_space)

    def _values(self, observation: Any) -> np.ndarray:
        row = self._flatten(observation)
        length = self._identity["observation_length"]
        if row.shape != (length,):
            raise RetroGamerError(
                "The observation does not fit this network.",
                f"It was trained on {length} numbers, and the observation now has shape {row.shape}.",
                "Put the observation function back as it was, or train again with --fresh.",
            )
        values = self.network(torch.tensor(row[None], dtype=torch.float32, device="cpu"))[0]
        return (values * self.network.get_buffer("reward_scale")).numpy()
