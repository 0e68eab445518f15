"""Play seeded games of an unknown game, which may be slow, may crash, and may never finish a turn."""

import random
from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import NamedTuple

from retro.game import Game

from retro_gamer._support.errors import RetroGamerError, place_of
from retro_gamer._support.guard import NeverFinished, call_until
from retro_gamer.environments.engine import Factory, GameCrashed, new_game, play_step
from retro_gamer.environments.loading.surroundings import leave_abandoned
from retro_gamer.environments.score import as_number
from retro_gamer.observation import coloured, top_agents

HANG_SECONDS = 3.0
Key = str | None


class OutOfTime(Exception):
    """A stage of the survey has had its share."""


class Moment(NamedTuple):
    """What a player would see, leaving out text."""

    playing: bool
    numbers: tuple[float | None, ...]
    board: int

    @classmethod
    def of(cls, game: Game) -> "Moment":
        board = tuple((position, coloured(agent, position)) for position, agent in top_agents(game).items())
        return cls(game.playing, tuple(map(as_number, game.state.values())), hash(board))


class Tryout:
    """A crash only ends one game, and is left in `crash`. `on_tick` is called many times a second."""

    def __init__(self, create_game: Factory, seconds: float, on_tick: Callable[[], None]) -> None:
        self.create_game = create_game
        self.on_tick = on_tick
        self.deadline = monotonic() + seconds
        self.stage_deadline = self.deadline
        self.turns = 1
        self.games = 0
        self.crash: GameCrashed | None = None
        self.is_making = False
        self.seconds_to_make = 0.0
        self.game = self._new_game(0)
        self._last_seen = (0, 0)  # a game, and its turn
        self._last_progress = monotonic()

    @property
    def seconds_left(self) -> float:
        return self.deadline - monotonic()

    @property
    def bug(self) -> GameCrashed | None:
        return self.crash if self.crash and not self.crash.ending else None

    def run(self, stage: Callable[[], None], seconds: float) -> bool:
        """Whether `stage`, which plays games, finished in time. Raises GameCrashed if a turn hangs."""
        self.stage_deadline = monotonic() + seconds
        self._last_progress = monotonic()
        try:
            call_until(stage, self._should_give_up)
        except OutOfTime:
            return False
        except NeverFinished as error:
            if self.seconds_left > 0:
                raise self._hang(error) from None
            return False
        finally:
            leave_abandoned()
        return True

    def play(self, seed: int, keys: Iterable[Key]) -> Iterator[Game]:
        """The game at the start, and after each key."""
        self._check_time()
        game = self._new_game(seed)
        self.crash = None
        yield game
        for key in keys:
            if not game.playing:
                return
            self._check_time()
            try:
                play_step(game, key, self.turns)
            except RetroGamerError as error:
                self.crash = error if isinstance(error, GameCrashed) else GameCrashed(*error.args)
                game.end()
            yield game

    def story(self, seed: int, keys: Iterable[Key]) -> tuple[Moment, ...]:
        return tuple(map(Moment.of, self.play(seed, keys)))

    def _new_game(self, seed: int) -> Game:
        if self.seconds_to_make > self.seconds_left:
            raise OutOfTime
        began = monotonic()
        random.seed(seed)
        self.games += 1
        self.is_making = True
        self.game = new_game(self.create_game, seed)
        self.is_making = False
        self.seconds_to_make = monotonic() - began
        return self.game

    def _check_time(self) -> None:
        if monotonic() > self.stage_deadline:
            raise OutOfTime

    def _should_give_up(self) -> bool:
        self.on_tick()
        seen = (self.games, self.game.turn_number)
        if seen != self._last_seen:
            self._last_seen = seen
            self._last_progress = monotonic()
        patience = HANG_SECONDS + 2 * self.seconds_to_make
        return monotonic() > self._last_progress + patience or self.seconds_left <= 0

    def _hang(self, error: NeverFinished) -> GameCrashed:
        keys = self.game.input_source.actions
        key = keys[-1] if keys else None
        when = "while it is being made" if self.is_making else f"on turn {self.game.turn_number}, after the key {key!r}"
        return GameCrashed(
            f"The game hangs {when}.",
            f"After {HANG_SECONDS:g} seconds it was still\n  {place_of(error)}",
            "Training would freeze there. Look for a loop that may never end, such as a search for an empty cell, "
            "or one that waits for a key: keys arrive only between turns. "
            "If only that key does it, list the others as the game's `actions`.",
        )
