"""The tower as an environment: with its full spaces for Gymnasium, or with chosen actions for a quick experiment."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.loading.finding import GAMES
from retro_gamer.games.tower import SIZES, camera_image, keys_for, observe_cells
from retro_gamer.games.tower.actions import ALL_ACTIONS
from retro_gamer.games.tower.game import MOST_KEYS, MOST_TIME

__all__ = ["ALL_ACTIONS", "SIZES", "TowerEnv", "baselines", "small_tower"]
BASELINES = GAMES / "tower" / "baselines.json"


def _load(actions: Iterable[Sequence[int]], **changes: Any) -> GameEnvironment:
    keys = dict.fromkeys(keys_for(_checked(action)) for action in actions)
    return GameEnvironment.load(
        "retro_gamer.games.tower", actions=list(filter(None, keys)), press_nothing=None in keys, **changes
    )


def _checked(action: Any) -> Sequence[int]:
    if np.shape(action) != (len(SIZES),) or tuple(action) not in ALL_ACTIONS:
        raise RetroGamerError(
            f"{action!r} is not one of the tower's actions.",
            f"An action is (move, camera, jump, side), and those have {SIZES} choices, counted from 0.",
            "Pass four whole numbers, such as (1, 0, 0, 0) for a step forward.",
        )
    return [int(choice) for choice in action]


def small_tower(actions: Iterable[Sequence[int]]) -> GameEnvironment:
    """The tower with only these actions, seen as cells and not pixels, so that it trains in seconds."""
    planes = ["wall", "pit", "door", "key", "stairs"]
    return _load(actions, observation_function=observe_cells, spatial=False, character_set=planes, board_size=(7, 7))


class TowerEnv(gymnasium.Env):
    """An observation is (a 168 × 168 picture, the keys held, the time left). An action is (move, camera, jump, side)."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}

    def __init__(self, render_mode: str | None = None) -> None:
        self.env = _load(ALL_ACTIONS, observation_function=_observe)
        self.render_mode = render_mode
        self.action_space = spaces.MultiDiscrete(np.array(SIZES))
        picture = spaces.Box(0, 255, (168, 168, 3), np.uint8)
        time = spaces.Box(0, MOST_TIME, (1,), np.float32)
        self.observation_space = spaces.Tuple([picture, spaces.Discrete(MOST_KEYS + 1), time])
        self.spec = EnvSpec("Tower-v0", entry_point="retro_gamer.tower:TowerEnv")

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self.env.reset(seed), dict(self.env.game.state)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, done = self.env.step(keys_for(_checked(action)))
        return observation, reward, done, False, dict(self.env.game.state)

    def render(self) -> Any:
        return camera_image(self.env.game) if self.render_mode else None


def _observe(game: Any) -> tuple[np.ndarray, int, np.ndarray]:
    return camera_image(game), game.state["keys_held"], np.array([game.state["time"]], np.float32)


def baselines() -> dict[str, Any]:
    """What benchmarks/tower_baselines.py measured: an Experiment for each learner."""
    from retro_gamer.experiments import Experiment, Trial  # which loads joblib and IPython

    return {
        name: Experiment(baselines, list(range(len(runs))), {}, {seed: Trial(**run) for seed, run in enumerate(runs)})  # type: ignore[arg-type]
        for name, runs in json.loads(BASELINES.read_bytes())["learners"].items()
    }
