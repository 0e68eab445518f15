"""From an environment and some keywords to the parts of a DQN: its games, settings, network and buffer."""

from collections.abc import Collection
from functools import partial
from typing import Any

import torch
from torch import nn

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.either_kind import Environment, EnvironmentOrMaker, own_environment, step_limit
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.gymnasium_vector import GymnasiumVectorEnv
from retro_gamer.environments.loading.functions import name_of
from retro_gamer.environments.observation_checks import NO_BOARD
from retro_gamer.environments.retro_vector import RetroVectorEnv
from retro_gamer.environments.vector import VectorEnv
from retro_gamer.learners.networks import QNetwork
from retro_gamer.learners.replay import ReplayBuffer
from retro_gamer.learners.settings import Settings
from retro_gamer.learners.sparse import is_mostly_zeros
from retro_gamer.learners.stores import BYTES_PER_NON_ZERO, CPU_BYTES, GPU_BYTES, DenseStore, SparseStore, Store
from retro_gamer.learners.table import TableNetwork
from retro_gamer.training import defaults, scales, setting_checks
from retro_gamer.training.devices import CPU, explaining_a_full_gpu, making_tensors_on
from retro_gamer.training.own_parts import NETWORK_EXAMPLE, MakeNetwork, layer_shapes, own_network
from retro_gamer.training.sample import Sample, fingerprints, take_sample

NOT_KEPT_ON_RESUMING = ("seconds", "steps", "episodes", "threads", "device")  # they belong to one call, or one machine
IN_THE_IDENTITY = ("gamma", "scale_rewards", "scale_inputs", "optimizer", "waves", "table")


def vector_env(first: Environment, source: EnvironmentOrMaker) -> VectorEnv:
    """It plays in `first`, and in more environments that it gets from `source`."""
    if isinstance(first, GameEnvironment):
        return RetroVectorEnv(first)
    return GymnasiumVectorEnv(first, partial(own_environment, source))


def choose_settings(
    keywords: dict[str, Any],
    own_parts: Collection[str],
    saved: dict[str, Any] | None,
    env: Environment,
    envs: VectorEnv,
    sample: Sample,
) -> Settings:
    """The keywords come first, and then the settings of a run that is resumed or, for a new one, what suits the task."""
    given = setting_checks.checked(keywords)
    if saved:
        kept = {name: value for name, value in saved["settings"].items() if name not in NOT_KEPT_ON_RESUMING}
        otherwise = setting_checks.checked(kept)
    else:
        otherwise = defaults.suited_to(envs, sample, [*given, *own_parts], given.get("table"))
    otherwise.setdefault("max_steps", step_limit(env, Settings.max_steps))
    settings = Settings(**otherwise | given)
    if "network" in own_parts:
        settings.waves = False  # both are kinds of the library's network
        settings.table = False
    if settings.table and not envs.has_numbered_states:
        raise RetroGamerError(
            "A table needs numbered states.",
            f"This observation is {envs.length} numbers, and not one of a Discrete space.",
            "Leave out table=True. QTrainer keeps a table for any observation that is a tuple.",
        )
    return settings


def identify(envs: VectorEnv, sample: Sample, settings: Settings) -> dict[str, Any]:
    """All of the run's identity but `network`."""
    identity: dict[str, Any] = {
        "actions": envs.actions,
        "spatial": envs.spatial,
        "board": list(envs.board),
        "observation_length": envs.length,
        "hidden_sizes": list(settings.hidden_sizes),
    }
    for name in IN_THE_IDENTITY:
        identity[name] = getattr(settings, name)
    if isinstance(envs, RetroVectorEnv):
        metadata = envs.env.metadata
        identity["reward"] = name_of(metadata.reward_function or metadata.reward)
        identity["character_set"] = None if envs.board == NO_BOARD else metadata.character_set
        identity["observe_state"] = envs.env.observe_state
        identity["turns_per_step"] = metadata.turns_per_step
    prints = fingerprints(sample)
    a_seed_fixes_the_game = prints == fingerprints(take_sample(envs))
    return identity | (prints if a_seed_fixes_the_game else dict.fromkeys(prints))


def build_network(identity: dict[str, Any], make_network: MakeNetwork | None) -> nn.Module:
    """Of the right shape, on the CPU, ready to take saved weights."""
    inputs = identity["observation_length"]
    actions = len(identity["actions"])
    with making_tensors_on(CPU):
        if make_network:
            return own_network(make_network, inputs, actions)
        if identity["table"]:
            return TableNetwork(inputs, actions)
        return QNetwork(
            inputs, identity["board"], identity["spatial"], identity["hidden_sizes"], actions, identity["waves"]
        )


def new_network(
    identity: dict[str, Any],
    make_network: MakeNetwork | None,
    envs: VectorEnv,
    sample: Sample,
    settings: Settings,
    device: torch.device,
) -> nn.Module:
    """Ready to train. A student's own network keeps its own first weights, and sees the observations as they are."""
    network = build_network(identity, make_network)
    if settings.scale_rewards:
        network.get_buffer("reward_scale").fill_(scales.reward_scale(sample, settings.gamma))
    if isinstance(network, QNetwork):
        network.draw_first_weights(settings.blank_board)
        network.first.skips_zeros = _is_sparse(sample, settings, device) and not identity["spatial"]
        if settings.scale_inputs:
            input_scale = scales.input_scale(sample, network.board_length, envs.ranges, settings.waves)
            network.input_scale.copy_(torch.from_numpy(input_scale))
    return network.to(device)


def require_same_network(identity: dict[str, Any], network: nn.Module, is_own: bool) -> None:
    """`identity` is a saved run's."""
    saved = identity["network"]
    now = layer_shapes(network) if is_own else None
    if saved == now:
        return
    start_again = "To train another network, use another folder, or fresh=True."
    if now is None:
        raise RetroGamerError(
            "This run was trained with a network of your own.",
            "A run stores the weights, but no code, so it cannot make that network again.",
            f"In Python, pass the same network= that you trained with, as in {NETWORK_EXAMPLE}. {start_again}",
        )
    if saved is None:
        raise RetroGamerError(
            "This run was trained with the library's network.",
            "Its weights do not fit a network of your own.",
            f"Leave out network=. {start_again}",
        )
    name = next(name for name in saved | now if saved.get(name) != now.get(name))
    raise RetroGamerError(
        "That is not the network that this run was trained with.",
        f"The shape of {name} was {saved.get(name)}, and is now {now.get(name)}.",
        f"Pass the same network= as before. {start_again}",
    )


def new_buffer(sample: Sample, settings: Settings, device: torch.device, dense: bool) -> ReplayBuffer:
    """`dense` says that the network needs ordinary tensors. Past its memory limit, the store forgets early."""
    example = sample.observations[0]
    store: Store
    if _is_sparse(sample, settings, device):
        least_memory = settings.least_capacity * len(example) * BYTES_PER_NON_ZERO
        store = SparseStore(len(example), settings.capacity, max(CPU_BYTES, least_memory), dense)
    else:
        memory = CPU_BYTES if device.type == "cpu" else GPU_BYTES
        how_many_fit = max(settings.least_capacity, memory // example.nbytes)
        with explaining_a_full_gpu():
            store = DenseStore(example, min(settings.capacity, how_many_fit), device)
    return ReplayBuffer(store, settings, device)


def _is_sparse(sample: Sample, settings: Settings, device: torch.device) -> bool:
    return settings.sparse and device.type == "cpu" and is_mostly_zeros(sample.observations)
