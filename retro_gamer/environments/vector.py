"""What a DQN plays: many retro games, or many Gymnasium environments, a step of each at a time."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.engine import OwnRandom, new_game, steps_played
from retro_gamer.environments.game_environment import LATER_SEEDS, GameEnvironment
from retro_gamer.environments.loading.functions import name_of


class Turn(NamedTuple):
    """One step of every game. A game that stopped has already started again."""

    observations: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    capped: np.ndarray
    last_observations: np.ndarray  # of just the capped games: where their step really led


class World:
    """Subclasses say how to start, step and observe one kind of game."""

    actions: list[Any]
    board: tuple[int, int, int]  # (planes, height, width) at the start of an observation; zeros when there is none
    spatial: bool
    observer: str  # what to blame for a bad observation
    length: int | None = None
    dtype: type = np.float32

    def begin(self, count: int, seed: int) -> list[Any]:
        raise NotImplementedError

    def advance(self, actions: Sequence[int]) -> tuple[list[float], list[bool], list[bool], list[Any]]:
        """Returns rewards, terminated, capped, and the last position of each capped game. Updates `positions`."""
        raise NotImplementedError

    def observe(self, position: Any) -> Any:
        raise NotImplementedError

    def meaning(self) -> dict[str, Any]:
        """Whatever else gives the network's numbers their meaning."""
        return {}

    def start(self, count: int, seed: int, max_steps: int) -> np.ndarray:
        self.max_steps, self.steps = max_steps, 0
        self.positions = self.begin(count, seed)
        return self.stack(self.positions)

    def step(self, actions: np.ndarray) -> Turn:
        self.steps += len(actions)
        rewards, terminated, capped, last = self.advance(actions.tolist())
        if not math.isfinite(sum(rewards)):
            raise RetroGamerError(
                "A reward is not a finite number.",
                f"It was {sum(rewards)} on step {self.steps}.",
                "Look for a division by zero.",
            )
        return Turn(
            self.stack(self.positions), np.array(rewards), np.array(terminated), np.array(capped), self.stack(last)
        )

    def stack(self, positions: Sequence[Any]) -> np.ndarray:
        """Observe each position, and check that a network can read the result."""
        rows: np.ndarray = np.empty((len(positions), self.length or 0), self.dtype)
        for i, position in enumerate(positions):
            seen = self.observe(position)
            if type(seen) is not np.ndarray or seen.shape != (self.length,) or seen.dtype.kind not in "biuf":
                self.inspect(seen)
                if rows.shape[1] != self.length:
                    rows = np.empty((len(positions), len(seen)), self.dtype)
            rows[i] = seen
        if self.dtype is np.float32 and not np.isfinite(rows).all():
            row, place = np.argwhere(~np.isfinite(rows))[0]
            raise RetroGamerError(
                "The observation is not finite.",
                f"Number {place} (counting from 0) was {rows[row, place]} on step {self.steps}. That would spoil every weight.",
                f"Look in {self.observer} for a division by zero, or an infinite distance.",
            )
        return rows

    def inspect(self, seen: Any) -> None:
        """Learn the length from the first observation, and object to anything else that is unusual."""
        if not isinstance(seen, np.ndarray) or seen.dtype.kind not in "biuf":
            raise RetroGamerError(
                "The observation is not an array of numbers.",
                f"{self.observer} returned {seen!r:.80}. A Q-table can use that, but a network needs a numpy array.",
                "Return np.array(numbers, dtype=np.float32).",
            )
        if seen.ndim != 1 or not seen.size:
            raise RetroGamerError(
                "The observation is not 1-D." if seen.size else "The observation is empty.",
                f"{self.observer} returned an array of shape {seen.shape}. The trainer needs one flat row of numbers.",
                "Return observation.ravel(). A CNN gets its board back from character_set and board_size.",
            )
        if self.length is None and len(seen) < math.prod(self.board):
            planes, height, width = self.board
            raise RetroGamerError(
                "The observation is shorter than its board.",
                f"It has {len(seen)} numbers, but a {width}×{height} board of {planes} characters takes {math.prod(self.board)}.",
                f"Make board_size and character_set describe the board that {self.observer} encodes, or remove them.",
            )
        if self.length not in (None, len(seen)):
            raise RetroGamerError(
                "The observation changed length during training.",
                f"It had {self.length} numbers at the start and {len(seen)} on step {self.steps}. A network has a fixed "
                "number of inputs, so every observation must be the same length.",
                f"Look in {self.observer} for a list that grows or shrinks as the game goes on.",
            )
        if self.length is None and self.spatial and seen.dtype == np.uint8:
            self.dtype = np.uint8  # pixels
        self.length = len(seen)


class Games(World):
    """Retro games. A position is a Game."""

    def __init__(self, env: GameEnvironment) -> None:
        metadata = env.metadata
        self.env, self.actions, self.spatial = env, metadata.choices, metadata.spatial
        self.observer = name_of(metadata.observation_function or "the built-in observation").replace(":", ".")
        # A stream of `random` for each game makes a crash repeatable, but costs two Snake steps every step.
        # Our games and retro's do without.
        self.share_one_stream = name_of(getattr(env.create_game, "func", env.create_game)).startswith(
            ("retro.", "retro_gamer.")
        )
        self.board = (0, 0, 0)
        if metadata.character_set and (metadata.board_size or metadata.spatial):
            width, height = metadata.board_size or self.begin(1, 0)[0].board_size
            self.board = (len(metadata.character_set), height, width)
        elif metadata.spatial:
            raise RetroGamerError(
                "A CNN needs to know where the board is.",
                f"`spatial` is true, but nothing says which part of {self.observer}'s numbers is a board.",
                "Set character_set and board_size, or set spatial to false.",
            )

    def meaning(self) -> dict[str, Any]:
        metadata = self.env.metadata
        return {
            "reward": name_of(metadata.reward_function or metadata.reward),
            "character_set": metadata.character_set if any(self.board) else None,
            "observe_state": self.env.observe_state,
            "turns_per_step": metadata.turns_per_step,
        }

    def begin(self, count: int, seed: int) -> list[Any]:
        self.random = OwnRandom(seed)
        self.seeds = random.Random(seed)
        with self.random:
            return [self.new_game() for _ in range(count)]

    def new_game(self) -> Any:
        if self.share_one_stream:
            return new_game(self.env.create_game)
        random.seed(seed := self.seeds.randrange(*LATER_SEEDS))
        game = new_game(self.env.create_game, seed)
        game._random_state = random.getstate()
        return game

    def advance_alone(self, game: Any, key: str | None) -> float:
        random.setstate(game._random_state)
        reward = self.env.advance(game, key)
        game._random_state = random.getstate()
        return reward

    def advance(self, actions: Sequence[int]) -> tuple[list[float], list[bool], list[bool], list[Any]]:
        games, advance = self.positions, self.env.advance if self.share_one_stream else self.advance_alone
        with self.random:  # once for all the games
            rewards = [advance(game, self.actions[action]) for game, action in zip(games, actions, strict=True)]
            terminated = [not game.playing for game in games]
            capped = [bool(game.playing) and steps_played(game) >= self.max_steps for game in games]
            self.positions = [
                self.new_game() if ended or cap else game
                for game, ended, cap in zip(games, terminated, capped, strict=True)
            ]
        return rewards, terminated, capped, [game for game, cap in zip(games, capped, strict=True) if cap]

    def observe(self, position: Any) -> Any:
        return self.env.observe(position)


class GymnasiumEnvs(World):
    """Gymnasium environments. A position is an observation as the environment gives it."""

    observer = "the environment"

    def __init__(self, make_env: Callable[[], Any]) -> None:
        self.make_env, self.envs = make_env, [make_env()] if callable(make_env) else []
        action_space, space = (
            getattr(self.envs[0], name, None) if self.envs else None for name in ("action_space", "observation_space")
        )
        shape = getattr(space, "shape", None)
        if type(action_space).__name__ != "Discrete" or shape is None or len(shape) > 3:
            raise RetroGamerError(
                "A DQN needs discrete actions, and a vector or an image to look at.",
                f"The action space is {action_space}, and the observation space is {space}.",
                "Pass a function that makes the environment, such as lambda: gym.make('CartPole-v1'), wrapped if need be.",
            )
        self.read_spaces(action_space, space)

    def read_spaces(self, action_space: Any, space: Any) -> None:
        self.actions = list(range(action_space.start, action_space.start + action_space.n))
        self.spatial, self.shape = len(space.shape) > 1, space.shape
        self.states = range(space.start, space.start + space.n) if type(space).__name__ == "Discrete" else None
        self.planes_last = len(self.shape) == 3 and self.shape[2] <= min(4, self.shape[0])
        a, b, c = (1, *self.shape)[-3:] if self.spatial else (0, 0, 0)
        self.board = (c, a, b) if self.planes_last else (a, b, c)
        self.dtype = np.uint8 if self.spatial and space.dtype == np.uint8 else np.float32

    def begin(self, count: int, seed: int) -> list[Any]:
        self.envs += [self.make_env() for _ in range(count - len(self.envs))]
        self.ages = [0] * count
        return [self.envs[i].reset(seed=seed + i)[0] for i in range(count)]

    def advance(self, actions: Sequence[int]) -> tuple[list[float], list[bool], list[bool], list[Any]]:
        rewards, terminated, capped, last = [], [], [], []
        for i, action in enumerate(actions):
            self.positions[i], reward, ended, truncated, _ = self.envs[i].step(self.actions[action])
            self.ages[i] += 1
            rewards.append(float(reward))
            terminated.append(bool(ended))
            capped.append(not ended and bool(truncated or self.ages[i] >= self.max_steps))
            if capped[-1]:
                last.append(np.array(self.positions[i]))
            if ended or capped[-1]:
                self.positions[i], self.ages[i] = self.envs[i].reset()[0], 0
        return rewards, terminated, capped, last

    def observe(self, position: Any) -> Any:
        if self.states is not None:
            return np.equal(self.states, position)
        seen = np.asarray(position)
        return (seen.transpose(2, 0, 1) if self.planes_last else seen).ravel()
