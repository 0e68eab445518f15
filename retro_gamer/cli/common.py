"""What both command lines share."""

import io
import sys
import warnings
from typing import Any

import click

from retro_gamer import GameEnvironment, RetroGamerError, propose
from retro_gamer.environments.loading.project import NoTable

COUNT = click.IntRange(min=1)
SEED = click.IntRange(0, 2**32 - 1)
HELP = {"show_default": True, "help_option_names": ["-h", "--help"]}


def load(game: str) -> GameEnvironment:
    """A game that has no table is described on the spot, as `init` would."""
    try:
        return GameEnvironment.load(game)
    except NoTable as missing:
        click.echo(f"{missing.heading} {missing.explanation} Working one out, as `retro-gamer init` would.\n")
        proposal = propose(game)
        click.echo(f"{proposal}\n")
        return GameEnvironment(proposal.metadata.load_factory(), proposal.metadata)


class Commands(click.Group):
    """Shows an error as its heading, explanation and fix, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        warnings.formatwarning = lambda message, *details, **more: f"Warning: {message}\n"
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no arrows
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click deals with this one
        except OSError as error:
            problem = RetroGamerError(
                "A file could not be read or written.",
                f"{error}.",
                "Check the path, its permissions and the free space on the disk, then try again.",
            )
        except ModuleNotFoundError as error:
            if error.name != "torch":
                raise
            problem = RetroGamerError(
                "torch is not installed.",
                "Training a network needs it. `make lab` installs it in the background, which takes a few minutes.",
                "Wait for that, or see docs/installing.md.",
            )
        except RetroGamerError as error:
            problem = error
        click.echo(problem, err=True)
        raise click.exceptions.Exit(1)
