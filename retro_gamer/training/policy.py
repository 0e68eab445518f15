"""A trained network, ready to play."""

import os
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.game_environment import GameEnvironment, observer
from retro_gamer.environments.vector import Games, GymnasiumEnvs, World
from retro_gamer.learners.dqn import part_of
from retro_gamer.training import recipe
from retro_gamer.training.devices import tuned
from retro_gamer.training.identity import build_network, fingerprint, same_outputs, take_sample
from retro_gamer.training.q_trainer import FIRST_TEST_SEED, Episode
from retro_gamer.training.run_folder import Checkpoint, Run


class TrainedPolicy:
    """Plays greedily, on the CPU, with a run's last checkpoint or the one at step `checkpoint`.

    The run names its game and observation function. Where they cannot be imported, pass `env`: a GameEnvironment,
    or for a Gymnasium run the function that makes its environment.
    """

    def __init__(self, run_dir: str | os.PathLike[str], checkpoint: Checkpoint = None, *, env: Any = None) -> None:
        arrays, record = Run(run_dir).load(checkpoint)
        self._identity, self._recipe, self._given = record["identity"], record["recipe"], env
        self.actions, self.steps = self._identity["actions"], record["progress"]["steps"]
        self.max_steps = record["settings"]["max_steps"]
        with torch.random.fork_rng(devices=[]):
            self.network = build_network(self._identity).requires_grad_(False)
        self.network.load_state_dict(part_of(arrays, "target"))

    @cached_property
    def env(self) -> GameEnvironment:
        """The retro game that it was trained on."""
        if "metadata" not in self._recipe:
            raise RetroGamerError(
                "This run was trained on a Gymnasium environment.",
                "Only a retro game can be played or watched here.",
                "Use `retro-gamer eval`, or call get_action with the environment's observations.",
            )
        if self._given:
            return self._given
        metadata = recipe.read_metadata(self._recipe)
        return GameEnvironment(recipe.read_factory(self._recipe, metadata), metadata, self._recipe["observe_state"])

    @cached_property
    def _world(self) -> World:
        return (
            Games(self.env)
            if "metadata" in self._recipe
            else GymnasiumEnvs(self._given or recipe.read_make_env(self._recipe))
        )

    @cached_property
    def _observe(self) -> Callable[[Any], Any]:
        if self._given or "metadata" not in self._recipe:
            return self._world.observe
        return observer(recipe.read_metadata(self._recipe), self._recipe["observe_state"])  # needs no factory

    def _values(self, observations: np.ndarray) -> np.ndarray:
        length = self._identity["observation_length"]
        if observations.shape[1:] != (length,):
            raise RetroGamerError(
                "The observation does not fit this network.",
                f"It was trained on {length} numbers, and the observation now has shape {observations.shape[1:]}.",
                "Put the observation function back as it was, or train again with --fresh.",
            )
        return (self.network(torch.tensor(observations, dtype=torch.float32)) * self.network.reward_scale).numpy()

    def q_values(self, game: Any) -> dict[Any, float]:
        """Each action's value, in the game's own reward. For a Gymnasium run, `game` is an observation."""
        return dict(zip(self.actions, self._values(np.asarray(self._observe(game))[None])[0].tolist(), strict=True))

    def get_action(self, game: Any) -> Any:
        """The best key to press; None presses nothing."""
        values = self.q_values(game)
        return max(values, key=values.__getitem__)

    def evaluate(self, episodes: int = 20, seed: int = FIRST_TEST_SEED, max_steps: int | None = None) -> list[Episode]:
        """Play games seeded `seed`, `seed + 1`, ..., and learn nothing."""
        world, results = self._world, []
        if not same_outputs(self._identity["observation"], fingerprint(take_sample(world).observations)):
            warnings.warn(f"{world.observer}, or the game, gives other numbers than it did in training.", stacklevel=2)
        with tuned(1):
            for game_seed in range(seed, seed + episodes):
                observations, total, over = world.start(1, game_seed, max_steps or self.max_steps), 0.0, False
                while not over:
                    turn = world.step(self._values(observations).argmax(axis=1))
                    observations, total, over = (
                        turn.observations,
                        total + turn.rewards[0],
                        turn.terminated[0] or turn.capped[0],
                    )
                results.append(Episode(float(total), world.steps, bool(turn.terminated[0])))
        return results
