"""retro-gamer compare."""

import ast
import sys
from pathlib import Path
from typing import Any

import click

from retro_gamer import RetroGamerError
from retro_gamer.cli.common import COUNT, SEED, load


def _settings(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE, such as gamma=0.9")
        try:
            value = ast.literal_eval(text)
        except (ValueError, SyntaxError):
            value = text
        settings[{"observation": "observation_function"}.get(name, name.replace("-", "_"))] = value
    return settings


@click.command()
@click.argument("game")
@click.option(
    "--variant", metavar="NAME=VALUE", multiple=True, required=True, callback=_settings, help="The one change."
)
@click.option(
    "--baseline", metavar="NAME=VALUE", multiple=True, callback=_settings, help="Settings that both sides start from."
)
@click.option("--steps", type=COUNT, default=20_000, help="Each run's budget.")
@click.option("--seeds", type=click.IntRange(min=2), default=10, help="How many.")
@click.option("--first-seed", type=SEED, default=0)
@click.option("--learner", type=click.Choice(["table", "dqn"]), help="[default: a table if the observation is a tuple]")
@click.option("--hypothesis", default="", help="What you expect, for the log.")
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), default="experiments.jsonl")
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="Write the runs' dots and curves to this PNG."
)
@click.option("--jobs", type=COUNT, help="[default: every core that there is memory for]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def compare(game: str, baseline: dict[str, Any], variant: dict[str, Any], **options: Any) -> None:
    """Compare two settings on paired seeds, and log the result."""
    from retro_gamer import experiments

    experiments.read_log(options["log"])
    env = load(game)
    is_table = (options["learner"] or ("table" if isinstance(env.reset(0), tuple) else "dqn")) == "table"
    trial: Any = experiments.table_trial if is_table else experiments.dqn_trial
    shared = {"env": env, "workers": options["jobs"], "scheduler": options["scheduler"], "steps": options["steps"]}
    if reserved := (baseline | variant).keys() & {"env", "workers", "scheduler", "seed", "seeds", "trial"}:
        raise RetroGamerError(
            f"{min(reserved)} is not a setting to compare.", "It has an option of its own.", "See --help."
        )
    sides = {}
    for side, settings in [("variant", baseline | variant), ("baseline", baseline)]:  # a misspelt change fails at once
        sides[side] = experiments.run_seeds(
            trial, range(options["first_seed"], options["first_seed"] + options["seeds"]), **shared | settings
        )
        if sides[side].interrupted:
            click.echo(
                f"Stopped. The {side}'s scores so far, by seed: { {s: t.score for s, t in sides[side].trials.items()} }"
            )
            sys.exit(130)
    click.echo(
        experiments.compare(sides["baseline"], sides["variant"], hypothesis=options["hypothesis"], log=options["log"])
    )
    click.echo(f"Added to {options['log']}")
    if options["plot"]:
        experiments.plot_experiments(dict(reversed(sides.items()))).save(options["plot"])
