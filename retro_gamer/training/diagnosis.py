"""When a DQN is not learning: what was seen, and what to try."""

import statistics
from collections.abc import Sequence

import numpy as np

from retro_gamer.learners.dqn import DQN
from retro_gamer.training.progress import RECENT_EPISODES, Point

FEWEST_STEPS = 2_000  # before anything is said
FEWEST_STEPS_FOR_A_TREND = 20_000
TOO_LARGE = 3  # times the most that a value could truly be


def diagnose(dqn: DQN, points: Sequence[Point]) -> str | None:
    """None means that nothing looks wrong, or that it is too soon to tell."""
    if dqn.buffer.pushed < FEWEST_STEPS:
        return None
    return _no_reward(dqn) or _diverging(dqn) or _no_progress(dqn, points)


def _no_reward(dqn: DQN) -> str | None:
    if dqn.buffer.rewards.any():
        return None
    return (
        f"No reward yet, in the last {len(dqn.buffer):,} steps, so there is nothing to learn from. Check that the "
        f"reward can be earned. Then pay for progress towards it, or {_explore_further(dqn)}."
    )


def _diverging(dqn: DQN) -> str | None:
    settings = dqn.settings
    steps_that_count = settings.max_steps if settings.gamma == 1 else 1 / (1 - settings.gamma)
    most_possible = float(np.abs(dqn.buffer.rewards).max()) * dqn.reward_scale * steps_that_count
    largest_value = float(np.abs(dqn.q_values(dqn.states)).max())
    if largest_value <= TOO_LARGE * max(most_possible, dqn.reward_scale):
        return None
    return (
        f"The values are diverging. One has reached {largest_value:.3g}, and the rewards so far cannot add up to more "
        f"than {most_possible:.3g}. Start again with a learning_rate below {settings.learning_rate}, a target_rate "
        f"below {settings.target_rate} or a lower gamma. If the loss is your own, check it."
    )


def _no_progress(dqn: DQN, points: Sequence[Point]) -> str | None:
    settings = dqn.settings
    if dqn.buffer.pushed < max(FEWEST_STEPS_FOR_A_TREND, 2 * settings.exploration_steps):
        return None
    rewards = [point["reward"] for point in points if point["reward"] is not None]
    if not rewards:
        return (
            f"No episode has finished in {dqn.steps:,} steps. Either the game never ends, or the agent has not found "
            f"its goal. For a curve, set max_steps well below {settings.max_steps}. "
            f"To find a goal, {_explore_further(dqn)}."
        )
    if _is_out_of_date(points) or _has_risen(rewards):
        return None
    if not dqn.buffer.terminated.any():
        return (
            f"Episodes are always capped, and the reward has not risen: it is {rewards[-1]:.3g}. If there is a goal, "
            f"the agent is not finding it. Pay for progress towards it, allow more steps, or {_explore_further(dqn)}."
        )
    return (
        f"The reward has not risen: it is {rewards[-1]:.3g}. Check that the observation shows what a player needs to "
        "know, and that the actions can change the reward. If it comes long after the move that earns it, try a "
        f"gamma above {settings.gamma}. Otherwise, train for longer."
    )


def _explore_further(dqn: DQN) -> str:
    hold = max(16, dqn.settings.longest_hold)
    steps = dqn.steps + 10 * dqn.settings.exploration_steps
    return f"explore further, with longest_hold={hold} and exploration_steps={steps}"


def _is_out_of_date(points: Sequence[Point]) -> bool:
    """An agent that has stopped dying finishes few episodes, so its curve still shows the early ones."""
    episodes_in_second_half = points[-1]["episodes"] - points[len(points) // 2]["episodes"]
    return episodes_in_second_half < RECENT_EPISODES / 2


def _has_risen(rewards: Sequence[float]) -> bool:
    """Whether the last quarter of the curve is above its first tenth, by more than the curve wobbles."""
    early = rewards[: max(1, len(rewards) // 10)]
    late = rewards[-max(1, len(rewards) // 4) :]
    wobble = min(statistics.pstdev(early), statistics.pstdev(late))
    return statistics.fmean(late) > statistics.fmean(early) + wobble
