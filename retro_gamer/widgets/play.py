"""Play any retro game in the notebook, and hand it to a trained agent and back."""

from collections import deque
from typing import Any

import numpy as np

from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.pictures import panels
from retro_gamer.widgets.live import Live, Slider

HAND_OVER = "KEY_TAB"
QUEUED_KEYS = 3  # enough for a quick U-turn, too few for a held key to pile up


class Play(Live):
    """`agent` is a QTrainer or a TrainedPolicy: it plays first, and TAB swaps who plays.

    With `show_observation`, the picture includes what an agent sees.
    """

    def __init__(
        self, env: GameEnvironment, agent: Any = None, *, show_observation: bool = False, seed: int | None = None
    ) -> None:
        super().__init__()
        self.env, self.agent, self.show_observation = env.copy(), agent, show_observation
        self.agent_plays = agent is not None
        self.pressed: deque[str] = deque(maxlen=QUEUED_KEYS)
        self.game_keys = {key: panels.key_label(key) for key in env.actions}
        self.buttons = {"Run": self.run_or_pause, "Step": self.step, "New game": self.new_game}
        if agent is not None:
            self.game_keys[HAND_OVER] = "TAB: swap player"
            self.rehearsal_ticks = 30
        self.new_game(seed)
        speed = self.env.steps_per_second
        self.sliders = {"steps per second": Slider(speed, min(1, speed), max(60, speed), 1)}
        self.seconds_per_tick = 1 / speed

    def new_game(self, seed: int | None = None) -> None:
        self.running, self.observation, self.total = False, self.env.reset(seed), 0.0
        self.pressed.clear()

    def slide(self, name: str, value: float) -> None:
        super().slide(name, value)
        self.seconds_per_tick = 1 / value

    def run_or_pause(self) -> None:
        if not self.env.game.playing:
            self.new_game()
        super().run_or_pause()

    def press(self, key: str) -> None:
        if key == HAND_OVER and self.agent is not None:
            self.agent_plays = not self.agent_plays
            self.pressed.clear()
        elif not self.agent_plays and self.env.game.playing:
            self.pressed.append(key)
            self.running = True

    def step(self) -> None:
        self.running = False
        self.tick()

    def tick(self) -> None:
        if self.env.game.playing:
            human_key = self.pressed.popleft() if self.pressed else None
            key = self.agent.get_action(self.env.game) if self.agent_plays else human_key
            self.observation, reward, _ = self.env.step(key)
            self.total += reward
        self.running &= self.env.game.playing

    def draw(self) -> list[panels.Panel]:
        game = self.env.game
        who = "Game over" if not game.playing else "The agent is playing" if self.agent_plays else "You are playing"
        shown = [panels.game_board(game, f"{who}: turn {game.turn_number}, reward {self.total:g}")]
        if self.agent is not None:
            shown.append(panels.q_bars(self.agent.q_values(game)))
        lines = [",  ".join(f"{key}: {_short(value)}" for key, value in game.state.items())]
        if self.show_observation:
            board, numbers = self.split_observation()
            shown += board
            lines.append(f"The agent sees {numbers}")
        return [*shown, panels.note("\n".join(lines))]

    def split_observation(self) -> tuple[list[panels.Panel], str]:
        """The board that is encoded in the observation, decoded again, and whatever comes after it."""
        seen, characters, size = self.observation, self.env.metadata.character_set, self.env.metadata.board_size
        if not isinstance(seen, np.ndarray):
            return [], f"{seen!r:.300}"
        board = []
        if self.env.metadata.spatial and seen.dtype == np.uint8 and size and seen.size == 3 * size[0] * size[1]:
            return [
                panels.image("What the agent sees", seen.reshape(3, size[1], size[0]).transpose(1, 2, 0))
            ], "that picture"
        if characters and size and seen.ndim == 1 and len(seen) >= (length := len(characters) * size[0] * size[1]):
            ones = np.argwhere(seen[:length].reshape(len(characters), size[1], size[0])).tolist()
            cells = [
                {"x": x, "y": y, "text": characters[c][:1], "ink": "#ffffff", "fill": "#263238"} for c, y, x in ones
            ]
            board, seen = [panels.grid("What the agent sees", *size, cells, paper="#263238")], seen[length:]
        numbers = ", ".join(_short(value) for value in seen.ravel()[:40].tolist()) + ", ..." * (seen.size > 40)
        return board, ("that board and " if board else "") + f"[{numbers}]"


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) and abs(value) < 100 else f"{value!s:.60}"
