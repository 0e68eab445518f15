"""Guess which of a game's numbers is its score, from what each is called and how it behaves."""

import re
from enum import IntEnum

from retro_gamer.own_games.counters import Counters

# Each is matched against a name in lower case, with spaces between its words.
SCORE = re.compile(r"reward|score|\b(points?|pts)\b")
PRIZE = re.compile(r"\b(coin|gold|kill|eaten|caught|collected|money|cash|xp\b|exp\b|experience|defeated|destroyed)")
LEVEL = re.compile(r"\b(level|stage|floor|wave|round)")
LIVES = re.compile(r"\b(lives?|life|health|hp|hit ?points|hearts)\b")
WIN = re.compile(r"\b(wins?|won|victory|goals?|solved)\b")
RIVAL = re.compile(r"\b(enemy|cpu|computer|opponent|ai|bot)\b")
NEVER = re.compile(  # records, targets, settings and places
    r"high|best|record|(?<!score) left$|\b(hi|top|max|maximum|min|last|prev|previous|old|per|to|needed|required|target|"
    r"remaining|value|cost|price|multiplier|timer|cooldown|speed|rate|chance|spawn|d?[xyz]|row|col|pos|position|index)\b"
)
NO_ACHIEVEMENT = re.compile(  # clocks, effort and misfortune
    r"\b(time|second|sec|tick|turn|frame|step|move|clock|age|day|jump|press|attempt|tries|guess|shots|fired|"
    r"miss|missed|death|died|dead|loss|lost|damage|hits taken|hurt|crash|collision|mistake|error|wrong|fail|failed|"
    r"penalty|penalties|strike|dropped|escaped|spawned|hunger|over|started|paused)(s|es)?\b"
)


class Kind(IntEnum):
    """The best comes first."""

    SCORE = 0
    PRIZE = 1
    STILL_SCORE = 2  # it never changed, though the code adds to it
    COUNT = 3
    LEVEL = 4
    STILL_COUNT = 5
    SURVIVAL_COUNT = 6  # such as pipes passed: it goes by the clock, but the player must last
    LIVES = 7
    DEAD_SCORE = 8


def rank(counters: Counters, raised: set[str]) -> dict[str, Kind]:
    """The numbers that could be the reward, the likeliest first. `raised` are those that the code adds to."""
    kinds = {}
    for name in counters.by_name:
        kind = _kind_of(name, counters, raised)
        if kind is not None:
            kinds[name] = kind

    def unlikeliness(name: str) -> tuple[Kind, bool, bool, bool]:
        words = _words(name)
        return kinds[name], bool(RIVAL.search(words)), not counters.by_name[name].is_in_state, "reward" not in words

    return {name: kinds[name] for name in sorted(kinds, key=unlikeliness)}


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name)
    return spaced.lower().strip()


def _kind_of(name: str, counters: Counters, raised: set[str]) -> Kind | None:
    seen = counters.by_name[name]
    own_name = name if seen.is_in_state else name.rpartition(".")[2]
    words = _words(own_name)
    is_raised = own_name.lower() in raised
    if LIVES.search(words):
        return Kind.LIVES if seen.fell and not RIVAL.search(_words(name)) else None
    if NEVER.search(words):
        return None
    if SCORE.search(words):
        if seen.changes and (seen.is_in_state or is_raised):  # else it may be what a thing is worth
            return Kind.DEAD_SCORE if RIVAL.search(_words(name)) else Kind.SCORE
        if is_raised:
            return Kind.STILL_SCORE
        return Kind.DEAD_SCORE if seen.is_in_state else None
    if NO_ACHIEVEMENT.search(words):
        return None
    if not seen.is_in_state and not PRIZE.search(words):  # agents have many numbers that mean nothing to a player
        return None
    if not seen.changes:
        return Kind.STILL_COUNT if is_raised and not LEVEL.search(words) else None
    if seen.changed_at_the_end == seen.changes:  # "caught" may be what happened to the player
        return Kind.LEVEL if WIN.search(words) and not seen.fell else None
    if PRIZE.search(words):
        return Kind.PRIZE if seen.rose or seen.appeared else None
    if not seen.rose or seen.fell:
        return None
    if LEVEL.search(words):
        return Kind.LEVEL if seen.depends_on_keys else None
    if seen.depends_on_keys:
        return Kind.COUNT
    return Kind.SURVIVAL_COUNT if counters.keys_change_length else None
