"""A retro game as a learning environment: reset, step, observe."""

import copy
import math
import os
import random
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
from retro.game import Game

from retro_gamer._support.errors import RetroGamerError, did_you_mean
from retro_gamer.environments.engine import Factory, GameCrashed, OwnRandom, new_game, play_step, steps_played
from retro_gamer.environments.gymnasium_adapter import GymnasiumAdapter
from retro_gamer.environments.loading.functions import GameFunction
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.environments.score import look_up, require_number, state_number
from retro_gamer.observation import encode_board, read_board

REWARD_SEARCH_TURNS = 20_000
CHARACTER_SEARCH_TURNS = 2_000
PATIENCE_SECONDS = 4  # of the processor's time, for either search
LATER_SEEDS = (10**9, 10**10)  # for games with no seed of their own: far from the seeds of test games
LONGEST_RANDOM_GAME = 1_000


class GameEnvironment:
    """Plays one game at a time. `game` is the current one, and `metadata` has any blanks filled in."""

    def __init__(self, create_game: Factory, metadata: GameMetadata, observe_state: Sequence[str] = ()) -> None:
        observe_state = [observe_state] if isinstance(observe_state, str) else list(observe_state or ())
        function = metadata.observation_function
        if function is not None and observe_state:
            raise RetroGamerError(
                "Both observation_function and observe_state are set.",
                "observe_state adds numbers to the built-in observation, which an observation_function replaces.",
                f"Remove observe_state, and have the function read {observe_state} from game.state.",
            )
        self.create_game = create_game
        self.metadata = metadata
        self.observe_state = observe_state
        self.actions = list(metadata.actions)
        self.game: Game = None
        self._crash: GameCrashed | None = None
        self._seeds = random.Random()
        scoring = metadata.reward_function
        self._reward_function = GameFunction(scoring, "reward function", metadata.folder) if scoring else None
        with OwnRandom(0):
            example = new_game(create_game, 0)
            self._find_state_keys()
            if function is None:
                self._find_board(*example.board_size)
            self.observe = observer(self.metadata, observe_state)
            self.observe.find(example)
            self.score(example)

    @classmethod
    def load(cls, game: str | os.PathLike[str], **changes: Any) -> "GameEnvironment":
        """The environment of a built-in game, a module, a folder or a script. `changes` replace keys of its table."""
        metadata = GameMetadata.from_pyproject(game, **changes)
        return cls(metadata.load_factory(), metadata)

    def reset(self, seed: int | None = None) -> Any:
        """Start a new game and return its first observation. A seed fixes this game and those after it."""
        if seed is None:
            seed = self._seeds.randrange(*LATER_SEEDS)
        else:
            self._seeds.seed(f"after {seed}")
        self._random = OwnRandom(seed)
        with self._random:
            self.game = new_game(self.create_game, int(seed))
        return self.observe(self.game)

    def step(self, action: str | None) -> tuple[Any, float, bool]:
        """Press a key (None presses nothing). Returns the observation, the reward, and whether the game ended."""
        if action is not None and action not in self.actions:
            raise RetroGamerError(
                f"{action!r} is not one of this game's actions.",
                f"The actions are {self.actions}, or None to press nothing.",
                f"{did_you_mean(action, self.actions)}Pass one of them, or add the key to the game's `actions`.",
            )
        if self.game is None or not self.game.playing:
            raise RetroGamerError(
                "There is no game to step.",
                "No game has been started yet." if self.game is None else "The last step ended the game.",
                "Call env.reset() to start one.",
            )
        with self._random:
            reward = self.advance(self.game, action)
        return self.observe(self.game), reward, not self.game.playing

    def advance(self, game: Game, key: str | None) -> float:
        """Play one step of any game of this kind, and return the reward. The caller looks after `random`."""
        before = self.score(game)
        play_step(game, key, self.metadata.turns_per_step, self.metadata.ends_on)
        return float(self.score(game) - before)

    def score(self, game: Game) -> float:
        """The reward function's value or, with none, the `reward` key's."""
        if self._reward_function is None:
            return state_number(game, self.metadata.reward)
        return require_number(self._reward_function(game), "the reward function", game)

    @property
    def steps(self) -> int:
        """How many the current game has had."""
        return steps_played(self.game)

    @property
    def steps_per_second(self) -> float:
        """The speed at which a person plays."""
        return self.game.framerate / self.metadata.turns_per_step

    def seen_through(self, observation_function: str | Callable[[Game], Any]) -> "GameEnvironment":
        """The same game with another observation. That is taken to hold no board, unless a CNN is to read it."""
        metadata = replace(self.metadata, observation_function=observation_function)
        if not metadata.spatial:
            metadata.character_set = metadata.board_size = None
        return GameEnvironment(self.create_game, metadata)

    def paid_by(self, reward_function: str | Callable[[Game], float]) -> "GameEnvironment":
        """The same game with another reward. The function returns the total so far."""
        metadata = replace(self.metadata, reward_function=reward_function)
        return GameEnvironment(self.create_game, metadata, self.observe_state)

    def copy(self) -> "GameEnvironment":
        """Another environment for the same game, which plays its own episodes."""
        other = copy.copy(self)
        other.game = None
        other._seeds = random.Random()
        return other

    def to_gymnasium(self, render_mode: str | None = None) -> GymnasiumAdapter:
        """The same game behind Gymnasium's interface. It renders as "ansi" or "rgb_array"."""
        return GymnasiumAdapter(self, render_mode)

    def _random_play(self, turns: int) -> Iterator[Game]:
        """A crash here only ends that game: it is reported when someone really plays."""
        keys = random.Random(0)
        metadata = self.metadata
        game = None
        for n in range(max(turns // metadata.turns_per_step, LONGEST_RANDOM_GAME)):
            if game is None or not game.playing or steps_played(game) >= LONGEST_RANDOM_GAME:
                random.seed(n)
                game = new_game(self.create_game, n)
            else:
                try:
                    play_step(game, keys.choice(metadata.choices), metadata.turns_per_step, metadata.ends_on)
                except GameCrashed as crash:
                    self._crash = self._crash or crash
                    game.end()
            yield game

    def _find_state_keys(self) -> None:
        wanted = list(self.observe_state)
        if self._reward_function is None:
            wanted.insert(0, self.metadata.reward)
        seen: set[str] = set()
        deadline = time.process_time() + PATIENCE_SECONDS
        is_slow = False
        turns = 0
        for game in self._random_play(REWARD_SEARCH_TURNS):
            seen.update(game.state, (key for key in wanted if look_up(game, key) is not None))
            if seen.issuperset(wanted):
                for key in wanted:
                    state_number(game, key)
                return
            turns += self.metadata.turns_per_step
            if is_slow := time.process_time() > deadline:
                break
        key = next(key for key in wanted if key not in seen)
        setting = "reward" if key == self.metadata.reward else "observe_state"
        found = f"In {turns:,} turns of random play, the keys of game.state were {sorted(seen, key=str)}."
        fix = f"{did_you_mean(key, seen)}Set `{setting}` to one of them, or start the game with {key!r} at 0."
        is_misspelt = get_close_matches(key.lower(), [str(name).lower() for name in seen], cutoff=0.8)
        if is_slow and not is_misspelt:
            warnings.warn(f"The {setting} key {key!r} counts as 0 until it appears. {found} {fix}", stacklevel=4)
            return
        if self._crash and not is_misspelt:  # which may be why the key never came
            raise self._crash
        raise RetroGamerError(f"The game has no {setting} key {key!r}.", found, fix)

    def _find_board(self, width: int, height: int) -> None:
        if self.metadata.board_size not in (None, (width, height)):
            raise RetroGamerError(
                "`board_size` does not match the game.",
                f"It says {self.metadata.board_size}, but the game's board is {width} wide and {height} high.",
                "Remove `board_size`: the built-in observation finds it from the game.",
            )
        characters = self.metadata.character_set
        if characters is None:
            characters = self._find_characters() or None
        self.metadata = replace(self.metadata, board_size=(width, height), character_set=characters)

    def _find_characters(self) -> list[str]:
        """It plays every turn however slow that is, since a run resumes only with the same characters."""
        characters = set[str]()
        deadline = time.process_time() + PATIENCE_SECONDS
        for game in self._random_play(CHARACTER_SEARCH_TURNS):
            characters.update(read_board(game).cells.values())
            if time.process_time() > deadline:
                deadline = math.inf
                warnings.warn(
                    f"This game is slow, and is being played for {CHARACTER_SEARCH_TURNS:,} turns to find its "
                    "characters. Give it a `character_set` to skip that.",
                    stacklevel=5,
                )
        return sorted(character for character in characters if character.strip())


def observer(metadata: GameMetadata, observe_state: Sequence[str]) -> GameFunction:
    """The game's observation function or, with none, the encoded board and then the `observe_state` keys."""
    function = metadata.observation_function or partial(_encode, metadata.character_set or (), observe_state)
    return GameFunction(function, "observation function", metadata.folder)


def _encode(characters: Sequence[str], observe_state: Sequence[str], game: Game) -> np.ndarray:
    extras = np.array([state_number(game, key) for key in observe_state], dtype=np.float32)
    return np.concatenate([encode_board(game, characters), extras])
