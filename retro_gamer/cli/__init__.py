"""The retro-gamer command."""

import click

from retro_gamer.cli import compare, dqn_commands, init, qlearn
from retro_gamer.cli.common import HELP, Commands

COMMANDS = [
    init.init,
    qlearn.qlearn,
    dqn_commands.train,
    dqn_commands.evaluate,
    dqn_commands.watch,
    dqn_commands.play,
    dqn_commands.plot,
    dqn_commands.info,
    compare.compare,
]


@click.group(cls=Commands, commands=COMMANDS, context_settings=HELP)
@click.version_option(package_name="retro-gamer-course")
def main() -> None:
    """Train agents on retro games. GAME is a built-in name, a module, a folder or a script."""
