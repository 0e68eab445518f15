"""A whole DQN is judged by the trace of its calls to stand-ins."""

from collections.abc import Sequence

from autograder.checks.dqn import loop_acting, loop_learning, loop_playing, loop_remembering, loop_target
from autograder.checks.dqn.loop_crashes import HINTS, mistake_behind
from autograder.checks.dqn.loop_trace import FoundIn, Run, in_brief
from autograder.checks.loops import Found, check_episodes, tell
from autograder.driven import DrivenExercise
from autograder.drivers.dqn_loop import SETTINGS, trace_training
from autograder.drivers.loops import Call
from autograder.exercise import Case, Outcome
from autograder.report import Report
from retro_gamer._support.errors import describe

ENDS_FIRST = [(4, "terminated"), (2, "terminated"), (5, "truncated"), (1, "terminated"), (3, "both")]
CAPPED_FIRST = [(3, "truncated"), (6, "terminated"), (1, "truncated")]
LONG = [(40, "terminated"), (31, "truncated")]
NEVER = 10_000  # as a batch's size: these long runs only count actions, and are quick without learning


class TrainDQN(DrivenExercise):
    name = "train_dqn"
    section = "The whole loop"
    parameters = ("env", "network", "optimizer", "buffer", "dqn_loss", "curve", *SETTINGS)
    shortcuts = [
        "retro_gamer.training.dqn_setup:choose_settings",  # as a DQNTrainer is made, before it plays or writes anything
        "retro_gamer.learners.dqn:DQN.step",
        "retro_gamer.learners.dqn:DQN.nudge",
        "retro_gamer.learners.dqn:DQN.epsilon_greedy",
        "retro_gamer.learners.dqn:DQN.loss",
    ]
    call = staticmethod(trace_training)
    crash_hints = HINTS
    seconds = 10.0  # a loop that makes an optimizer of its own waits seconds for torch to load it
    cases = {
        "games that end": {"script": ENDS_FIRST, "actions": 3, "steps": 24, "epsilon": 0, "gamma": 0.8, "batch_size": 3, "copy_every": 5},
        "a step cap": {"script": CAPPED_FIRST, "actions": 2, "steps": 31, "epsilon": 0.5, "gamma": 0.6, "batch_size": 2, "copy_every": 7},
        "a batch of one": {"script": ENDS_FIRST, "actions": 3, "steps": 9, "epsilon": 0.25, "gamma": 0.7, "batch_size": 1, "copy_every": 1},
        "never exploring": {"script": LONG, "actions": 4, "steps": 100, "epsilon": 0, "gamma": 0.8, "batch_size": NEVER, "copy_every": 50},
        "always exploring": {"script": LONG, "actions": 4, "steps": 150, "epsilon": 1, "gamma": 0.8, "batch_size": NEVER, "copy_every": 50},
        "sometimes exploring": {"script": LONG, "actions": 5, "steps": 500, "epsilon": 0.35, "gamma": 0.8, "batch_size": NEVER, "copy_every": 99},
    }  # fmt: skip

    def verdict(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Report:
        runs = [Run(case, outcome.value or []) for case, outcome in zip(cases, outcomes, strict=True)]
        try:
            _check_each_call(runs)
            for run, outcome in zip(runs, outcomes, strict=True):
                if outcome.error:
                    mistake = mistake_behind(outcome.error, run, runs) or self.recognise(run.case, outcome, outcomes)
                    evidence = self.describe_run(run, run.calls) | {"it raised": describe(outcome.error)}
                    return self.fail(mistake, evidence, crashed=True)
            _check_whole_runs(runs)
        except Found as found:
            run = found.run if isinstance(found, FoundIn) else _run_with(found.calls, runs)
            return self.fail(found.mistake, self.describe_run(run, found.calls) | found.evidence)
        return Report(self.name, True, summary="passed.")

    def describe_case(self, case: Case) -> dict[str, str]:
        return {
            "with": f"stand-ins for its parts, and a game with {case['actions']} actions whose state is one number",
            "settings": ", ".join(f"{name}={case[name]}" for name in SETTINGS),
        }

    def describe_run(self, run: Run, calls: Sequence[Call]) -> dict[str, str]:
        lines = self.describe_case(run.case)
        if calls:
            lines["it called"] = tell([in_brief(call) for call in calls])
        return lines


def _check_each_call(runs: Sequence[Run]) -> None:
    """A wrong call explains more than the crash that it leads to, so these come first."""
    check_episodes([run.calls for run in runs])
    loop_acting.check_kind_of_action(runs)
    loop_remembering.check_transitions(runs)
    loop_remembering.check_push_count(runs)
    loop_acting.check_network_input(runs)
    loop_learning.check_batches(runs)
    loop_target.check_networks(runs)


def _check_whole_runs(runs: Sequence[Run]) -> None:
    """These need runs that did not crash. Each check relies on those before it."""
    loop_playing.check_step_count(runs)
    loop_acting.check_choices(runs)
    loop_learning.check_update_count(runs)
    loop_learning.check_gradients(runs)
    loop_target.check_copies(runs)
    loop_playing.check_curve(runs)


def _run_with(calls: Sequence[Call], runs: Sequence[Run]) -> Run:
    return next(run for run in runs if run.calls and run.calls[0] is calls[0])
