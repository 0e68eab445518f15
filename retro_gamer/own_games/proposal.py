"""Turn a survey of a game into a [tool.retro-gamer] table, with reasons and warnings."""

import codecs
import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically
from retro_gamer.environments.loading.finding import AnotherGamesTable, find_game
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.own_games.survey import LONGEST_GAME, Survey

SCORES = ("reward", "score", "point", "coin", "gold", "kill", "eaten", "caught", "collected", "money", "level")
LIVES = ("live", "life", "health", "hp")
NOT_SCORES = re.compile(
    r"high|best|record|max|time|tick|turn|frame|step|move|count$|cool|speed|miss|death|\b(d?[xyz]|row|col)\b"
)
SURVIVAL = "game.turn_number"
UNLIKELY = 4  # the rank of a counter on an agent, whose name says nothing: mentioned, but never chosen
LARGE_BOARD = 1_000
RARE = 1 / 1_000


@dataclass(repr=False)
class Proposal:
    """`table` has only the keys that `existing`, the table already in `path`, lacks."""

    game: str
    path: Path
    existing: dict[str, Any]
    table: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    folder: Path | None = None  # where the factory is
    obstacle: RetroGamerError | None = None  # why it cannot be written

    def __repr__(self) -> str:
        table = tomlkit.dumps({"tool": {"retro-gamer": self.existing | self.table}})
        return self._among_remarks(table)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook shows the table as the call that loads the game."""
        arguments = [json.dumps(self.game, ensure_ascii=False)]
        for key, value in self.table.items():
            arguments.append(f"{key}={json.dumps(value, ensure_ascii=False)}")
        lines = "".join(f"    {argument},\n" for argument in arguments)
        printer.text(self._among_remarks(f"GameEnvironment.load(\n{lines})\n"))

    def _among_remarks(self, description: str) -> str:
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join([*self.notes, "", description, *warnings]).strip()

    @property
    def metadata(self) -> GameMetadata:
        metadata = GameMetadata(**self.existing | self.table)
        is_script = metadata.factory.endswith(".py")
        metadata.folder = self.path.parent if is_script else self.folder
        return metadata

    def write(self) -> None:
        """Add the new keys, and leave everything else in the file as it is."""
        if self.obstacle:
            raise self.obstacle
        content = self.path.read_bytes() if self.path.exists() else b""
        document = tomlkit.parse(content.decode("utf-8-sig"))
        if "tool" not in document:
            document["tool"] = tomlkit.table(is_super_table=True)
        tools: Any = document["tool"]
        tools.setdefault("retro-gamer", {}).update(self.table) if self.existing else tools.update(
            {"retro-gamer": self.table}
        )
        text = document.as_string()
        text = re.sub(r"(?<!\r)\n", "\r\n", text) if b"\r\n" in content else text
        write_atomically(self.path.resolve(), codecs.BOM_UTF8 * content.startswith(codecs.BOM_UTF8) + text.encode())


def propose(game: str | os.PathLike[str], answers: Sequence[str] = ()) -> Proposal:
    """Play a game at random and describe it. `answers` reply to its input() questions. Nothing is written."""
    found = find_game(game)
    existing = found.table
    factory, folder = found.resolve(existing.get("factory", "create_game"))
    described = GameMetadata([" "], "?", factory=factory, answers=answers or existing.get("answers", ()), folder=folder)
    survey = Survey(described.load_factory(), folder, existing.get("turns_per_step"))
    is_script = factory.endswith(".py")
    table: dict[str, Any] = {
        "factory": (folder / factory).relative_to(found.path.parent).as_posix() if is_script else factory
    }
    table |= {"answers": list(answers)} if answers else {}
    proposal = Proposal(os.fspath(game), found.path, existing, table, folder=folder)
    if isinstance(found.no_table, AnotherGamesTable):
        proposal.obstacle = found.no_table
    proposal.notes.append(f"Played {survey.games} games at random, {survey.steps:,} steps in all.")
    for describe in (_keys, _reward, _board, _endings):
        describe(survey, proposal)
    proposal.table = {key: value for key, value in proposal.table.items() if key not in existing or key == "answers"}
    return proposal


def _keys(survey: Survey, proposal: Proposal) -> None:
    if not survey.keys.found and "actions" not in proposal.existing:
        if crash := next(iter(survey.crashes), None):
            raise crash
        raise RetroGamerError(
            "No key does anything in this game.",
            "The arrows, Enter, the space bar, letters, digits and the keys named in its code all left it unchanged.",
            'Check that an agent has a handle_keystroke method, or list the keys yourself, as actions = ["a", "d"].',
        )
    proposal.table["actions"] = survey.keys.found
    if survey.keys.quitting:
        proposal.notes.append(f"Left out, because they end the game at once: {_some(survey.keys.quitting)}.")
    if survey.keys.crashing:
        fault = next(iter(survey.keys.crashing.values())).explanation.partition("\n\n")[0]
        proposal.warnings.append(
            f"These keys crash the game, and are left out: {_some(list(survey.keys.crashing))}.\n  {fault}"
        )
    if not survey.keys.repeatable:
        proposal.warnings.append(
            "A seed does not fix this game (does it read the clock?), so the keys come from its code. Check them."
        )
    if survey.tryout.turns > 1:
        proposal.table["turns_per_step"] = survey.tryout.turns
        proposal.notes.append(f"Things seldom move, so one step is {survey.tryout.turns} turns.")


def _reward(survey: Survey, proposal: Proposal) -> None:
    if "reward_function" in proposal.existing:
        return

    def rank(name: str) -> tuple[int, bool, int] | None:
        word = name.rpartition(".")[2].lower().replace("_", " ")
        moved = survey.changes[name]
        named = next(
            (i for i, score in enumerate(SCORES) if score in word and not re.search("high|best|max|record", word)), None
        )
        if named is not None:
            kind = 0 if moved else 3
        elif any(life in word for life in LIVES) and moved:
            kind = 2
        elif 0 < moved["rose"] < survey.steps / 3 and not moved["fell"] and not NOT_SCORES.search(word):
            kind = 1 if name in survey.state_keys else UNLIKELY
        else:
            return None
        return kind, name not in survey.state_keys, named or 0

    ranked = sorted((place, name) for name in survey.changes if (place := rank(name)))
    reward = proposal.existing.get("reward") or next((name for place, name in ranked if place[0] < UNLIKELY), SURVIVAL)
    proposal.table["reward"] = reward
    moved = survey.changes.get(reward, Counter()).total()
    if others := [
        name
        for name in survey.changes
        if name != reward and survey.changes[name] and (rank(name) or name in survey.state_keys)
    ]:
        proposal.notes.append(f"Other numbers that change, and could be the reward: {_some(others)}.")
    advice = "A reward_function can pay for smaller steps towards the goal."
    if reward == SURVIVAL:
        proposal.warnings.append(
            "Nothing looks like a score, so the reward is for staying alive. Write a reward_function to pay for more."
        )
    elif not moved:
        proposal.warnings.append(
            f"The reward {reward!r} never changed in random play, so an agent has nothing to learn from. {advice}"
        )
    elif moved < RARE * survey.steps:
        proposal.warnings.append(
            f"The reward {reward!r} changed only {moved} times, so learning will be slow. {advice}"
        )


def _board(survey: Survey, proposal: Proposal) -> None:
    if "observation_function" in proposal.existing:
        return
    looks: dict[str, set[str]] = {character: set() for character in survey.source.characters}
    for look in survey.drawn:
        looks.setdefault(look[:1] if ":" in look[1:] else look, set()).add(look)
    if late := sorted(character for character, seen in looks.items() if not seen):
        proposal.notes.append(f"In the code, though never seen in random play: {_some(late)}.")
    characters = set[str]()
    for character, seen in looks.items():
        in_colour = len(seen) > 1 or not character.strip()
        characters.update(look for look in (seen if in_colour else [character]) if look.strip())
    if any(":" in look[1:] for look in characters):
        proposal.notes.append("Some things differ only in colour, so the colour is part of those characters.")
    if not characters:
        proposal.warnings.append("Nothing is drawn on the board, so an agent is blind. Write an observation_function.")
        return
    proposal.table["character_set"] = sorted(characters)
    width, height = survey.board_size
    if width * height > LARGE_BOARD:
        proposal.warnings.append(
            f"The {width}×{height} board makes {width * height * len(characters):,} numbers, which is slow to learn from. "
            "An observation_function that shows only what is near the player will do much better."
        )


def _endings(survey: Survey, proposal: Proposal) -> None:
    endings = {crash.ending for crash in survey.crashes if crash.ending}
    if endings:
        proposal.table["ends_on"] = sorted(endings)
        proposal.notes.append(f"The game raises {_some(sorted(endings))} when it ends, so that counts as an ending.")
    if bugs := [crash for crash in survey.crashes if not crash.ending]:
        proposal.warnings.append(
            f"{len(bugs)} of {survey.games} games crashed, and that would stop training.\n\n{min(bugs, key=lambda c: len(c.keys))}"
        )
    elif not survey.endings:
        proposal.warnings.append(f"The game never ended. Training stops each game after {LONGEST_GAME:,} steps.")


def _some(items: Sequence[str]) -> str:
    shown = ", ".join(map(repr, items[:8]))
    return f"{shown} and {len(items) - 8} more" if len(items) > 8 else shown
