"""The DQN, ready to use: it works out the settings and the network from the game, and hands over to the trainer."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import wraps
from typing import Any

import torch

from retro_gamer._support.errors import RetroGamerError
from retro_gamer.environments.either_kind import EnvironmentOrMaker, own_environment
from retro_gamer.environments.engine import Factory
from retro_gamer.environments.game_environment import GameEnvironment
from retro_gamer.environments.metadata import GameMetadata
from retro_gamer.environments.vector import VectorEnv
from retro_gamer.learners.dqn import Explore
from retro_gamer.training import dqn_setup
from retro_gamer.training.devices import OwnTorchRandom, choose_device, tuned
from retro_gamer.training.diagnosis import diagnose
from retro_gamer.training.dqn_learner import DQNLearner
from retro_gamer.training.identity import require_learner
from retro_gamer.training.own_parts import Loss, MakeNetwork, layer_shapes, own_explore, own_loss
from retro_gamer.training.progress import Budget, Point
from retro_gamer.training.recipe import write_recipe
from retro_gamer.training.run_folder import Folder, Run
from retro_gamer.training.sample import Sample, take_sample
from retro_gamer.training.trainer import Trainer

DEFAULT_SECONDS = 30
FIRST_CHECKUP = 50_000  # steps. A long run is diagnosed then, and each time that it has doubled.


def _also_taking_a_game_and_its_metadata(init: Callable[..., None]) -> Callable[..., None]:
    """The other way to call it: DQNTrainer(create_game, metadata, run_dir, observe_state=...)."""

    def from_parts(
        self: Any,
        create_game: Factory,
        metadata: GameMetadata,
        run_dir: Folder,
        *,
        observe_state: Sequence[str] = (),
        **keywords: Any,
    ) -> None:
        init(self, GameEnvironment(create_game, metadata, observe_state), run_dir, **keywords)

    @wraps(init)
    def either_way(self: Any, *arguments: Any, **keywords: Any) -> None:
        has_metadata = any(isinstance(value, GameMetadata) for value in [*arguments, *keywords.values()])
        chosen = from_parts if has_metadata else init
        chosen(self, *arguments, **keywords)

    return either_way


class DQNTrainer(Trainer):
    """Trains a network, and resumes the run in `run_dir` if there is one.

    With `fresh` it starts from nothing, and the old run is set aside at the first train() or save().

    `env` is a GameEnvironment, a Gymnasium environment, or a function that makes one. These replace parts of the DQN:

        network(inputs, actions)              returns a torch.nn.Module
        loss(batch, network, target_network)  returns a tensor of one number
        explore(q_values, steps, rng)         returns an action for each row of q_values

    `on_point(metrics)` is called with each point of the curve. The other keywords are the fields of Settings,
    and a resumed run keeps those that you leave out.
    """

    @_also_taking_a_game_and_its_metadata
    def __init__(
        self,
        env: EnvironmentOrMaker,
        run_dir: Folder,
        *,
        network: MakeNetwork | None = None,
        loss: Loss | None = None,
        explore: Explore | None = None,
        on_point: Callable[[Point], object] | None = None,
        fresh: bool = False,
        quiet: bool = False,
        **settings: Any,
    ) -> None:
        _require_functions(network=network, loss=loss, explore=explore, on_point=on_point)
        own_parts = [name for name, part in {"network": network, "loss": loss, "explore": explore}.items() if part]
        run = Run(run_dir)
        saved = None if fresh else _saved_record(run)
        first_env = own_environment(env)
        envs = dqn_setup.vector_env(first_env, env)
        sample = take_sample(envs)
        self.settings = dqn_setup.choose_settings(settings, own_parts, saved, first_env, envs, sample)
        self.device, why_that_device = choose_device(self.settings.device, envs.spatial, self.settings.batch_size)

        identity = dqn_setup.identify(envs, sample, self.settings)
        self._random = OwnTorchRandom(self.settings.seed, self.device)
        with self._random:
            q_network = dqn_setup.new_network(identity, network, envs, sample, self.settings, self.device)
        identity["network"] = layer_shapes(q_network) if network else None
        if saved:
            dqn_setup.require_same_network(saved["identity"], q_network, is_own=network is not None)

        learner = DQNLearner(
            envs,
            q_network,
            dqn_setup.new_buffer(sample, self.settings, self.device, dense=envs.spatial or network is not None),
            self.settings,
            q_network.get_buffer("reward_scale").item(),
            own_loss=own_loss(loss) if loss else None,
            explore=own_explore(explore) if explore else None,
        )
        record = {
            "learner": "dqn",
            "identity": identity,
            "observer": envs.observer,
            "recipe": write_recipe(first_env, env),
            "settings": asdict(self.settings),
            "own_parts": [name for name in own_parts if name != "network"],  # that one is in the identity
        }
        super().__init__(learner, run, record, on_point, quiet)
        self._dqn = learner
        self.open_run(fresh)
        self._next_checkup = self.steps + FIRST_CHECKUP
        if saved:
            _warn_of_parts_left_out(saved, record)
        self._introduce(envs, sample, q_network, why_that_device)

    @classmethod
    def from_gymnasium(cls, make_env: EnvironmentOrMaker, run_dir: Folder, **settings: Any) -> "DQNTrainer":
        """The same as DQNTrainer(make_env, run_dir)."""
        return cls(make_env, run_dir, **settings)

    def train(
        self, *, seconds: float | None = None, steps: int | None = None, episodes: int | None = None, save: bool = True
    ) -> None:
        """Train for this much more. With no arguments, the budget is the one in the settings.

        An interrupt, or an error in the game, saves first. With `save=False` only the checkpoints that fall due
        are written, which suits calling it in short slices.
        """
        budget = Budget(seconds, steps, episodes)
        if not budget.limits:
            budget = Budget(self.settings.seconds, self.settings.steps, self.settings.episodes)
        if not budget.limits:
            budget = Budget(seconds=DEFAULT_SECONDS)
        with tuned(self.settings.threads), self._random:
            self.spend(budget, save)
        if save:
            self._say_diagnosis()

    @property
    def diagnosis(self) -> str | None:
        """If the run does not seem to be learning: what was seen, and what to try."""
        return diagnose(self._dqn, self.metrics)

    def _announce(self, point: Point) -> None:
        super()._announce(point)
        if self.steps >= self._next_checkup:
            self._next_checkup = 2 * self.steps
            self._say_diagnosis()

    def _say_diagnosis(self) -> None:
        if diagnosis := self.diagnosis:
            self.say(f"[NOT LEARNING] {diagnosis}")

    @property
    def steps(self) -> int:
        return self.progress.steps

    @property
    def episodes(self) -> int:
        return self.progress.episodes

    @property
    def seconds(self) -> float:
        return self.progress.seconds

    @property
    def metrics(self) -> list[Point]:
        """The learning curve so far."""
        return self.progress.points

    def _introduce(self, envs: VectorEnv, sample: Sample, network: torch.nn.Module, why_that_device: str) -> None:
        planes, height, width = envs.board
        parts = f"{envs.length - planes * height * width} extras"
        if planes:
            parts = f"a {width}×{height} board of {planes} planes, then {parts}"
        self.say(f"[INIT] Observation: {envs.length} numbers from {envs.observer}: {parts}")
        actions = ["nothing" if action is None else repr(action) for action in envs.actions]
        self.say(f"[INIT] Actions: {', '.join(actions)}")
        if self.record["identity"]["network"]:
            weights = sum(parameter.numel() for parameter in network.parameters())
            self.say(f"[INIT] Your own network: {type(network).__name__}, with {weights:,} weights")
        elif self.settings.table:
            self.say(f"[INIT] {network}, because the states are numbered")
        else:
            self.say(f"[INIT] {network}, because spatial is {str(envs.spatial).lower()}")
        self.say(f"[INIT] Device: {self.device} ({why_that_device})")
        if not sample.rewards.any():
            self.say("[INIT] A short spell of random play earned no reward, so learning may be slow")


def _require_functions(**parts: Any) -> None:
    for name, part in parts.items():
        if part is not None and not callable(part):
            raise RetroGamerError(
                f"`{name}` must be a function.", f"It is {part!r:.60}.", "Pass its name, with no brackets after it."
            )


def _saved_record(run: Run) -> dict[str, Any] | None:
    if not run.checkpoints():
        return None
    _, record = run.load()
    require_learner(record, "dqn", run.folder)
    return record


def _warn_of_parts_left_out(saved: dict[str, Any], record: dict[str, Any]) -> None:
    for name in saved["own_parts"]:
        if name not in record["own_parts"] and saved["progress"]["steps"]:
            warnings.warn(
                f"This run was trained with your own {name}=, and now goes on with the library's. "
                "A run stores no code, so pass yours again to keep it.",
                stacklevel=4,
            )
