"""Play an unknown game at random, to find out what it draws, what changes and how it ends."""

import random
import time
from collections import Counter, defaultdict
from pathlib import Path

from retro.game import Game

from retro_gamer.environments.engine import Factory, GameCrashed, OwnRandom, new_game
from retro_gamer.environments.score import as_number, owners
from retro_gamer.observation import coloured, top_agents
from retro_gamer.own_games.keys import KeySearch, Tryout
from retro_gamer.own_games.source import Source

SURVEY_STEPS = 12_000
SURVEY_SECONDS = 6
SURVEY_GAMES = 200
LONGEST_GAME = 2_000


class Survey:
    """`changes` says how often each number, by name, "rose" and "fell"."""

    def __init__(self, create_game: Factory, folder: Path, turns_per_step: int | None = None) -> None:
        self.changes: dict[str, Counter[str]] = defaultdict(Counter)
        self.drawn = set[str]()
        self.state_keys = set[str]()
        self.crashes = list[GameCrashed]()
        self.steps = self.games = self.endings = 0
        with OwnRandom(0):
            game = new_game(create_game, 0)
            self.tryout = Tryout(create_game)
            self.board_size = game.board_size
            self.source = Source(_files_of(game, folder))
            self.keys = KeySearch(self.tryout, self.source.keys, turns_per_step)
            deadline = time.process_time() + SURVEY_SECONDS
            while self.steps < SURVEY_STEPS and self.games < SURVEY_GAMES and time.process_time() < deadline:
                self.watch_a_game()

    def watch_a_game(self) -> None:
        luck = random.Random(f"keys {self.games}")
        before = None
        hold = luck.choice([1, 1, 4])  # holding a key for a while gets further from the start
        keys = (key for _ in range(LONGEST_GAME // hold) for key in [luck.choice([*self.keys.found, None])] * hold)
        for game in self.tryout.play(self.games, keys):
            now = _numbers(game)
            for name, value in now.items():
                change = 0 if before is None else value - before.get(name, 0 if name in game.state else value)
                self.changes[name].update(["rose"] if change > 0 else ["fell"] if change < 0 else [])
            self.state_keys.update(game.state)
            self.drawn.update(coloured(agent, position) for position, agent in top_agents(game).items())
            before = now
            self.steps = self.steps + 1
        self.games += 1
        self.crashes += filter(None, [self.tryout.crash])
        self.endings += not game.playing and not self.tryout.bug


def _files_of(game: Game, folder: Path) -> list[Path]:
    modules = game._modules.loaded.values() if hasattr(game, "_modules") else []
    files = {Path(module.__file__) for module in modules} | set(sorted(folder.glob("*.py"))[:50])
    return sorted(file for file in files if file.is_file())


def _numbers(game: Game) -> dict[str, float]:
    found = {
        key: number
        for key, value in game.state.items()
        if isinstance(key, str) and (number := as_number(value)) is not None
    }
    kinds = Counter(map(type, game.agents))
    for label, owner in owners(game):
        if kinds[type(owner)] <= 1 and getattr(owner, "name", label) == label:
            for attribute, value in [*vars(type(owner)).items(), *getattr(owner, "__dict__", {}).items()]:
                if type(value) in (int, float) and not attribute.startswith("_") and not attribute.isupper():
                    found[f"{label}.{attribute}"] = value
    return found
