"""At each step, does a Q-learning loop call its two functions, and with the right values?

A mistake is named only if it explains the argument at every step of every run.
"""

from collections.abc import Callable, Sequence
from typing import Any

from autograder.checks.loops import Step
from autograder.checks.q_learning.loop_trace import Made, Run, choices_in, updates_in
from autograder.drivers.q_loop import ACTIONS
from autograder.exercise import Mistake
from autograder.values import close
from retro_gamer.learners.q_learning import GAME_OVER

EVERY_STEP = "Every step is: choose an action, take it, and call update_q once."
MOVE_ON = "The last thing that a step does is to make the next state the state."
ONLY_ENDINGS = 'Only a real ending has no future: next_state is "game over" when `terminated` is true, and only then.'
IN_ORDER = "Compare your call with the function's `def` line, and your names with the five things that step returns."

Value = Callable[[Made], Any]
VALUES: dict[str, Value] = {  # what an argument can turn out to be
    "the state before the step": lambda call: call.step.state,
    "the state after the step": lambda call: call.step.next_state,
    "the action": lambda call: call.step.action,
    "the step's reward": lambda call: call.step.reward,
    "the episode's total reward": lambda call: sum(step.reward for step in call.run.episode_of(call.step)),
    "the total of the earlier rewards": lambda call: sum(step.reward for step in call.run.episode_of(call.step)[:-1]),
    "the list of actions": lambda call: list(ACTIONS),
    "alpha": lambda call: call.run.case["alpha"],
    "gamma": lambda call: call.run.case["gamma"],
    "decay": lambda call: call.run.case["decay"],
    "epsilon": lambda call: call.run.case["decay"] ** call.step.episode,
}


def _first_state(call: Made) -> Any:
    return call.run.episode_of(call.step)[0].state


def _previous_step(call: Made) -> Step | None:
    earlier = [step for step in call.run.steps if step.place < call.step.place]
    return earlier[-1] if earlier else None


def _state_left_over(call: Made) -> Any:
    """The state that a loop has if it drops what each later reset gives."""
    previous = _previous_step(call)
    return previous.next_state if previous else call.step.state


def _game_over_left_over(call: Made) -> Any:
    previous = _previous_step(call)
    return GAME_OVER if previous and previous.terminated else _state_left_over(call)


def _state_with_info(call: Made) -> Any:
    return (call.step.state, {}) if call.step.is_first else call.step.state


def _game_over_after_a_step(call: Made) -> Any:
    return call.step.state if call.step.is_first else GAME_OVER


def _next_state_or_game_over(call: Made) -> Any:
    return GAME_OVER if call.step.terminated else call.step.next_state


NOT_ADVANCED = Mistake("state-not-advanced", "its state never moves on from the episode's first.", MOVE_ON)
NOT_UNPACKED = Mistake(
    "reset-not-unpacked", "it takes all that reset returns as the state.", "That is a pair: state and info."
)
DROPPED = Mistake(
    "reset-state-dropped", "a new episode starts from the old one's last state.", "Keep what reset returns."
)
TOO_SOON = Mistake("advances-too-soon", "it moves the state on before the update.", MOVE_ON)
FALSE_ENDING = Mistake("ending-too-soon", "it treats a step in the middle of a game as the ending.", ONLY_ENDINGS)

Suspects = Sequence[tuple[Mistake, Value]]  # each with the argument that it leads to
WRONG_STATES: Suspects = [
    (NOT_ADVANCED, _first_state),
    (NOT_UNPACKED, _state_with_info),
    (DROPPED, _state_left_over),
    (DROPPED, _game_over_left_over),
    (FALSE_ENDING, _game_over_after_a_step),
]
EARLY_STATES: Suspects = [(TOO_SOON, VALUES["the state after the step"]), (TOO_SOON, _next_state_or_game_over)]


def check_choices(runs: Sequence[Run]) -> None:
    choices = choices_in(runs)
    for run in runs:
        for step in run.steps:
            if run.choice_before(step) is None:
                raise run.found(_why_not_chosen(choices), step.place)
    _check_argument(choices, "state", VALUES["the state before the step"], WRONG_STATES)
    _check_argument(choices, "actions", VALUES["the list of actions"])
    for choice in choices:
        if not close(choice.step.action, choice.gave):
            mistake = Mistake("other-action", "it does not take the action that choose_action gave.", EVERY_STEP)
            raise choice.run.found(mistake, choice.step.place)


def _why_not_chosen(choices: Sequence[Made]) -> Mistake:
    if choices and all(choice.step.is_first for choice in choices):
        return Mistake("chooses-once", "it calls choose_action only before an episode's first step.", EVERY_STEP)
    hint = f"{EVERY_STEP} choose_action does the exploring too."
    return Mistake("no-choice", "it takes a step without calling choose_action first.", hint)


def check_updates(runs: Sequence[Run]) -> None:
    check_one_update_a_step(runs, "update_q", EVERY_STEP)
    updates = updates_in(runs)
    _check_argument(updates, "state", VALUES["the state before the step"], [*WRONG_STATES, *EARLY_STATES])
    _check_argument(updates, "action", VALUES["the action"])
    _check_argument(updates, "reward", VALUES["the step's reward"])
    going_on = [update for update in updates if not update.step.is_last]
    _check_argument(
        going_on, "next_state", VALUES["the state after the step"], [(FALSE_ENDING, lambda call: GAME_OVER)]
    )
    _check_argument(updates, "actions", VALUES["the list of actions"])
    _check_argument(updates, "alpha", VALUES["alpha"])
    _check_argument(going_on, "gamma", VALUES["gamma"])
    _check_endings([update for update in updates if update.step.is_last])


def check_one_update_a_step(runs: Sequence[Run], update: str, every_step: str) -> None:
    """`update` is the name of the function that learns. `every_step` is the hint that says when to call it."""
    steps = [(run, step) for run in runs for step in run.steps]
    counts = [len(run.calls_after(step, update)) for run, step in steps]
    patterns: list[tuple[str, str, Callable[[Step], bool]]] = [  # with whether a step is learned from
        ("never-updates", f"it never calls {update} after a step.", lambda step: False),
        ("updates-at-end-only", f"it calls {update} only when an episode is over.", lambda step: step.is_last),
        ("updates-at-end-only", f"it calls {update} only when the game ends.", lambda step: step.terminated),
        ("skips-last-step", f"it does not call {update} for an episode's last step.", lambda step: not step.is_last),
        ("skips-last-step", f"it does not call {update} for the step that ends the game.", lambda step: not step.terminated),
        ("skips-last-step", f"it does not call {update} for the step on which time runs out.", lambda step: not step.truncated),
    ]  # fmt: skip
    for (run, step), count in zip(steps, counts, strict=True):
        if count == 1:
            continue
        mistake = Mistake("update-count", f"it calls {update} {count} times for one step.", every_step)
        for slug, says, is_learned in patterns:
            if counts == [int(is_learned(each)) for _, each in steps]:
                mistake = Mistake(slug, says, f"{every_step} Check its indentation, and any `break` above it.")
        raise run.found(mistake, max(step.after, default=step.place))


def _has_no_future(update: Made) -> bool:
    """Any next state that is no real state will do, and so will a gamma of 0."""
    next_state = update.given["next_state"]
    return next_state is None or isinstance(next_state, str) or close(next_state, -1) or close(update.given["gamma"], 0)


def _check_endings(updates: Sequence[Made]) -> None:
    missed = [update for update in updates if update.step.terminated and not _has_no_future(update)]
    capped = [update for update in updates if not update.step.terminated]
    invented = [update for update in capped if _has_no_future(update)]
    if missed and invented:
        raise missed[0].found(Mistake("flags-swapped", "it swaps `terminated` and `truncated`.", ONLY_ENDINGS))
    if missed:
        raise missed[0].found(Mistake("ending-ignored", "it looks ahead after the game has ended.", ONLY_ENDINGS))
    if invented:
        hint = f"When time runs out, the next state is as good as it ever was. {ONLY_ENDINGS}"
        raise invented[0].found(Mistake("step-cap-as-ending", "it treats running out of time as an ending.", hint))
    _check_argument(capped, "next_state", VALUES["the state after the step"])
    _check_argument(capped, "gamma", VALUES["gamma"])


def _check_argument(calls: Sequence[Made], name: str, right: Value, suspects: Suspects = ()) -> None:
    wrong = next((call for call in calls if not _is(call.given[name], right(call))), None)
    if wrong is None:
        return
    function = wrong.run.calls[wrong.place]["name"]
    slug = f"wrong-{name.replace('_', '-')}"
    others = [
        (Mistake(slug, f"it gives {function} {what} as its `{name}`.", IN_ORDER), value)
        for what, value in VALUES.items()
    ]
    fits = (
        mistake for mistake, value in [*suspects, *others] if all(_is(call.given[name], value(call)) for call in calls)
    )
    mistake = next(fits, Mistake(slug, f"it gives {function} the wrong `{name}`.", "Which line last set it?"))
    raise wrong.found(mistake, **{f"its {name}": wrong.given[name], "expected": right(wrong)})


def _is(given: Any, value: Any) -> bool:
    return close(given, value, 1e-9)
