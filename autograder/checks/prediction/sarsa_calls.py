"""Does a SARSA loop choose each action once, take it, and learn from that very action?

A mistake is named only if it explains every step of every run.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.checks.loops import Step
from autograder.checks.q_learning.loop_calls import DROPPED, NOT_ADVANCED, NOT_UNPACKED, check_one_update_a_step
from autograder.checks.q_learning.loop_trace import Made, Run, choices_in
from autograder.drivers.prediction import ACTIONS, BEST_ACTION, ROW
from autograder.exercise import Mistake
from autograder.values import close

CHOOSE_ONCE = "Choose an action after each reset, and the next action after each step. Learn from it, and then take it."
MOVE_ON = "The last thing that a step does is to make the next state the state, and the next action the action."
PAIRS = "Give td_update (state, action) as its state, and (next_state, next_action) as its next state."
ON_POLICY = (
    "Looking ahead to the best action is Q-learning. SARSA uses the action that choose_action gives, with epsilon."
)
EVERY_STEP = "Call td_update once after every step."
ONLY_ENDINGS = "Pass on `terminated` as step gave it. When time runs out, the next pair is as good as it ever was."
IN_ORDER = "Compare your call with the function's `def` line, and your names with the five things that step returns."

USES_MAX = Mistake("uses-max", "it looks ahead to the best next action, not the one that it chose.", ON_POLICY)
TOO_SOON = Mistake("advances-too-soon", "it moves the state or the action on before the update.", MOVE_ON)
NO_PAIRS = Mistake("no-pairs", "it gives td_update a state without its action.", PAIRS)
LIST_AS_PAIR = Mistake("list-as-pair", "it gives td_update a list, which cannot be a dict's key.", PAIRS)
REVERSED = Mistake("pair-reversed", "it gives td_update (action, state).", PAIRS)
OLD_STATE = Mistake(
    "chooses-in-old-state",
    "it chooses the next action in the state that it has just left.",
    "Where will that action be taken?",
)
CARRIED_OVER = Mistake("action-carried-over", "it does not choose a new action after a reset.", CHOOSE_ONCE)

Value = Callable[[Made], Any]
Suspects = Sequence[tuple[Mistake, Value]]  # each with the argument that it leads to


def _first_step(run: Run, step: Step) -> Step:
    return run.episode_of(step)[0]


def _step_before(run: Run, step: Step) -> Step | None:
    return next((other for other in reversed(run.steps) if other.place < step.place), None)


def _step_after(call: Made) -> Step:
    return next(step for step in call.run.steps if step.place > call.place)


def _state_left_behind(choice: Made) -> Any:
    previous = _step_before(choice.run, choice.step)
    return previous.state if previous and not choice.step.is_first else choice.step.state


def _state_left_over(call: Made) -> Any:
    """The state that a loop has if it drops what each later reset gives."""
    previous = _step_before(call.run, call.step)
    return previous.next_state if previous else call.step.state


def _first_state(call: Made) -> Any:
    return _first_step(call.run, call.step).state


def _state_with_info(call: Made) -> Any:
    return (call.step.state, {}) if call.step.is_first else call.step.state


def check_choices(runs: Sequence[Run]) -> None:
    """Each step takes the action that choose_action last gave, which was for that step's state."""
    for run in runs:
        for step in run.steps:
            choice = run.choice_before(step)
            if choice is None or not close(step.action, choice.gave):
                raise run.found(_why_another_action(runs), step.place)
    choices = choices_in(runs)
    states: Suspects = [
        (OLD_STATE, _state_left_behind),
        (NOT_ADVANCED, _first_state),
        (NOT_UNPACKED, _state_with_info),
        (DROPPED, _state_left_over),
    ]
    for choice in choices:
        if _is_before_the_reset(choice):
            raise choice.run.found(CARRIED_OVER, choice.step.place)
    _check_argument(choices, "state", lambda call: call.step.state, states)
    _check_argument(choices, "actions", lambda call: list(ACTIONS))
    later = [choice for choice in choices if not choice.step.is_first]
    if later and all(close(choice.given["epsilon"], 0) for choice in later):
        raise later[0].found(Mistake("never-explores", "it chooses the next action with an epsilon of 0.", ON_POLICY))
    _check_argument(choices, "epsilon", lambda call: call.run.case["epsilon"])


def _is_before_the_reset(choice: Made) -> bool:
    between = choice.run.calls[choice.place : choice.step.place]
    return any(call["name"] == "env.reset" for call in between)


def _why_another_action(runs: Sequence[Run]) -> Mistake:
    later = [(run, step) for run in runs for step in run.steps if not step.is_first]
    if all(close(step.action, BEST_ACTION) for _, step in later):
        return Mistake("uses-max", "after the first step it takes the best action, and never explores.", ON_POLICY)
    if not choices_in(runs):
        return Mistake("no-choice", "it takes its steps without calling choose_action.", CHOOSE_ONCE)
    if all(close(step.action, _first_step(run, step).action) for run, step in later):
        if any(run.choice_before(step) for run, step in later):
            return Mistake("action-not-advanced", "it takes an episode's first action again and again.", MOVE_ON)
        return Mistake("chooses-once", "it calls choose_action only before an episode's first step.", CHOOSE_ONCE)
    unchosen = [step for run in runs for step in run.steps if run.choice_before(step) is None]
    if unchosen and all(step.is_first and step.episode > 0 for step in unchosen):
        return CARRIED_OVER
    return Mistake("other-action", "it does not take the action that choose_action last gave.", CHOOSE_ONCE)


def check_updates(runs: Sequence[Run]) -> None:
    check_one_update_a_step(runs, "td_update", EVERY_STEP)
    updates = [update for run in runs for step in run.steps for update in run.calls_after(step, "td_update")]
    going_on = [update for update in updates if not update.step.is_last]
    for update in updates:
        if isinstance(update.given["state"], list) or isinstance(update.given["next_state"], list):
            raise update.found(LIST_AS_PAIR)
    _check_argument(going_on, "state", _pair, WRONG_PAIRS)
    _check_argument(updates, "state", _pair)
    _check_argument(updates, "reward", lambda call: call.step.reward, WRONG_REWARDS)
    _check_argument(going_on, "next_state", _next_pair, WRONG_NEXT_PAIRS)
    swapped = Mistake("alpha-gamma-swapped", "it gives td_update gamma as its `alpha`.", IN_ORDER)
    _check_argument(updates, "alpha", lambda call: call.run.case["alpha"], [(swapped, _gamma)])
    _check_argument(going_on, "gamma", _gamma)
    _check_endings(updates)


def _gamma(call: Made) -> float:
    return call.run.case["gamma"]


def _pair(update: Made) -> tuple[Any, Any]:
    return update.step.state, update.step.action


def _choices_after(update: Made) -> list[Any]:
    """What choose_action gave for the step's next state."""
    choices = update.run.calls_after(update.step, "choose_action")
    return [choice.gave for choice in choices if close(choice.given["state"], update.step.next_state)]


def _next_pair(update: Made) -> tuple[Any, Any]:
    """With the action that the loop really took next."""
    next_step = _step_after(update)
    return next_step.state, next_step.action


def _first_pair_chosen(update: Made) -> tuple[Any, Any]:
    return update.step.next_state, next(iter(_choices_after(update)), None)


def _pair_chosen_in_old_state(update: Made) -> tuple[Any, Any]:
    choices = update.run.calls_after(update.step, "choose_action")
    actions = [choice.gave for choice in choices if close(choice.given["state"], update.step.state)]
    return update.step.next_state, next(iter(actions), None)


WRONG_PAIRS: Suspects = [
    (NO_PAIRS, lambda call: call.step.state),
    (REVERSED, lambda call: _pair(call)[::-1]),
    (NOT_ADVANCED, lambda call: (_first_state(call), call.step.action)),
    (TOO_SOON, _next_pair),
    (TOO_SOON, lambda call: (call.step.next_state, call.step.action)),
    (TOO_SOON, lambda call: (call.step.state, _next_pair(call)[1])),
]
WRONG_REWARDS: Suspects = [
    (Mistake("total-as-reward", "it gives td_update the episode's total so far, not the step's reward.", IN_ORDER),
     lambda call: sum(step.reward for step in call.run.episode_of(call.step))),
]  # fmt: skip
WRONG_NEXT_PAIRS: Suspects = [
    (USES_MAX, lambda call: (call.step.next_state, BEST_ACTION)),
    (USES_MAX, lambda call: (call.step.next_state, max(ROW))),
    (USES_MAX, lambda call: max(ROW)),
    (Mistake("chooses-twice", "it learns from one next action, and then chooses again and takes another.",
             "Each call of choose_action can give a different action. Keep the one that you learned from, and take it."),
     _first_pair_chosen),
    (Mistake("same-action", "it looks ahead with the action just taken, not the next one.", PAIRS),
     lambda call: (call.step.next_state, call.step.action)),
    (Mistake("looks-ahead-from-old-state", "its next pair has the state that it has just left.", PAIRS),
     lambda call: (call.step.state, _next_pair(call)[1])),
    (OLD_STATE, _pair_chosen_in_old_state),
    (NO_PAIRS, lambda call: call.step.next_state),
    (REVERSED, lambda call: _next_pair(call)[::-1]),
]  # fmt: skip


def _has_no_future(update: Made) -> bool:
    """The flag says so. Lesson 3's way will do too: a next state that is no real state, or a gamma of 0."""
    pair = update.given["next_state"]
    next_state = pair[0] if isinstance(pair, tuple) and pair else pair
    is_no_state = next_state is None or isinstance(next_state, str)
    return bool(update.given["terminated"]) or is_no_state or close(update.given["gamma"], 0)


def _check_endings(updates: Sequence[Made]) -> None:
    for update in updates:
        flag = update.given["terminated"]
        if not (isinstance(flag, bool | np.bool_) or close(flag, 0) or close(flag, 1)):
            raise update.found(Mistake("wrong-terminated", "its `terminated` is neither True nor False.", IN_ORDER))
    early = [update for update in updates if not update.step.is_last and _has_no_future(update)]
    missed = [update for update in updates if update.step.terminated and not _has_no_future(update)]
    capped = [update for update in updates if update.step.truncated and not update.step.terminated]
    invented = [update for update in capped if _has_no_future(update)]
    if early:
        raise early[0].found(
            Mistake("ending-too-soon", "it treats a step in the middle of a game as the ending.", ONLY_ENDINGS)
        )
    if missed and invented:
        raise missed[0].found(Mistake("flags-swapped", "it swaps `terminated` and `truncated`.", ONLY_ENDINGS))
    if missed:
        raise missed[0].found(
            Mistake("ending-ignored", "it does not tell td_update that the game has ended.", ONLY_ENDINGS)
        )
    if invented:
        raise invented[0].found(
            Mistake("step-cap-as-ending", "it treats running out of time as an ending.", ONLY_ENDINGS)
        )
    _check_argument(capped, "gamma", _gamma)
    for update in capped:
        pairs = [(update.step.next_state, action) for action in _choices_after(update)]
        if not any(close(update.given["next_state"], pair) for pair in pairs):
            says = "when time runs out, it does not look ahead to the next state and an action chosen there."
            raise update.found(Mistake("no-next-action-at-cap", says, ONLY_ENDINGS))


def _check_argument(calls: Sequence[Made], name: str, right: Value, suspects: Suspects = ()) -> None:
    wrong = next((call for call in calls if not close(call.given[name], right(call))), None)
    if wrong is None:
        return
    function = wrong.run.calls[wrong.place]["name"]
    unexplained = Mistake(f"wrong-{name.replace('_', '-')}", f"it gives {function} the wrong `{name}`.", IN_ORDER)
    fits = (mistake for mistake, value in suspects if all(close(call.given[name], value(call)) for call in calls))
    evidence = {f"its {name}": wrong.given[name], "expected": right(wrong)}
    place = _step_after(wrong).place if name == "next_state" else wrong.place  # to show the action that it took next
    raise wrong.run.found(next(fits, unexplained), place, **evidence)
