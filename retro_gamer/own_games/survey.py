"""Play an unknown game at random, to find out what it draws, what changes and how it ends."""

import random
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from time import monotonic

from retro.game import Game

from retro_gamer.environments.engine import Factory, GameCrashed, OwnRandom
from retro_gamer.observation import coloured, top_agents
from retro_gamer.own_games.counters import Counters
from retro_gamer.own_games.keys import USUAL_KEYS, KeySearch, in_order
from retro_gamer.own_games.progress import Progress
from retro_gamer.own_games.rhythm import turns_per_step
from retro_gamer.own_games.source import Source
from retro_gamer.own_games.tryout import Tryout

SECONDS = 16.0  # for everything. With Python's own start, `init` then answers within 20.
SURVEY_STEPS = 12_000
SURVEY_SECONDS = 6
SURVEY_GAMES = 200
LONGEST_GAME = 2_000


class Survey:
    """Each stage has a share of the time that is left, and what it has learned by then is kept.

    `turns` and `actions` are not searched for if they are given.
    """

    def __init__(
        self, create_game: Factory, folder: Path, turns: int | None = None, actions: Sequence[str] = ()
    ) -> None:
        self.counters = Counters()
        self.drawn = set[str]()
        self.crashes = list[GameCrashed]()
        self.steps = 0
        self.games = 0
        self.endings = 0
        with OwnRandom(0), closing(Progress(SECONDS)) as progress:
            progress.start("Starting the game")
            self.tryout = Tryout(create_game, SECONDS, progress.tick)
            self.board_size = self.tryout.game.board_size
            self._look_at(self.tryout.game)
            self.source = Source(_files_of(self.tryout.game, folder))
            self.keys = KeySearch(self.tryout, self.source)

            progress.start("Trying keys")
            if turns:
                self.tryout.turns = turns
            else:
                likely = actions or in_order({*self.source.named_keys, *USUAL_KEYS})
                self.tryout.run(lambda: self._find_rhythm(likely), 0.15 * self.tryout.seconds_left)
            if not actions:
                self.tryout.run(self.keys.search, 0.6 * self.tryout.seconds_left)
            self.actions = list(actions) or self.keys.actions

            progress.start("Playing at random")
            began = monotonic()
            seconds = min(SURVEY_SECONDS, 0.95 * self.tryout.seconds_left)
            self.has_played_all = self.tryout.run(self._watch_games, seconds)
            self.steps_per_second = self.steps / max(monotonic() - began, 0.001)

    def _find_rhythm(self, keys: Sequence[str]) -> None:
        self.tryout.turns = turns_per_step(self.tryout, keys)

    def _watch_games(self) -> None:
        while self.steps < SURVEY_STEPS and self.games < SURVEY_GAMES:
            self._watch_a_game()

    def _watch_a_game(self) -> None:
        luck = random.Random(f"keys {self.games}")
        seed, is_second_time = divmod(self.games, 2)
        choices = [*self.actions, None]
        hold = luck.choice([1, 1, 4])  # holding a key for a while gets further from the start
        keys = (key for _ in range(LONGEST_GAME // hold) for key in [luck.choice(choices)] * hold)
        self.counters.start_game(bool(is_second_time))
        for step, game in enumerate(self.tryout.play(seed, keys)):
            if step == 0:
                self.games += 1
            else:
                self.steps += 1
            self._look_at(game)
        self.crashes += filter(None, [self.tryout.crash])
        if not game.playing and not self.tryout.bug:
            self.endings += 1

    def _look_at(self, game: Game) -> None:
        self.counters.watch(game)
        self.drawn.update(coloured(agent, position) for position, agent in top_agents(game).items())


def _files_of(game: Game, folder: Path) -> list[Path]:
    """The game's own, and not others that are left over beside it. Its keys may be read by one of retro's agents."""
    if hasattr(game, "_modules"):
        files = {Path(module.__file__) for module in game._modules.loaded.values()}
    else:
        imported = {getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())}
        files = {file for file in folder.rglob("*.py") if str(file) in imported}
    for kind in set(map(type, game.agents)):
        if code := getattr(getattr(kind, "handle_keystroke", None), "__code__", None):
            files.add(Path(code.co_filename))
    return sorted(file for file in files if file.is_file())
