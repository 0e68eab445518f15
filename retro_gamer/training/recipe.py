"""How to make a run's game again, as names in JSON. Nothing is pickled."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any
from uuid import uuid4

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.loading.finding import GAMES
from retro_gamer.environments.loading.functions import load_function, name_of
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.environments.vector import Games, GymnasiumEnvs, World

# A function from a notebook, or a lambda, cannot be imported. The process that trained with it still has it here.
_IN_THIS_PROCESS: dict[str, dict[str, Any]] = {}


def write_recipe(world: World) -> dict[str, Any]:
    functions: dict[str, Any]
    recipe: dict[str, Any]
    if isinstance(world, Games):
        metadata = world.env.metadata
        table = {field.name: getattr(metadata, field.name) for field in fields(metadata)}
        functions = {name: value for name, value in table.items() if callable(value)}
        functions["factory"] = world.env.create_game
        folder = metadata.folder if metadata.folder and GAMES not in metadata.folder.parents else Path.cwd()
        folder = getattr(world.env.create_game, "folder", folder)
        names = {name: name_of(function) for name, function in functions.items()}
        recipe = {"metadata": table | names | {"folder": str(folder)}, "observe_state": world.env.observe_state}
    else:
        assert isinstance(world, GymnasiumEnvs)
        functions = {"make_env": world.make_env}
        recipe = {"make_env": name_of(world.make_env), "id": _plain_id(world.envs[0])}
    _IN_THIS_PROCESS[token := uuid4().hex] = functions
    return recipe | {"token": token}


def _plain_id(env: Any) -> str | None:
    """The id from which gymnasium.make gives this very environment, if there is one."""
    import gymnasium

    spec = getattr(env, "spec", None)
    stock = gymnasium.registry.get(spec.id) if spec else None
    plain = spec and stock and not spec.additional_wrappers and spec.max_episode_steps == stock.max_episode_steps
    return spec.id if spec and stock and plain and spec.kwargs == stock.kwargs else None


def read_metadata(recipe: dict[str, Any]) -> GameMetadata:
    table = recipe["metadata"] | {"folder": Path(recipe["metadata"]["folder"])}
    for name in ("observation_function", "reward_function"):
        if table[name]:
            table[name] = _find(recipe, name, table[name]) or table[name]
    return GameMetadata(**table)


def read_factory(recipe: dict[str, Any], metadata: GameMetadata) -> Callable[[], Any]:
    return _find(recipe, "factory", metadata.factory) or metadata.load_factory()


def read_make_env(recipe: dict[str, Any]) -> Callable[[], Any]:
    import gymnasium

    if recipe["id"]:
        return lambda: gymnasium.make(recipe["id"])
    return _find(recipe, "make_env", recipe["make_env"]) or load_function(recipe["make_env"], "environment")


def _find(recipe: dict[str, Any], name: str, reference: str) -> Callable[..., Any] | None:
    """The function itself, if this process did the training. None means that it can be imported."""
    function = _IN_THIS_PROCESS.get(recipe["token"], {}).get(name)
    if function is None and ("<" in reference or reference.startswith("__main__:")):
        try:
            return load_function(reference, name)
        except RetroGamerError as error:
            raise RetroGamerError(
                f"This run's {name.replace('_', ' ')} cannot be imported.",
                f"It was {reference}, which belongs to the notebook or script that did the training.",
                "Pass the environment, as TrainedPolicy(run_dir, env=env), or move the function to a .py file and train from there.",
            ) from error
    return function
