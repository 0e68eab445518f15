"""What the library asks of an environment, whether it is a GameEnvironment or Gymnasium's."""

import copy
from collections.abc import Callable
from typing import Any

import gymnasium

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.loading.functions import name_of

Environment = GameEnvironment | gymnasium.Env
EnvironmentOrMaker = Environment | Callable[[], Environment]


def own_environment(given: EnvironmentOrMaker) -> Environment:
    """A copy of an environment, or a new one from a function. Playing in it leaves the caller's as it was."""
    if isinstance(given, Environment):
        return own_copy(given)
    made = given() if callable(given) else given
    if not isinstance(made, Environment):
        raise RetroGamerError(
            "That is not an environment.",
            f"It is {made!r:.60}.",
            "Pass one such as GameEnvironment.load('snake') or gym.make('CartPole-v1'), or a function that makes one.",
        )
    return made


def own_copy(env: Any) -> Any:
    if isinstance(env, GameEnvironment):
        return env.copy()
    # An environment that has drawn with pygame holds a clock, which cannot be copied. Given None, it makes another.
    clock = getattr(getattr(env, "unwrapped", None), "clock", None)
    stand_ins = {id(clock): None} if type(clock).__module__.startswith("pygame") else {}
    return copy.deepcopy(env, stand_ins)


def numbered_actions(env: Any) -> list[int]:
    """A Gymnasium environment's actions. There are none to list unless its action space is Discrete."""
    space = getattr(env, "action_space", None)
    if not isinstance(space, gymnasium.spaces.Discrete):
        return []
    return list(range(space.start, space.start + space.n))


def step_limit(env: Any, otherwise: int) -> int:
    """The environment's own cap on a game's steps, if it has one."""
    if isinstance(env, gymnasium.Env) and env.has_wrapper_attr("_max_episode_steps"):
        return env.get_wrapper_attr("_max_episode_steps")
    return otherwise


def steps_per_second(env: Environment) -> float:
    """The speed to watch at. A GameEnvironment must have been reset."""
    if isinstance(env, GameEnvironment):
        return env.steps_per_second
    return env.metadata.get("render_fps") or 10


def describe_environment(env: Any) -> str:
    """A few words that tell it from another."""
    if isinstance(env, GameEnvironment):
        observation = name_of(env.metadata.observation_function or "the board")
        reward = name_of(env.metadata.reward_function or env.metadata.reward)
        return f"{name_of(env.create_game)} seen through {observation}, paid by {reward}"
    if spec := getattr(env, "spec", None):
        return f"{spec.id} {spec.kwargs}"
    return name_of(type(getattr(env, "unwrapped", env)))
