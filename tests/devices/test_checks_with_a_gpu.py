"""A check gives a right answer the same verdict with a GPU as without one, and leaves the GPU as it found it."""

import functools

import pytest
import torch
from support.gpu import stand_in_gpu
from support.lessons import cell_of, definitions_in

from autograder import diagnose

pytestmark = pytest.mark.slow

WITH_TORCH = {
    "04b_networks": ["fit_q_table"],
    "05_dqn": ["td_targets", "dqn_loss", "train_dqn"],
    "12_policy_gradients": ["sample_action", "reinforce_loss", "baseline_advantages", "record_game", "train_reinforce"],
    "13_ppo": ["gae", "ppo_loss", "train_ppo", "factored_log_prob"],
    "14_learning_from_people": ["clone_play", "clip_returns", "preference_loss", "fit_reward_model"],
    "15_language_models": ["completion_log_probs", "group_advantages", "kl_penalty", "train_grpo"],
}
EXERCISES = [(lesson, name) for lesson, names in WITH_TORCH.items() for name in names]
solutions = functools.cache(definitions_in)


def moving_to(device, solution):
    """As a student with a GPU might write it: networks and tensors are moved there first, and new ones are made there."""

    @functools.wraps(solution)
    def answer(*arguments):
        moved = [each.to(device) if isinstance(each, torch.Tensor | torch.nn.Module) else each for each in arguments]
        torch.zeros(1, device=device)
        return solution(*moved)

    return answer


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_an_answer_that_uses_the_gpu_passes_where_it_is_the_default_device(lesson, name):
    answer = moving_to("mps", solutions(lesson)[name])
    with stand_in_gpu("mps") as gpu, torch.device("mps"):
        before = gpu.generator.get_state()
        report = diagnose(name, answer)
        assert report.passed, report
        assert torch.equal(gpu.generator.get_state(), before)


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_an_answer_that_was_written_for_a_gpu_passes_where_there_is_none(lesson, name):
    report = diagnose(name, moving_to("cuda", solutions(lesson)[name]))
    assert report.passed, report


def keeping_states_on(device):
    source = cell_of("05_dqn", "ReplayBuffer").replace(
        "next_state.copy()", f"torch.tensor(next_state, device={device!r})"
    )
    names = dict(solutions("05_dqn"))
    exec(source.replace("state.copy()", f"torch.tensor(state).to({device!r})"), names)
    return names["ReplayBuffer"]


def test_a_buffer_may_keep_its_states_on_the_gpu():
    with stand_in_gpu("cuda"):
        assert diagnose("ReplayBuffer", keeping_states_on("cuda")).passed
    assert diagnose("ReplayBuffer", keeping_states_on("cuda")).passed
