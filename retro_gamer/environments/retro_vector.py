"""Many retro games at once.

Games draw from the global `random`, so a step swaps its state. This swaps it once for all the games, where
Gymnasium's SyncVectorEnv would swap it for each, and be slower: docs/performance.md has the figures.
"""

import random
from collections.abc import Sequence

import numpy as np
from retro.game import Game

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.engine import OwnRandom, new_game, steps_played
from retro_gamer.environments.game_environment import LATER_SEEDS, GameEnvironment
from retro_gamer.environments.loading.functions import name_of
from retro_gamer.environments.observation_checks import NO_BOARD, Board, as_row, require_length, require_room_for
from retro_gamer.environments.vector import VectorEnv, VectorStep


class RetroVectorEnv(VectorEnv):
    def __init__(self, env: GameEnvironment) -> None:
        super().__init__()
        metadata = env.metadata
        self.env = env
        self.actions = metadata.choices
        self.spatial = metadata.spatial
        self.observer = name_of(metadata.observation_function or "the built-in observation").replace(":", ".")
        # A stream of `random` for each game makes a crash repeatable, but is slower. Our games and retro's do without.
        factory = getattr(env.create_game, "func", env.create_game)
        self._share_one_stream = name_of(factory).startswith(("retro.", "retro_gamer."))

        (example,) = self._new_games(1, 0)
        self.board = self._find_board(example)
        observation = as_row(env.observe(example), self.observer)
        self.length = len(observation)
        require_room_for(self.board, self.length, self.observer)
        is_pixels = self.spatial and observation.dtype == np.uint8
        self.dtype = np.uint8 if is_pixels else np.float32

    def _find_board(self, example: Game) -> Board:
        metadata = self.env.metadata
        if metadata.character_set and (metadata.board_size or metadata.spatial):
            width, height = metadata.board_size or example.board_size
            return len(metadata.character_set), height, width
        if metadata.spatial:
            raise RetroGamerError(
                "A CNN needs to know where the board is.",
                f"`spatial` is true, but nothing says which part of {self.observer}'s numbers is a board.",
                "Set character_set and board_size, or set spatial to false.",
            )
        return NO_BOARD

    def _reset(self, count: int, seed: int, max_steps: int) -> np.ndarray:
        self._max_steps = max_steps
        self._games = self._new_games(count, seed)
        return self._observe(self._games)

    def _step(self, actions: np.ndarray) -> VectorStep:
        games = self._games
        keys = [self.actions[action] for action in actions.tolist()]
        terminated = np.zeros(len(games), bool)
        truncated = np.zeros(len(games), bool)
        truncated_games = []
        with self._random:
            rewards = [self._advance(game, key) for game, key in zip(games, keys, strict=True)]
            for i, game in enumerate(games):
                if not game.playing:
                    terminated[i] = True
                    games[i] = self._new_game()
                elif steps_played(game) >= self._max_steps:
                    truncated[i] = True
                    truncated_games.append(game)
                    games[i] = self._new_game()
        return VectorStep(
            self._observe(games), np.array(rewards), terminated, truncated, self._observe(truncated_games)
        )

    def _new_games(self, count: int, seed: int) -> list[Game]:
        self._random = OwnRandom(seed)
        self._seeds = random.Random(seed)
        with self._random:
            return [self._new_game() for _ in range(count)]

    def _new_game(self) -> Game:
        if self._share_one_stream:
            return new_game(self.env.create_game)
        seed = self._seeds.randrange(*LATER_SEEDS)
        random.seed(seed)
        game = new_game(self.env.create_game, seed)
        game._random_state = random.getstate()
        return game

    def _advance(self, game: Game, key: str | None) -> float:
        if self._share_one_stream:
            return self.env.advance(game, key)
        random.setstate(game._random_state)
        reward = self.env.advance(game, key)
        game._random_state = random.getstate()
        return reward

    def _observe(self, games: Sequence[Game]) -> np.ndarray:
        observations: np.ndarray = np.empty((len(games), self.length), self.dtype)
        for i, game in enumerate(games):
            observation = as_row(self.env.observe(game), self.observer)
            require_length(observation, self.length, self.observer, self.steps)
            observations[i] = observation
        return observations
