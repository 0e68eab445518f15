"""A factory for a game that was written to be played, not imported."""

from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from typing import Any

from retro.game import Game

from retro_gamer._support.errors import RetroGamerError, did_you_mean, place_of
from retro_gamer._support.guard import NeverFinished, call_with_time_limit
from retro_gamer.environments.loading.functions import load_function
from retro_gamer.environments.loading.modules import Files, Modules
from retro_gamer.environments.loading.scripts import HOW_TO_START, Script, games_in, script_of
from retro_gamer.environments.loading.surroundings import BUILT_INS, Stop, Surroundings

START_SECONDS = 8
ENTRY_POINTS = ("main", "play", "run", "start", "play_game", "run_game", "start_game")


class Program:
    """`reference` is a script, or "module:attr". Calling this runs it as far as its first `play()`, or its `return`.

    A program that calls play() expects to run once, so each game gets a new copy of its modules.
    """

    def __init__(self, reference: str, folder: Path, answers: Sequence[str] = ()) -> None:
        self.reference = reference
        self.folder = folder
        self.answers = answers
        self.script = folder / reference if reference.endswith(".py") else None
        if self.script and not self.script.is_file():
            raise RetroGamerError(
                f"The game's factory, {reference}, is not there.",
                f"There is no such file in {folder}.",
                f"{did_you_mean(reference, (path.name for path in folder.glob('*.py')))}Correct `factory`.",
            )
        self.files = Files(*self._import_path())
        self.shared: Modules | None = None
        self.can_share = False
        self.has_started = False

    def _import_path(self) -> list[Path]:
        if self.script:
            return [self.script.parent, self.folder, self.folder / "src"]
        script = script_of(self.reference.partition(":")[0].strip(), self.folder)
        return [self.folder, self.folder / "src", *([script.file.parent] if script else [])]

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.reference, self.folder, self.answers)

    def __call__(self) -> Any:
        modules = self.shared or Modules(self.files, BUILT_INS)
        surroundings = Surroundings(self.folder, self.answers, modules.by_name)
        start = partial(self._start, modules, surroundings)
        if not self.has_started:
            start = partial(call_with_time_limit, start, START_SECONDS)
        made = None
        stuck_at = None
        try:
            with chdir(self.folder), suppress(SystemExit):
                made = surroundings.run(start)
        except NeverFinished as error:
            stuck_at = place_of(error)
        except Exception:
            if surroundings.game is None and surroundings.unanswered is None:  # else it is only what came afterwards
                raise
        game = surroundings.game or made
        if surroundings.game is None and surroundings.unanswered is not None:
            raise self._needs_answers(surroundings.unanswered)
        if game is None:
            raise self._did_not_start(stuck_at)
        if isinstance(game, Game):
            self.has_started = True
            surroundings.unanswered = None
            self.shared = modules if self.can_share and not surroundings.game else None
            game._modules = modules
            game.step = partial(self._step, surroundings, game, game.step)
        return game

    def _start(self, modules: Modules, surroundings: Surroundings) -> Any:
        if self.script is None:
            create_game = load_function(self.reference, "factory", self.folder, modules)
            self.can_share = not surroundings.disk.copied  # a file that it opened on import is this game's alone
            return create_game()
        names = vars(modules.run(self.script))
        games = [value for value in names.values() if isinstance(value, Game) and not value.turn_number]
        entry = next((names[name] for name in ENTRY_POINTS if callable(names.get(name))), None)
        return games[0] if games else entry and entry()

    def _step(self, surroundings: Surroundings, game: Game, step: Callable[[], None]) -> None:
        try:
            surroundings.run(step)
        except Stop:
            if surroundings.unanswered is not None and game.playing:
                raise self._needs_answers(surroundings.unanswered) from None
            raise

    def _did_not_start(self, stuck_at: str | None) -> RetroGamerError:
        if stuck_at is not None:
            return RetroGamerError(
                f"{self.reference} did not start a game in {START_SECONDS} seconds.",
                f"Training starts thousands of games. This one had got as far as\n  {stuck_at}",
                "If that line builds the game, make the game smaller: retro is slow to add thousands of agents. "
                "If it is in a loop that never ends, or that waits for a key, take that out.",
            )
        heading = f"{self.reference} did not start a game."
        starters = [script.name for script in games_in(self.folder) if script.calls_play]
        if starters and self.script and self.reference not in starters:
            fix = f"Name the script that you run to play: it may be {starters[0]}."
        else:
            fix = f"{HOW_TO_START} Check that they are there, and that they run. If it asks questions, check the `answers`."
        if self.script is None:
            return RetroGamerError(heading, "It neither returned a retro Game nor called play() on one.", fix)
        if Script(self.script, self.folder).builds_game:
            return RetroGamerError(heading, "It has Game(...) in it, but it ended without calling play() on one.", fix)
        return RetroGamerError(heading, "It never builds a retro Game, and it ended without calling play().", fix)

    def _needs_answers(self, question: str) -> RetroGamerError:
        return RetroGamerError(
            "The game asks a question, and has no answer for it.",
            f"It calls input({question!r}), and nobody is there to type. The answers it had were {list(self.answers)}.",
            'Give one for each question, in order, as answers=["Ada", "3"]: to GameEnvironment.load, to propose, '
            "or in the game's table. In a terminal, give `retro-gamer init` an --answer for each.",
        )
