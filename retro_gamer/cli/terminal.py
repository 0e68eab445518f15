"""Play or watch a game in the terminal."""

import time
from typing import Any

from blessed import Terminal

from retro_gamer.environments import render
from retro_gamer.environments.game_environment import GameEnvironment


def play(env: GameEnvironment, agent: Any, *, agent_plays: bool, max_steps: int, seed: int | None = None) -> float:
    """One game, and its total reward. TAB swaps between the keyboard and the agent, and Escape stops.

    With no terminal to draw on, the agent plays at full speed and the last board is printed.
    """
    terminal = Terminal()
    total = 0.0
    env.reset(seed)
    if not terminal.is_a_tty:
        while env.game.playing and env.steps < max_steps:
            total += env.step(agent.get_action(env.game) if agent else None)[1]
        print(terminal.strip_seqs(render.ansi(env.game)))
        return total
    with terminal.fullscreen(), terminal.hidden_cursor(), terminal.cbreak():
        while env.game.playing and not (agent_plays and env.steps >= max_steps):
            _draw(terminal, env, "The agent is playing." if agent_plays else "You are playing.", agent is not None)
            key = None
            next_turn = time.monotonic() + 1 / env.steps_per_second
            while (wait := next_turn - time.monotonic()) > 0:
                pressed = terminal.inkey(wait)
                if pressed.name == "KEY_ESCAPE":
                    return total
                if pressed.name == "KEY_TAB" and agent is not None:
                    agent_plays = not agent_plays
                key = next((action for action in env.actions if action in (pressed.name, str(pressed))), key)
            total += env.step(agent.get_action(env.game) if agent_plays else key)[1]
    return total


def _draw(terminal: Terminal, env: GameEnvironment, who: str, can_swap: bool) -> None:
    edge = "─" * env.game.view_size[0]
    board = [f"┌{edge}┐", *(f"│{row}│" for row in render.ansi(env.game).split("\n")), f"└{edge}┘"]
    state = "  ".join(f"{key}: {round(v, 2) if isinstance(v, float) else v}" for key, v in env.game.state.items())
    keys = "TAB swaps, Esc stops." if can_swap else "Esc stops."
    lines = [f"{who} {keys}", state[: terminal.width], *board][: terminal.height]
    print(terminal.home + "\n".join(line + terminal.clear_eol for line in lines), end="", flush=True)
