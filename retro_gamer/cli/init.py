"""retro-gamer init."""

import shlex

import click

from retro_gamer import propose


@click.command()
@click.argument("game")
@click.option(
    "--answer",
    "answers",
    metavar="TEXT",
    multiple=True,
    help="A reply to the game's input(). Give one for each question.",
)
@click.option("--dry-run", is_flag=True, help="Show the table, and write nothing.")
def init(game: str, answers: tuple[str, ...], dry_run: bool) -> None:
    """Play a game at random for up to 20 s, and write its [tool.retro-gamer] table. Keys already there are kept."""
    proposal = propose(game, answers)
    click.echo(f"{proposal}\n")
    if proposal.obstacle:
        click.echo(f"{proposal.obstacle}\n")
    if dry_run or proposal.obstacle or not proposal.table:
        click.echo(f"{proposal.path} has not been changed.")
        return
    proposal.write()
    click.echo(f"Wrote {proposal.path}. Read it, then: retro-gamer train {shlex.quote(game)} --run runs/first")
