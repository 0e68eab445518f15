"""Find keys that matter only now and then, such as the letter on whichever target is showing."""

import random
import string
from bisect import bisect_left
from collections import Counter
from itertools import count

from retro.game import Game

from retro_gamer.own_games.tryout import Key, Moment, Tryout

UNUSED_KEY = "¬"  # shows what a game does with any key at all
STEPS = 150
# The search stops after this much with no find, and as much again for each found key that the code does not name.
FEWEST_GAMES = 6
FEWEST_PRESSES = 100
MOST_GAMES = 30  # however few presses they had
FIRST_SEED = 100


class Unrepeatable(Exception):
    """The same seed and keys gave two different games."""


class LateKeys:
    """Each game is played twice, with gaps in a run of `found` keys: first UNUSED_KEY fills them, then a mixture.

    If the two differ, a binary search finds the press that did it. What is learned is added to `found` and `repeats`.
    """

    def __init__(self, tryout: Tryout, found: list[str], repeats: set[str], named: set[str]) -> None:
        self.tryout = tryout
        self.found = found
        self.repeats = repeats
        self.named = named
        self.fatal = set[str]()
        self.presses = Counter[str]()
        self.seeds = count(FIRST_SEED)

    def search(self, candidates: set[str], never: set[str]) -> None:
        self.fatal.update(never)
        while key := self._find_one(candidates):
            self.found.append(key)

    @property
    def unnamed(self) -> set[str]:
        """Where there is one, there are likely to be more."""
        return {key for key in self.found if len(key) == 1} - self.named

    def _find_one(self, candidates: set[str]) -> str | None:
        patience = 1 + len(self.unnamed)
        enough_presses = self.presses.total() + patience * FEWEST_PRESSES
        for games in range(patience * MOST_GAMES):
            if games >= patience * FEWEST_GAMES and self.presses.total() >= enough_presses:
                break
            if key := self._try_a_game(next(self.seeds), candidates):
                return key
        return None

    def _try_a_game(self, seed: int, candidates: set[str]) -> str | None:
        luck = random.Random(f"keys {seed}")  # not the game's own stream
        wait = int((STEPS / 2) ** luck.random())  # in case a wrong key is fatal
        plan = [luck.choice([*self.found, None]) if luck.random() < 0.5 else UNUSED_KEY for _ in range(STEPS)]
        plan[:wait] = [None if key == UNUSED_KEY else key for key in plan[:wait]]
        usual = []
        mixed = []
        for key, game in zip([*plan, None], self.tryout.play(seed, plan), strict=False):
            usual.append(Moment.of(game))
            mixed.append(self._choose(game, candidates, luck) if key == UNUSED_KEY and game.playing else key)

        def differs(steps_mixed: int) -> bool:
            keys = [*mixed[:steps_mixed], *plan[steps_mixed:]]
            return any(
                Moment.of(game) != moment for game, moment in zip(self.tryout.play(seed, keys), usual, strict=False)
            )

        if not differs(len(mixed)):
            return None
        if differs(0):
            raise Unrepeatable
        step = bisect_left(range(len(mixed)), True, key=differs) - 1
        return self._judge(seed, mixed[:step], str(mixed[step]), plan[step + 1 :])

    def _choose(self, game: Game, candidates: set[str], luck: random.Random) -> str:
        """The least tried key: usually of those that the game is showing, or that its code names."""
        settled = {*self.found, *self.repeats, *self.fatal}
        hints = _hints(game)
        if any(key.isdigit() for key in self.unnamed):
            hints.update(string.digits)
        pool = (hints | self.named) - settled
        if not pool or luck.random() < 0.3:
            pool = candidates - settled
        key = min(sorted(pool), key=lambda key: self.presses[key] + luck.random(), default=UNUSED_KEY)
        self.presses[key] += 1
        return key

    def _judge(self, seed: int, before: list[Key], key: str, after: list[Key]) -> str | None:
        """The key, if what it does here is new, and is neither a crash nor a way to quit."""

        def story(key: Key) -> tuple[Moment, ...]:
            return self.tryout.story(seed, [*before, key, *after[: STEPS // 5]])

        at_once = self.tryout.story(seed, [*before, key, None])
        scored = at_once[-1].numbers != at_once[len(before)].numbers
        if self.tryout.bug or not (at_once[-1].playing or scored):
            self.fatal.add(key)
            return None
        what = story(key)
        if what != story(key):
            raise Unrepeatable
        if what == story(None):  # the game only minds keys that it does not know
            return None
        if any(story(other) == what for other in self.found):
            self.repeats.add(key)
            return None
        return key.lower() if len(key) == 1 and story(key.lower()) == what else key


def _hints(game: Game) -> set[str]:
    """The characters in the game's state, on its agents, and in their short texts. A number counts as its digits."""
    values = list(game.state.values())
    for agent in game.agents[-100:]:
        values.append(getattr(agent, "character", ""))
        values += [value for value in getattr(agent, "__dict__", {}).values() if isinstance(value, str)]
    texts = {str(value) for value in values}
    shown = {character for text in texts if len(text) < 30 for character in text if " " < character <= "~"}
    return shown | {character.lower() for character in shown}
