"""Follow each of a game's numbers through random play."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from retro.game import Game

from retro_gamer.environments.score import as_number, owners


@dataclass
class Behaviour:
    """How often one number changed. What a game's first step sets up is not a change."""

    is_in_state: bool = False
    rose: int = 0
    fell: int = 0
    appeared: int = 0
    changed_at_the_end: int = 0
    depends_on_keys: bool = False

    @property
    def changes(self) -> int:
        return self.rose + self.fell + self.appeared


class Counters:
    """Show it each position of each game. Each seed should be played twice running, with different keys."""

    def __init__(self) -> None:
        self.by_name: dict[str, Behaviour] = defaultdict(Behaviour)
        self.keys_change_length = False
        self._this_game: list[dict[str, float]] = []
        self._twin: list[dict[str, float]] = []

    def start_game(self, has_same_seed: bool) -> None:
        self._twin = self._this_game if has_same_seed else []
        self._this_game = []

    def watch(self, game: Game) -> None:
        step = len(self._this_game)
        now = _numbers(game)
        for name, value in now.items():
            behaviour = self.by_name[name]
            behaviour.is_in_state |= name in game.state
            if step < len(self._twin) and self._twin[step].get(name) != value:
                behaviour.depends_on_keys = True
        if step > 1 or (step == 1 and not game.playing):
            self._count_changes(game, self._this_game[-1], now)
        if not game.playing and step + 1 < len(self._twin):
            self.keys_change_length = True
        self._this_game.append(now)

    def _count_changes(self, game: Game, before: dict[str, float], now: dict[str, float]) -> None:
        for name, value in now.items():
            behaviour = self.by_name[name]
            if value == before.get(name, 0 if name in game.state else value):
                continue
            if name not in before:
                behaviour.appeared += 1
            elif value > before[name]:
                behaviour.rose += 1
            else:
                behaviour.fell += 1
            if not game.playing:
                behaviour.changed_at_the_end += 1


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
