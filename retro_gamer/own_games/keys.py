"""Find out which keys matter in an unknown game, by playing the same seeded games with and without them."""

import random
import string
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import count

from retro.game import Game

from retro_gamer.environments.engine import GameCrashed
from retro_gamer.own_games.source import Source
from retro_gamer.own_games.tryout import Key, Moment, Tryout

ARROWS = ["KEY_UP", "KEY_DOWN", "KEY_LEFT", "KEY_RIGHT"]
USUAL_KEYS = [*ARROWS, " ", "KEY_ENTER"]
OTHER_KEYS = [*string.ascii_lowercase, *string.digits]
UNUSED_KEY = "¬"  # shows what a game does with any key at all
FEWEST_STEPS = 10
MOST_STEPS = 150
STEPS_TO_JUDGE = 30
FEWEST_DEATHS = 3  # before a key is taken for a way to quit
MOST_DEATHS = 60  # before the search for a place where it is safe is given up
# The search stops after this much with nothing learned, and as much again for each found key that the code does not name.
FEWEST_GAMES = 8
FEWEST_PRESSES = 300
MOST_GAMES = 400  # however few presses they had


class Unrepeatable(Exception):
    """The same seed and keys gave two different games."""


def in_order(keys: Iterable[str]) -> list[str]:
    return sorted(keys, key=lambda key: ([*USUAL_KEYS, key].index(key), key.isupper(), key))


class KeySearch:
    """Each game is played twice, with gaps in a run of `found` keys: first UNUSED_KEY fills them, then a mixture.

    If the two differ, a binary search finds the press that did it. Of keys that do the same thing, `found` has one.
    """

    def __init__(self, tryout: Tryout, source: Source) -> None:
        self.tryout = tryout
        self.source = source
        self.found = list[str]()
        self.repeats = set[str]()  # each does what a key in `found` does
        self.pausing = set(source.pause_keys)
        self.quitting = set[str]()
        self.crashing: dict[str, GameCrashed] = {}
        self.other_keys_crash: GameCrashed | None = None
        self.other_keys_quit = False
        self.other_keys_act = False
        self.repeatable = True
        self.has_tried_all = False
        self._given_up = set[str]()
        self._presses = Counter[str]()
        self._deaths = Counter[str]()
        self._steps = FEWEST_STEPS  # a slow game has time only for short trials
        self._seeds = count()

    @property
    def unseen(self) -> list[str]:
        """Keys that the code reads, though no game showed what they do."""
        if self.has_tried_all and not self.found:
            return []  # so that code never runs
        named = self.source.named_keys
        left_out = {*self._settled, *self.quitting, *self.crashing, *self.source.quit_keys}
        left_out.update(key.upper() for key in named if key.islower())
        if not self.has_tried_all and not named.isdisjoint(ARROWS) and {"a", "d"} <= named:
            left_out.update("wasd")
        return in_order(named - left_out)

    @property
    def actions(self) -> list[str]:
        keys = [*self.found, *self.unseen]
        if self.other_keys_act and len(keys) < 2:
            keys.append(next(key for key in [" ", *OTHER_KEYS] if key not in self.source.named_keys))
        return in_order(set(keys))

    @property
    def _settled(self) -> set[str]:
        return {*self.found, *self.repeats, *self.pausing, *self._given_up}

    @property
    def _unnamed(self) -> set[str]:
        """Where there is one, there are likely to be more."""
        return {key for key in self.found if len(key) == 1} - self.source.named_keys

    def search(self) -> None:
        try:
            self._try_an_unused_key()
            self._search()
            if self.pausing and not self.found:  # it may start paused
                self.pausing.clear()
                self._search()
            self.has_tried_all = True
        except Unrepeatable:
            self.repeatable = False
            self.found.clear()
            self.repeats.clear()

    def _try_an_unused_key(self) -> None:
        nothing = self.tryout.story(0, [None] * FEWEST_STEPS)
        if self.tryout.story(0, [None] * FEWEST_STEPS) != nothing:
            raise Unrepeatable
        pressed = self.tryout.story(0, [None, *[UNUSED_KEY] * (FEWEST_STEPS - 1)])
        if pressed == nothing:
            return
        self.other_keys_crash = self.tryout.bug
        self.other_keys_quit = len(pressed) <= 3 and pressed[-1].numbers == pressed[1].numbers
        self.other_keys_act = not (self.other_keys_crash or self.other_keys_quit)

    def _search(self) -> None:
        games = 0
        presses_before = self._presses.total()
        while True:
            patience = 1 + len(self._unnamed)
            has_pressed_enough = self._presses.total() - presses_before >= patience * FEWEST_PRESSES
            if games >= patience * (FEWEST_GAMES if has_pressed_enough else MOST_GAMES):
                return
            games += 1
            settled = self._settled
            self._try_a_game(next(self._seeds))
            if self._settled != settled:
                games = 0
                presses_before = self._presses.total()

    def _try_a_game(self, seed: int) -> None:
        luck = random.Random(f"keys {seed}")  # not the game's own stream
        plan = self._plan(luck)
        usual = []
        mixed = list[Key]()
        for key, game in zip([*plan, None], self.tryout.play(seed, plan), strict=False):
            usual.append(Moment.of(game))
            mixed.append(self._choose(game, mixed, luck) if key == UNUSED_KEY and game.playing else key)
        gaps = [step for step, key in enumerate(plan[: len(usual) - 1]) if key == UNUSED_KEY]

        def differs(last_mixed: int) -> bool:
            games = self.tryout.play(seed, [*mixed[: last_mixed + 1], *plan[last_mixed + 1 :]])
            return any(Moment.of(game) != moment for game, moment in zip(games, usual, strict=False))

        if not gaps or not differs(gaps[-1]):
            self._presses.update(str(mixed[step]) for step in gaps)
            self._steps = min(2 * self._steps, MOST_STEPS)
            return
        if differs(-1):
            raise Unrepeatable
        culprit = gaps[bisect_left(gaps, True, hi=len(gaps) - 1, key=differs)]
        self._presses.update(str(mixed[step]) for step in gaps if step <= culprit)
        self._judge(seed, mixed[:culprit], str(mixed[culprit]), plan[culprit + 1 :])

    def _plan(self, luck: random.Random) -> list[Key]:
        """The gaps begin late in some games, in case a wrong key is fatal."""
        wait = int((self._steps / 2) ** luck.random()) - 1
        known: list[Key] = [*self.found, None]
        return [
            UNUSED_KEY if step >= wait and luck.random() < 0.5 else luck.choice(known) for step in range(self._steps)
        ]

    def _choose(self, game: Game, chosen: list[Key], luck: random.Random) -> str:
        """The least tried key of those that the game is showing, or that its code names, or of all."""
        showing = _hints(game)
        if any(key.isdigit() for key in self._unnamed):
            showing.update(string.digits)
        every = {*USUAL_KEYS, *OTHER_KEYS, *self.source.possible_keys} - self._settled
        pool = luck.choice([showing, self.source.named_keys, every]) - self._settled
        pool = pool or every
        shuffled = luck.sample(sorted(pool), len(pool))
        return min(shuffled, key=lambda key: self._presses[key] + chosen.count(key), default=UNUSED_KEY)

    def _judge(self, seed: int, before: list[Key], key: str, after: list[Key]) -> None:
        """The key made a difference here. It may be new, the same as another, or only a way to end the game."""

        def story(filler: Key) -> tuple[Moment, ...]:
            rest = [filler if each == UNUSED_KEY else each for each in after[:STEPS_TO_JUDGE]]
            return self.tryout.story(seed, [*before, filler, *rest])

        without = self.tryout.story(seed, [*before, None, None])
        at_once = self.tryout.story(seed, [*before, key, None])
        if at_once != without:
            has_scored = at_once[-1].numbers not in [moment.numbers for moment in without]
            if self.tryout.bug or not (at_once[-1].playing or has_scored):
                self._count_death(key, self.tryout.bug)
                return
        what = story(key)
        if what != story(key):
            raise Unrepeatable
        if what == story(None):  # the game only minds keys that it does not know
            return
        if key.isupper() and len(key) == 1 and story(key.lower()) == what:
            self.repeats.add(key)
            key = key.lower()
        same = {key, *(other for other in self.found if story(other) == what)}
        best, *others = in_order(same)
        self.found = [*(other for other in self.found if other not in same), best]
        self.repeats.update(others)
        self.quitting.discard(key)
        self.crashing.pop(key, None)

    def _count_death(self, key: str, bug: GameCrashed | None) -> None:
        """A key may be fatal at the start and fine elsewhere, as reversing is."""
        self._deaths[key] += 1
        if self._deaths[key] < FEWEST_DEATHS:
            return
        if bug:
            self.crashing[key] = bug
        elif self._steers(key):
            self.found.append(key)
        else:
            self.quitting.add(key)
        if self._deaths[key] >= MOST_DEATHS or key in self.source.quit_keys:
            self._given_up.add(key)

    def _steers(self, key: str) -> bool:
        """A direction is no way to quit, even if random play never gets to where it is safe."""
        named = self.source.named_keys - self.source.quit_keys
        return key in named and (key in ARROWS or (key in set("wasd") and set("wasd") <= named))


def _hints(game: Game) -> set[str]:
    """The characters in the game's state, on its agents, and in their short texts. A number counts as its digits."""
    values = list(game.state.values())
    for agent in game.agents[-100:]:
        values.append(getattr(agent, "character", ""))
        values += [value for value in getattr(agent, "__dict__", {}).values() if isinstance(value, str)]
    texts = {str(value) for value in values}
    shown = {character for text in texts if len(text) < 30 for character in text if " " < character <= "~"}
    return shown | {character.lower() for character in shown}
