"""Find out which keys matter in an unknown game, by playing the same seeded games with and without each."""

import random
import string
from collections.abc import Iterable, Sequence

from retro_gamer.environments.engine import GameCrashed
from retro_gamer.own_games.late_keys import UNUSED_KEY, LateKeys, Unrepeatable
from retro_gamer.own_games.source import Source
from retro_gamer.own_games.tryout import Key, Moment, Tryout

ARROWS = ["KEY_UP", "KEY_DOWN", "KEY_LEFT", "KEY_RIGHT"]
USUAL_KEYS = [*ARROWS, " ", "KEY_ENTER"]
OTHER_KEYS = [*string.ascii_lowercase, *string.digits]
STEPS = 40
PLACES = 16  # where a key must end the game, to count as a way to quit


def in_order(keys: Iterable[str]) -> list[str]:
    return sorted(keys, key=lambda key: ([*USUAL_KEYS, key].index(key), key.isupper(), key))


class KeySearch:
    """`found` has the keys that were seen to matter. Of keys that do the same thing, it has one."""

    def __init__(self, tryout: Tryout, source: Source) -> None:
        self.tryout = tryout
        self.source = source
        self.found = list[str]()
        self.repeats = set[str]()  # each does what a key in `found` does
        self.pausing = set(source.pause_keys)
        self.quitting = set[str]()
        self.crashing: dict[str, GameCrashed] = {}
        self.hanging: dict[str, GameCrashed] = {}
        self.any_key_acts = False
        self.repeatable = True
        self.has_tried_all = False
        self._places: dict[int, tuple[list[Key], tuple[Moment, ...]]] = {}

    @property
    def likely(self) -> list[str]:
        keys = dict.fromkeys([*in_order(self.source.named_keys), *USUAL_KEYS])
        return [key for key in keys if key not in self.hanging]

    @property
    def unseen(self) -> list[str]:
        """Keys that the code reads, though no game showed what they do."""
        if self.has_tried_all and not self.found:
            return []  # so that code never runs
        named = self.source.named_keys
        left_out = {*self.found, *self.repeats, *self.quitting, *self.source.quit_keys, *self.crashing, *self.hanging}
        left_out.update(self.pausing)
        left_out.update(key.upper() for key in named if key.islower())
        if not self.has_tried_all and not named.isdisjoint(ARROWS) and {"a", "d"} <= named:
            left_out.update("wasd")
        return in_order(named - left_out)

    @property
    def actions(self) -> list[str]:
        keys = [*self.found, *self.unseen]
        if self.any_key_acts and len(keys) < 2:
            keys.append(next(key for key in [" ", *OTHER_KEYS] if key not in self.source.named_keys))
        return in_order(set(keys))

    def search(self) -> None:
        """The likeliest and cheapest trials come first, since a slow game will not get to the rest."""
        others = in_order({*OTHER_KEYS, *self.source.possible_keys} - {*self.likely, *self.hanging})
        try:
            self._try_each(self.likely, games=1, steps=6)
            self._try_each([*self.likely, *others], games=2, steps=STEPS)
            if not self.found:  # one key may wake the others and show nothing itself, as on a title screen
                self.pausing.clear()
                usable = [key for key in in_order(self.source.named_keys) if self._is_usable(key)]
                self._try_each(self.likely, games=2, steps=STEPS, among=usable)
            for _ in range(2):  # "fire" or "dig" may do something only after other keys
                self._try_each(self.likely, games=6, steps=STEPS)
            late = LateKeys(self.tryout, self.found, self.repeats, self.source.named_keys)
            try:
                late.search({*self.likely, *others}, never={*self.hanging, *self.pausing})
            finally:
                self.quitting.difference_update(self.found)
                self.crashing = {key: crash for key, crash in self.crashing.items() if key not in self.found}
            self.has_tried_all = True
        except Unrepeatable:
            self.repeatable = False
            self.found.clear()
            self.repeats.clear()

    def _try_each(self, candidates: list[str], games: int, steps: int, among: Sequence[str] = ()) -> None:
        """Each game has gaps in a run of the keys found so far, and those of `among`. A candidate fills the gaps."""
        luck = random.Random(f"gaps {len(self.found)}")
        others = [*self.found, *among, None]
        share = 0.4 if self.found or among else 0.9
        plans = [[(luck.random() < share, luck.choice(others)) for _ in range(steps)] for _ in range(games)]
        self._places.clear()

        def effect(key: Key) -> tuple[int, list[GameCrashed]]:
            stories = []
            bugs = list[GameCrashed]()
            for seed, plan in enumerate(plans):
                stories.append(self.tryout.story(seed, [key if is_gap else other for is_gap, other in plan]))
                bugs += filter(None, [self.tryout.bug])
            return hash(tuple(stories)), bugs

        nothing, usual_bugs = effect(None)
        if effect(None)[0] != nothing:
            raise Unrepeatable
        any_key = effect(UNUSED_KEY)[0]
        known = {effect(key)[0] for key in self.found}
        for key in candidates:
            if key in self.found or key in self.pausing or not self._is_usable(key):
                continue
            what, bugs = effect(key)
            if len(bugs) == games and not usual_bugs:
                self.crashing[key] = bugs[0]
            elif what in (nothing, any_key):
                self.any_key_acts |= what != nothing and key not in self.source.named_keys
            elif what in known:
                self.repeats.add(key)
            elif effect(key)[0] != what:
                raise Unrepeatable
            else:
                self.found.append(key)
                known.add(what)

    def _is_usable(self, key: str) -> bool:
        """If not, it is put in `crashing` or `quitting`."""
        is_fatal, bug = self._is_always_fatal(key)
        self.quitting.discard(key)
        self.crashing.pop(key, None)
        if bug:
            self.crashing[key] = bug
        elif is_fatal and not self._steers(key):
            self.quitting.add(key)
        return key not in self.crashing and key not in self.quitting

    def _is_always_fatal(self, key: str) -> tuple[bool, GameCrashed | None]:
        """A key may be fatal at the start and fine elsewhere, so try it after others too."""
        bug = None
        tried = False
        for seed in range(PLACES if self.found else 3):
            if seed not in self._places:
                self._places[seed] = self._find_place(seed)
            lead, without = self._places[seed]
            if without[-1].playing:
                story = self.tryout.story(seed, [*lead, key, None])
                tried = True
                bug = bug or self.tryout.bug
                scored = story[-1].numbers not in [moment.numbers for moment in without]
                if story[-1].playing or (scored and not self.tryout.bug):
                    return False, None
        return tried, bug

    def _find_place(self, seed: int) -> tuple[list[Key], tuple[Moment, ...]]:
        """Keys that lead somewhere in a game, and its story if nothing is then pressed."""
        luck = random.Random(f"lead {seed}")
        held = [key for key in luck.choices([*self.found, None], k=seed) for _ in range(luck.randint(1, 4))]
        lead = held[:seed]
        without = self.tryout.story(seed, [*lead, None, None])
        if lead and not without[-1].playing:
            lead = lead[: max(0, len(without) - 4)]
            without = self.tryout.story(seed, [*lead, None, None])
        return lead, without

    def _steers(self, key: str) -> bool:
        """A direction is no way to quit, even if random play never gets to where it is safe."""
        named = self.source.named_keys - self.source.quit_keys
        return key in named and (key in ARROWS or (key in set("wasd") and set("wasd") <= named))
