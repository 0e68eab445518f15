"""The commands that train a DQN and use its run."""

import json
import statistics
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from retro_gamer import GameEnvironment, RetroGamerError
from retro_gamer.cli import terminal
from retro_gamer.cli.common import COUNT, SEED, load
from retro_gamer.training.evaluation import FIRST_TEST_SEED
from retro_gamer.training.identity import require_learner
from retro_gamer.training.run_folder import Run

FOLDER = click.Path(file_okay=False, path_type=Path)
run_argument = click.argument("run", metavar="DIR", type=FOLDER)
checkpoint_option = click.option("--checkpoint", help='A step from `info`, a file\'s name, "first" or "last".')


def _policy(run: str | Path, checkpoint: str | None) -> Any:
    from retro_gamer.training.policy import TrainedPolicy  # it loads torch

    return TrainedPolicy(run, checkpoint)


def _retro_game(policy: Any) -> GameEnvironment:
    if not isinstance(policy.env, GameEnvironment):
        raise RetroGamerError(
            "This run was trained on a Gymnasium environment.",
            "Only a retro game can be played or watched in a terminal.",
            "Use `retro-gamer watch --gif FILE`, `retro-gamer eval`, or the Play widget.",
        )
    return policy.env


@click.command()
@click.argument("game")
@click.option("--run", type=FOLDER, required=True, help="Where to keep it. A run that is there is resumed.")
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="Train for this much longer.  [default: 30]")
@click.option("--steps", type=COUNT, help="Train for this many more steps.")
@click.option("--episodes", type=COUNT, help="Train for this many more episodes.")
@click.option("--seed", type=SEED, help="[default: 0, or the run's own]")
@click.option("--threads", type=COUNT, default=1)
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda", "mps"], case_sensitive=False), default="auto")
@click.option("--learning-rate", type=float)
@click.option("--gamma", type=float)
@click.option("--observation", metavar="MODULE:ATTR", help="Use this observation function in place of the game's.")
@click.option("--fresh", is_flag=True, help="Set the old run aside and start again.")
def train(game: str, run: Path, observation: str | None, **settings: Any) -> None:
    """Train a DQN. Ctrl-C saves and stops. A resumed run keeps the settings that you leave out."""
    from retro_gamer.training.dqn_trainer import DQNTrainer  # it loads torch

    env = load(game)
    env = env.seen_through(observation) if observation else env
    settings = {name: value for name, value in settings.items() if value is not None}
    trainer = DQNTrainer(env, run, **settings)
    try:
        trainer.train()
    except KeyboardInterrupt:
        click.echo(f"Stopped, and saved at step {trainer.steps:,}. The same command goes on from there.")
        sys.exit(130)
    click.echo(f"Saved at step {trainer.steps:,}. Next: retro-gamer watch {run}")


@click.command("eval")
@run_argument
@click.option("--episodes", type=COUNT, default=20)
@click.option("--seed", type=SEED, default=FIRST_TEST_SEED, help="The first game's seed.")
@checkpoint_option
@click.option("--json", "as_json", is_flag=True)
def evaluate(run: Path, episodes: int, seed: int, checkpoint: str | None, as_json: bool) -> None:
    """Play greedily, and report the rewards."""
    with redirect_stdout(sys.stderr):  # a game that prints must not spoil the JSON
        policy = _policy(run, checkpoint)
        games = policy.evaluate(episodes, seed)
    returns = [game.reward for game in games]
    capped = sum(not game.ended for game in games)
    mean = statistics.fmean(returns)
    steps = [game.steps for game in games]
    if as_json:
        click.echo(
            json.dumps({"mean": mean, "returns": returns, "steps": steps, "capped": capped, "checkpoint": policy.steps})
        )
        return
    click.echo(
        f"Checkpoint {policy.steps:,}, {episodes} games: mean reward {mean:.1f}, from {min(returns):g} to {max(returns):g}."
    )
    click.echo(
        f"A game lasted {statistics.fmean(steps):.0f} steps on average; {capped} were stopped at {policy.max_steps:,}."
    )


@click.command()
@run_argument
@checkpoint_option
@click.option("--seed", type=SEED)
@click.option("--gif", type=click.Path(dir_okay=False, path_type=Path), help="Save a film instead.")
def watch(run: Path, checkpoint: str | None, seed: int | None, gif: Path | None) -> None:
    """Watch a trained agent in the terminal."""
    policy = _policy(run, checkpoint)
    if gif:
        from retro_gamer.widgets import save_gif

        click.echo(f"Wrote {save_gif(policy.env, policy, gif, seed=seed)}")
        return
    total = terminal.play(_retro_game(policy), policy, agent_plays=True, max_steps=policy.max_steps, seed=seed)
    click.echo(f"Reward: {total:g}")


@click.command()
@click.argument("what", metavar="DIR|GAME")
@checkpoint_option
@click.option("--seed", type=SEED)
def play(what: str, checkpoint: str | None, seed: int | None) -> None:
    """Play in the terminal. Given a run, TAB hands control to its agent and back."""
    policy = _policy(what, checkpoint) if Run(what).checkpoints() else None
    env = _retro_game(policy) if policy else load(what)
    if not sys.stdout.isatty():
        raise RetroGamerError(
            "Playing needs a terminal.",
            "The output is going to a file or a pipe.",
            "Run it in a terminal, or use the Play widget.",
        )
    total = terminal.play(env, policy, agent_plays=False, max_steps=sys.maxsize, seed=seed)
    click.echo(f"Reward: {total:g}")


@click.command()
@click.argument("runs", metavar="DIR...", type=FOLDER, nargs=-1, required=True)
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="[default: curves.png in the first run]"
)
def plot(runs: tuple[Path, ...], output: Path | None) -> None:
    """Draw the learning curves of one or more runs, as a PNG."""
    from retro_gamer.widgets import plot_runs

    output = output or runs[0] / "curves.png"
    plot_runs(*runs).save(output)
    click.echo(f"Wrote {output}")


def _describe_network(identity: dict[str, Any]) -> str:
    inputs = identity["observation_length"]
    actions = len(identity["actions"])
    if identity["network"]:
        return "your own"
    if identity["table"]:
        return f"a table of {inputs} states × {actions} actions"
    kind = "CNN" if identity["spatial"] else "MLP"
    sizes = " → ".join(map(str, [inputs, *identity["hidden_sizes"], actions]))
    return f"{kind}: {sizes}, with waves" if identity["waves"] else f"{kind}: {sizes}"


@click.command()
@run_argument
def info(run: Path) -> None:
    """Describe a run and list its checkpoints."""
    folder = Run(run)
    _, record = folder.load()
    require_learner(record, "dqn", folder.folder)
    identity = record["identity"]
    recipe = record["recipe"]
    progress = record["progress"]
    lines = {
        "Game": recipe["metadata"]["factory"] if "metadata" in recipe else recipe["id"] or recipe["make_env"],
        "Observation": recipe.get("metadata", {}).get("observation_function") or "built in",
        "Network": _describe_network(identity),
        "Actions": identity["actions"],
        "Trained": f"{progress['steps']:,} steps, {progress['episodes']:,} episodes, {progress['seconds']:.1f} s",
        "Settings": ", ".join(f"{name}={value}" for name, value in record["settings"].items() if value is not None),
    }
    click.echo("\n".join(f"{name + ':':<13}{value}" for name, value in lines.items()))
    rewards = {row["steps"]: row["reward"] for row in folder.metrics()}
    click.echo("\nCheckpoint  Training reward")
    for step in folder.checkpoints():
        click.echo(f"{step:>10}  {'' if rewards.get(step) is None else format(rewards[step], '15.1f')}")
