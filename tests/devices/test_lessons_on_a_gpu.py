"""The lessons' solutions work on a GPU's tensors, and their long cells, cut short, use the GPU."""

import functools
import sys
from types import SimpleNamespace

import gymnasium as gym
import pytest
import torch
from support import tiny_transformers
from support.gpu import TOO_OLD, stand_in_gpu
from support.lessons import cell_of, definitions_in

from retro_gamer import TrainedPolicy
from retro_gamer.widgets import Curve

pytestmark = pytest.mark.slow

solutions = functools.cache(definitions_in)

CALLS = [
    ("05_dqn", "td_targets(numbers(3), numbers(3, 2), flags, 0.9)"),
    ("05_dqn", "dqn_loss(Batch(numbers(3, 2), choices, numbers(3), numbers(3, 2), flags, 0.9), layer(2), layer(2))"),
    ("12_policy_gradients", "reinforce_loss(log_probs_of(numbers(3, 2), choices), numbers(3))"),
    ("12_policy_gradients", "baseline_advantages(numbers(3), numbers(3, 1))"),
    ("13_ppo", "gae(numbers(3), numbers(3), numbers(3), flags, 0.9, 0.8)"),
    ("13_ppo", "ppo_loss(numbers(3), numbers(3), numbers(3), 0.2)"),
    ("13_ppo", "factored_log_prob(numbers(3, 4), torch.stack([choices, choices], dim=1), (2, 2))"),
    ("14_learning_from_people", "clip_returns(layer(1), numbers(3, 4, 2))"),
    ("14_learning_from_people", "preference_loss(numbers(3), numbers(3))"),
    ("15_language_models", "completion_log_probs(torch.nn.Embedding(2, 2).to(device), choices[None], choices[None])"),
    ("15_language_models", "group_advantages(numbers(2, 3))"),
    ("15_language_models", "kl_penalty(numbers(2, 3), numbers(2, 3))"),
]
LOOPS = [
    ("04b_networks", "fit_q_table(network, numbers(3, 2), numbers(3, 1), 2, 0.1, Curve('loss'))"),
    ("14_learning_from_people", "network = layer(2); clone_play(network, numbers(3, 2), choices, 2, 0.1, Curve('loss'))"),
    ("14_learning_from_people", "fit_reward_model(network, numbers(3, 4, 2), numbers(3, 4, 2), clip_returns, preference_loss, 2, 0.1, Curve('loss'))"),
]  # fmt: skip


def names_for(lesson, device):
    """The lesson's own, and things to call them with. Every device gets the same numbers."""
    torch.manual_seed(0)
    return solutions(lesson) | {
        "device": device,
        "numbers": lambda *shape: torch.randn(shape).to(device),
        "layer": lambda outputs: torch.nn.Linear(2, outputs).to(device),
        "network": torch.nn.Linear(2, 1).to(device),
        "flags": torch.tensor([False, True, False], device=device),
        "choices": torch.tensor([1, 0, 1], device=device),
    }


@pytest.mark.parametrize(("lesson", "call"), CALLS)
def test_a_function_answers_on_the_device_that_it_was_asked_on(device, lesson, call):
    result = eval(call, names_for(lesson, device))
    assert result.device.type == device
    assert torch.allclose(result.cpu(), eval(call, names_for(lesson, "cpu")), atol=1e-4)


@pytest.mark.parametrize(("lesson", "call"), LOOPS)
def test_a_loop_that_is_handed_its_tensors_learns_the_same_there(device, lesson, call):
    def weights_learned_on(place):
        names = names_for(lesson, place)
        exec(call, names)
        return names["network"].weight.cpu()

    assert torch.allclose(weights_learned_on(device), weights_learned_on("cpu"), atol=1e-4)


def has_learned_on(device, network):
    return all(weights.grad.device.type == device for weights in network.parameters())


def test_the_loop_of_lesson_5_plays_on_the_default_device(device):
    lesson = SimpleNamespace(**solutions("05_dqn"))
    with torch.device(device):
        network = torch.nn.Linear(4, 2)
        parts = network, torch.optim.Adam(network.parameters()), lesson.ReplayBuffer(50), lesson.dqn_loss
        lesson.train_dqn(gym.make("CartPole-v1"), *parts, Curve("reward"), 12, 0.5, 0.9, 4, 5)
    assert has_learned_on(device, network)


def test_the_loop_of_lesson_12_plays_on_the_default_device(device):
    lesson = SimpleNamespace(**solutions("12_policy_gradients"))
    with torch.device(device):
        policy, critic = lesson.make_networks()
        lesson.train(gym.make("CartPole-v1"), policy, critic, Curve("reward"), lesson.baseline_advantages, games=2)
    assert has_learned_on(device, policy) and has_learned_on(device, critic)


def test_the_loop_of_lesson_13_learns_from_a_rollout_on_the_gpu(device):
    """The lesson's Games plays on the CPU."""
    lesson = SimpleNamespace(**solutions("13_ppo"))
    settings = lesson.Settings(rounds=1, games=2, steps=4, epochs=1, batch_size=4)
    agent = lesson.Agent(4, 2)
    rollout = lesson.Games(lesson.make_pole, settings, None).play(agent)
    for name in ("states", "actions", "rewards", "next_states", "terminated"):
        setattr(rollout, name, getattr(rollout, name).to(device))
    optimizer = torch.optim.Adam(agent.to(device).parameters())
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer)
    games = SimpleNamespace(play=lambda agent: rollout)
    lesson.train_ppo(games, agent, optimizer, schedule, lesson.gae, lesson.ppo_loss, settings)
    assert has_learned_on(device, agent)


def run_cell(lesson, cell_id, *edits):
    source = cell_of(lesson, cell_id)
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    exec(source, dict(solutions(lesson)))


@pytest.mark.parametrize(("lesson", "steps", "folder"), [("05_dqn", "1_000_000", "runs/snake-cnn"), ("07_spaces", "500_000", "runs/tower")])  # fmt: skip
def test_a_long_run_trains_on_the_gpu(device, here, capsys, lesson, steps, folder):
    starts_early = (f'"{folder}"', f'"{folder}", games=4, learning_starts=16, batch_size=8')
    run_cell(lesson, "long-run", (steps, "48"), starts_early)
    said = capsys.readouterr().out
    assert f"Device: {device}" in said and "The run has 48 steps" in said
    first, last = (next(TrainedPolicy(folder, when).network.parameters()) for when in ("first", None))
    assert not torch.equal(first, last)


def run_the_real_model_cell(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", tiny_transformers)
    run_cell("15_language_models", "real-model", ("RUN_REAL_MODEL = False", "RUN_REAL_MODEL = True"), ("=20", "=2"))


def test_the_language_model_trains_on_the_gpu(device, monkeypatch, capsys):
    run_the_real_model_cell(monkeypatch)
    said = capsys.readouterr().out
    assert f"On the {device}, before" in said and "After: " in said


@pytest.mark.parametrize(("trouble", "reason"), [({"fault": TOO_OLD}, "no kernel image"), ({"free_bytes": 2**31}, "out of memory")])  # fmt: skip
def test_the_language_model_leaves_a_gpu_that_cannot_hold_it(monkeypatch, capsys, trouble, reason):
    with stand_in_gpu("cuda", **trouble):
        run_the_real_model_cell(monkeypatch)
    said = capsys.readouterr().out
    assert reason in said and "On the cpu, before" in said and "After: " in said
