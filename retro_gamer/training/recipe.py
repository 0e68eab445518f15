"""How to make a run's environment again, as names in JSON. Nothing is pickled."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import gymnasium

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.either_kind import Environment, EnvironmentOrMaker, own_copy
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.loading.finding import GAMES
from retro_gamer.environments.loading.functions import load_function, name_of
from retro_gamer.environments.metadata import GameMetadata

Recipe = dict[str, Any]
# A function from a notebook, or a lambda, cannot be imported. The process that trained with it still has it here,
# under the recipe's token.
_IN_THIS_PROCESS: dict[str, dict[str, Any]] = {}


def write_recipe(env: Environment, given: EnvironmentOrMaker) -> Recipe:
    """`given` is what `env` came from."""
    if isinstance(env, GameEnvironment):
        recipe, functions = _retro_recipe(env)
    elif isinstance(given, Environment):
        recipe = {"make_env": f"<{type(env.unwrapped).__name__}>", "id": _plain_id(env)}
        functions = {"make_env": partial(own_copy, env)}
    else:
        recipe = {"make_env": name_of(given), "id": _plain_id(env)}
        functions = {"make_env": given}
    recipe["token"] = uuid4().hex
    _IN_THIS_PROCESS[recipe["token"]] = functions
    return recipe


def _retro_recipe(env: GameEnvironment) -> tuple[Recipe, dict[str, Any]]:
    metadata = env.metadata
    table = {field.name: getattr(metadata, field.name) for field in fields(metadata)}
    functions = {name: value for name, value in table.items() if callable(value)}
    functions["factory"] = env.create_game
    for name, function in functions.items():
        table[name] = name_of(function)
    has_own_folder = metadata.folder and GAMES not in metadata.folder.parents
    folder = metadata.folder if has_own_folder else Path.cwd()
    table["folder"] = str(getattr(env.create_game, "folder", folder))
    return {"metadata": table, "observe_state": env.observe_state}, functions


def _plain_id(env: gymnasium.Env) -> str | None:
    """The id from which gymnasium.make gives this very environment, if there is one. How it draws does not count."""
    spec = env.spec
    if spec is None or spec.id not in gymnasium.registry or spec.additional_wrappers:
        return None
    stock = gymnasium.registry[spec.id]
    arguments = {name: value for name, value in spec.kwargs.items() if name != "render_mode"}
    is_stock = spec.max_episode_steps == stock.max_episode_steps and repr(arguments) == repr(stock.kwargs)
    return spec.id if is_stock else None


def read_environment(recipe: Recipe) -> Environment:
    if "metadata" in recipe:
        metadata = read_metadata(recipe)
        create_game = _find(recipe, "factory", metadata.factory) or metadata.load_factory()
        return GameEnvironment(create_game, metadata, recipe["observe_state"])
    if recipe["id"]:
        return gymnasium.make(recipe["id"])
    make_env = _find(recipe, "make_env", recipe["make_env"]) or load_function(recipe["make_env"], "environment")
    return make_env()


def read_metadata(recipe: Recipe) -> GameMetadata:
    table = recipe["metadata"] | {"folder": Path(recipe["metadata"]["folder"])}
    for name in ("observation_function", "reward_function"):
        if table[name]:
            table[name] = _find(recipe, name, table[name]) or table[name]
    return GameMetadata(**table)


def _find(recipe: Recipe, name: str, reference: str) -> Callable[..., Any] | None:
    """The function itself, if this process did the training. None means that it can be imported."""
    function = _IN_THIS_PROCESS.get(recipe["token"], {}).get(name)
    is_private = "<" in reference or reference.startswith("__main__:")
    if function is not None or not is_private:
        return function
    try:
        return load_function(reference, name)
    except RetroGamerError as error:
        what = "environment" if name == "make_env" else name.replace("_", " ")
        raise RetroGamerError(
            f"This run's {what} cannot be imported.",
            f"It was {reference}, which belongs to the notebook or script that did the training.",
            "Pass the environment, as TrainedPolicy(run_dir, env=env), or move the function to a .py file and train from there.",
        ) from error
