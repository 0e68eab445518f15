"""Turn a survey of a game into a [tool.retro-gamer] table, with reasons and warnings."""

import math
import os
from collections.abc import Sequence

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.loading.finding import AnotherGamesTable, FoundGame, find_game
from retro_gamer.environments.loading.scripts import named_by_project
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.own_games.keys import in_order
from retro_gamer.own_games.proposal import Proposal
from retro_gamer.own_games.rewards import Kind, rank
from retro_gamer.own_games.survey import LONGEST_GAME, Survey

SURVIVAL = "game.turn_number"
LARGE_BOARD = 1_000
RARE = 1 / 1_000
ENOUGH_STEPS = 500  # to say what a game does not do
SLOW = 300  # steps a second
SURE, LIKELY, GUESS = "sure", "fairly sure", "a guess"
REWARD_REASONS = {
    Kind.SCORE: (SURE, "it is named like a score, and it changed in play"),
    Kind.PRIZE: (LIKELY, "it is named like a prize, and it rose in play"),
    Kind.STILL_SCORE: (LIKELY, "it is named like a score, and the code adds to it"),
    Kind.COUNT: (GUESS, "it only rose, and by how the game was played; check that more is better"),
    Kind.LEVEL: (GUESS, "nothing is named like a score, but this shows progress"),
    Kind.STILL_COUNT: (GUESS, "the code adds to it; check that more is better"),
    Kind.SURVIVAL_COUNT: (GUESS, "it rises for as long as the player lasts"),
    Kind.LIVES: (GUESS, "nothing is named like a score, so the agent is fined for being hurt"),
    Kind.DEAD_SCORE: (GUESS, "only its name suggests it"),
}


def propose(game: str | os.PathLike[str], answers: Sequence[str] = ()) -> Proposal:
    """Play a game at random, for under 20 seconds, and describe it. `answers` reply to its input() questions.

    Nothing is written.
    """
    found = find_game(game)
    existing = found.table
    factory, folder = found.resolve(existing.get("factory", "create_game"))
    actions = existing.get("actions", ())
    all_answers = answers or existing.get("answers", ())
    described = GameMetadata(actions or [" "], "?", factory=factory, answers=all_answers, folder=folder)
    survey = Survey(described.load_factory(), folder, existing.get("turns_per_step"), actions)
    proposal = Proposal(os.fspath(game), found.path, existing, folder=folder)
    if isinstance(found.no_table, AnotherGamesTable):
        proposal.obstacle = found.no_table
    if "factory" not in existing:
        _factory(found, factory, survey, proposal)
    if answers:
        proposal.table["answers"] = list(answers)
    proposal.notes.append(f"Played {survey.games} games at random, {survey.steps:,} steps in all.")
    for describe in (_keys, _pace, _reward, _board, _endings):
        describe(survey, proposal)
    proposal.table = {key: value for key, value in proposal.table.items() if key not in existing or key == "answers"}
    return proposal


def _factory(found: FoundGame, factory: str, survey: Survey, proposal: Proposal) -> None:
    if factory.endswith(".py"):
        factory = (found.folder / factory).relative_to(found.path.parent).as_posix()
    if found.script:
        proposal.guess("factory", factory, SURE, "you named it")
    elif named_by_project(found.folder):
        proposal.guess("factory", factory, SURE, "pyproject.toml names it as a script")
    elif rivals := found.rivals():
        why = f"there are also games in {_some(rivals)}; to describe one of those, name its file"
        proposal.guess("factory", factory, GUESS, why)
    else:
        proposal.guess("factory", factory, SURE, "it is the only game in the folder")
    if factory.endswith(".py") and not survey.source.plays:
        proposal.notes.append("The game never calls play(), so the Game that it builds is used as it stands.")
    elif survey.source.plays > 1:
        proposal.notes.append(
            "The code calls play() in more than one place. Only the first game that it plays is used."
        )


def _keys(survey: Survey, proposal: Proposal) -> None:
    if "actions" in proposal.existing:
        return
    keys = survey.keys
    if not keys.actions:
        raise _no_keys(survey)
    if not keys.repeatable:
        level, why = GUESS, "they are read from the code, since the same seed and keys gave different games"
    elif keys.unseen and keys.has_tried_all:
        level, why = (
            LIKELY,
            f"the code reads {_some(keys.unseen)}, though no effect was seen; the rest changed the game",
        )
    elif keys.unseen:
        level, why = GUESS, f"time ran out, so these are only read from the code: {_some(keys.unseen)}"
    elif not keys.has_tried_all:
        level, why = LIKELY, "each changed the game, but time ran out before every other key had been tried"
    elif len(keys.actions) > len(keys.found):
        level, why = LIKELY, "the game answers to any key at all, so one stands for them"
    else:
        level, why = SURE, "each changed the game, and no other key did anything new"
    proposal.guess("actions", keys.actions, level, why)
    if quitting := in_order((keys.quitting | survey.source.quit_keys) - {*keys.actions}):
        proposal.notes.append(f"Left out, because they end the game at once: {_some(quitting)}.")
    if pausing := in_order(keys.pausing):
        proposal.notes.append(f"Left out, because they pause the game: {_some(pausing)}.")
    if crash := keys.other_keys_crash or next(iter(keys.crashing.values()), None):
        which = "Keys that it does not know" if keys.other_keys_crash else f"The keys {_some(list(keys.crashing))}"
        fault = crash.explanation.partition("\n\n")[0]
        proposal.warnings.append(f"{which} crash the game, and are left out.\n  {fault}")
    if not keys.repeatable:
        proposal.warnings.append(
            "A seed does not fix this game, so its runs will not repeat. "
            "Does it use the time or numpy's random numbers, or keep something from one game to the next?"
        )


def _no_keys(survey: Survey) -> RetroGamerError:
    keys = survey.keys
    if crash := next(iter([*survey.crashes, *keys.crashing.values()]), keys.other_keys_crash):
        return crash
    if keys.quitting or keys.other_keys_quit:
        quitting = "any key" if keys.other_keys_quit else _some(in_order(keys.quitting))
        return RetroGamerError(
            "No key does anything in this game but end it.",
            f"It ends on {quitting}. Only a program's first play() is used, so this may be its title screen.",
            "Write a script that builds the real game and calls play() on it, with no screen before it, and name that.",
        )
    by_hand = 'list the keys yourself, as actions = ["a", "d"]'
    if keys.has_tried_all:
        return RetroGamerError(
            "No key does anything in this game.",
            "The arrows, Enter, the space bar, letters, digits and the keys named in its code all left it unchanged.",
            f"Check that an agent has a handle_keystroke method, or {by_hand}.",
        )
    why = "The game is too slow to try them all" if keys.repeatable else "A seed does not fix the game"
    return RetroGamerError(
        "The game's keys could not be worked out.",
        f"{why}, and its code does not spell them out.",
        f"In its [tool.retro-gamer] table, or as a keyword to GameEnvironment.load, {by_hand}.",
    )


def _pace(survey: Survey, proposal: Proposal) -> None:
    if (turns := survey.tryout.turns) > 1:
        proposal.guess("turns_per_step", turns, LIKELY, f"things seldom move, so one step is {turns} turns")
    if survey.source.reads_clock:
        proposal.warnings.append(
            "The game reads the real clock, and training plays far more turns in a second than a person does. "
            "If the time affects play, use game.turn_number / game.framerate for the seconds so far."
        )
    if survey.steps_per_second < SLOW and not survey.has_played_all:
        making = survey.tryout.seconds_to_make
        pace = (
            f"it takes {making:.1f} seconds to start"
            if making > 1
            else f"about {math.ceil(survey.steps_per_second)} steps a second"
        )
        proposal.warnings.append(
            f"The game is slow: {pace}, and learning takes many games and tens of thousands of steps. "
            "A smaller board, fewer agents, or less work in each turn and at the start will help."
        )


def _reward(survey: Survey, proposal: Proposal) -> None:
    if "reward_function" in proposal.existing:
        return
    numbers = survey.counters.by_name
    ranked = rank(survey.counters, survey.source.raised)
    best = next(iter(ranked), None)
    reward = proposal.existing.get("reward") or best or SURVIVAL
    if best is None:
        proposal.guess("reward", reward, GUESS, "no number looks like a score")
    else:
        level, why = REWARD_REASONS[ranked[best]]
        ties = [name for name in ranked if name != best and ranked[name] == ranked[best] and numbers[name].is_in_state]
        if ties:
            level, why = GUESS, f"{why}, but the same goes for {_some(ties)}"
        proposal.guess("reward", reward, level, why)
    changing = [name for name, seen in numbers.items() if seen.changes and (name in ranked or seen.is_in_state)]
    if others := [name for name in changing if name != reward]:
        proposal.notes.append(f"Other numbers that change: {_some(others)}.")
    changes = numbers[reward].changes if reward in numbers else 0
    advice = "A reward_function can pay for smaller steps towards the goal."
    if reward == SURVIVAL and _never_ends(survey):
        proposal.warnings.append(
            "Nothing looks like a score, and the game never ended, so every way of playing earns the same. "
            'Keep a score in game.state["score"], or write a reward_function, before you train.'
        )
    elif reward == SURVIVAL:
        proposal.warnings.append(
            "Nothing looks like a score, so the reward is for staying alive. Write a reward_function to pay for more."
        )
    elif not changes and survey.steps:
        proposal.warnings.append(
            f"The reward {reward!r} never changed in {survey.steps:,} steps of random play, "
            f"so an agent may have nothing to learn from. {advice}"
        )
    elif changes < RARE * survey.steps:
        proposal.warnings.append(
            f"The reward {reward!r} changed only {changes} times, so learning will be slow. {advice}"
        )


def _board(survey: Survey, proposal: Proposal) -> None:
    if "observation_function" in proposal.existing:
        return
    characters = proposal.existing.get("character_set") or _characters(survey, proposal)
    if not characters:
        proposal.warnings.append("Nothing is drawn on the board, so an agent is blind. Write an observation_function.")
        return
    width, height = survey.board_size
    if width * height > LARGE_BOARD:
        proposal.warnings.append(
            f"The {width}×{height} board makes {width * height * len(characters):,} numbers, which is slow to learn from. "
            "An observation_function that shows only what is near the player will do much better."
        )


def _characters(survey: Survey, proposal: Proposal) -> list[str]:
    looks: dict[str, set[str]] = {character: set() for character in survey.source.characters}
    for look in survey.drawn:
        looks.setdefault(look[:1] if ":" in look[1:] else look, set()).add(look)
    if late := sorted(character for character, seen in looks.items() if not seen):
        proposal.notes.append(f"In the code, though never seen in random play: {_some(late)}.")
    characters = sorted(look for character, seen in looks.items() for look in _told_apart(character, seen))
    if any(":" in look[1:] for look in characters):
        proposal.notes.append("Some things differ only in colour, so the colour is part of those characters.")
    if survey.steps < ENOUGH_STEPS and not survey.has_played_all:
        level, why = GUESS, "there was time for little play, so more may appear later"
    elif late:
        level, why = LIKELY, f"{_some(late)} came from the code, and the rest were seen"
    else:
        level, why = LIKELY, "all were seen, though better play may bring out more"
    if characters:
        proposal.guess("character_set", characters, level, why)
    return characters


def _told_apart(character: str, looks: set[str]) -> list[str]:
    """The plain character stands for its first colour, and so for any colour that was not seen."""
    if not character.strip():
        return [look for look in looks if look.strip()]
    return [character, *sorted(looks)[1:]]


def _endings(survey: Survey, proposal: Proposal) -> None:
    endings = {crash.ending for crash in survey.crashes if crash.ending}
    if endings:
        proposal.guess(
            "ends_on", sorted(endings), LIKELY, "the game raised this, and it looks like an ending, not a bug"
        )
    if bugs := [crash for crash in survey.crashes if not crash.ending]:
        proposal.warnings.append(
            f"{len(bugs)} of {survey.games} games crashed, and that would stop training.\n\n{min(bugs, key=lambda c: len(c.keys))}"
        )
    elif _never_ends(survey):
        proposal.warnings.append(f"The game never ended. Training stops each game after {LONGEST_GAME:,} steps.")


def _never_ends(survey: Survey) -> bool:
    return not survey.endings and not survey.crashes and (survey.steps >= ENOUGH_STEPS or survey.has_played_all)


def _some(items: Sequence[str]) -> str:
    shown = ", ".join(map(repr, items[:8]))
    return f"{shown} and {len(items) - 8} more" if len(items) > 8 else shown
