"""retro-gamer qlearn."""

import random
import runpy
from pathlib import Path
from typing import Any

import click
from tqdm import trange

from retro_gamer import QTrainer, RetroGamerError
from retro_gamer._support.errors import describe
from retro_gamer.cli import terminal
from retro_gamer.cli.common import COUNT, SEED, load


@click.command()
@click.argument("game")
@click.option(
    "--code",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file that defines choose_action and update_q.",
)
@click.option("--episodes", type=COUNT, default=1000)
@click.option("--seed", type=SEED, default=0)
@click.option("--watch/--no-watch", default=True, help="Watch it play afterwards.")
def qlearn(game: str, code: Path | None, episodes: int, seed: int, watch: bool) -> None:
    """Train a Q-table, then watch it play."""
    env = load(game)
    random.seed(seed)
    try:
        trainer = QTrainer(env, *_student_functions(code), seed=seed)
        for _ in trange(episodes, desc="Training", unit=" episodes", disable=None, leave=False):
            trainer.train(episodes=1)
        results = trainer.evaluate()
        reward = sum(result.reward for result in results)
        steps = sum(result.steps for result in results)
        click.echo(f"Trained for {episodes:,} episodes, {trainer.steps:,} steps.")
        click.echo(
            f"On {len(results)} new games: {reward / len(results):.1f} reward a game, {reward / steps:.3f} a step."
        )
        if watch:
            total = terminal.play(env.copy(), trainer, agent_plays=True, max_steps=trainer.max_steps)
            click.echo(f"The game you watched earned {total:g}.")
    except Exception as error:
        if code is None or isinstance(error, RetroGamerError | OSError):
            raise
        raise RetroGamerError(
            f"{code} stopped with an error.", describe(error), "Fix that line. Lesson 3's checks can name the mistake."
        ) from error


def _student_functions(code: Path | None) -> list[Any]:
    if code is None:
        return []
    names = runpy.run_path(str(code))
    wanted = ["choose_action", "update_q"]
    if missing := [name for name in wanted if not callable(names.get(name))]:
        raise RetroGamerError(
            f"{code} does not define {' or '.join(missing)}.",
            "Training needs both choose_action and update_q.",
            "Copy them from lesson 3 into the file, with their imports.",
        )
    return [names[name] for name in wanted]
