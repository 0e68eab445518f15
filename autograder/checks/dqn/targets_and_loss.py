"""The TD targets, and the loss that pulls a network towards them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.checks.worlds import random_number, simple_gammas
from autograder.driven import DrivenExercise
from autograder.drivers.dqn import loss_and_gradients, targets_for
from autograder.exercise import Case, Mistake, Outcome, at_random
from autograder.probing import Simplification
from autograder.report import show
from autograder.slips import Formula
from autograder.symptoms import Trait, recognise_unfinished, recognise_wrong_kind
from autograder.values import close
from retro_gamer._support.errors import describe
from retro_gamer.dqn import Batch

TARGET = "A target is the reward, plus gamma times the best next value."
ENDING = "After the game has ended there is no future: the target is the reward alone."
ROWS = "Each row of next_q_values is one transition, and each column is one action."
KEEP_FLOATS = "Keep them as floats. A tensor of integers or booleans converts whatever is stored in it."
SHAPES = "A column of shape (B, 1) and a flat tensor of shape (B,) silently make a (B, B) table. Print the shapes."


def targets(
    rewards: Tensor,
    next_q_values: Tensor,
    terminated: Tensor,
    gamma: float,
    best: Callable[..., Tensor] = lambda q: q.amax(1),
    ending: Callable[..., tuple[Tensor, Tensor]] = lambda r, f, over: (r, f * ~over),
    formula: Callable[..., Any] = lambda r, g, f: r + g * f,
    whole: Callable[..., Any] | None = None,
) -> Any:
    if whole:
        return whole(rewards, gamma, best(next_q_values), (~terminated).float(), terminated.float())
    reward, future = ending(rewards, best(next_q_values), terminated)
    return formula(reward, gamma, future)


WHOLE = {"r": "the reward", "g": "gamma", "f": "the best next value"}
TARGET_FORMULAS = [
    Formula("formula", "r + g * f", TARGET, **WHOLE),
    Formula("whole", "r + g * f * going", f"{TARGET} {ENDING}", **WHOLE, going="the mask", over=""),
    Formula("whole", "r + g * f * (1 - over)", f"{TARGET} {ENDING}", **WHOLE, going="", over="`terminated`"),
    Formula("whole", "r + (1 - over) * g * f", f"{TARGET} {ENDING}", **WHOLE, going="", over="`terminated`"),
    Formula("whole", "(r + g * f) * going + r * over", TARGET, **WHOLE, going="the mask", over="`terminated`"),
]
TARGET_TRAITS = [
    Trait("wrong-at-endings", "some game ended", ENDING, lambda case: any(case["terminated"])),
    Trait("wrong-before-endings", "some game goes on", TARGET, lambda case: not all(case["terminated"])),
    Trait("wrong-for-batches", "the batch holds more than one transition", ROWS, lambda case: len(case["rewards"]) > 1),
]
TENSOR_HINTS = {
    "shapes-differ": f"{ROWS} Print the shapes.",
    "multiplies-a-list": "With dim=, max gives a tuple of two tensors: .values and .indices.",
}
TARGET_MISTAKES = [
    Mistake("ignores-terminated", "it adds a future value after the game has ended.", ENDING, ending=lambda r, f, o: (r, f)),
    Mistake("terminated-inverted", "it looks ahead only when the game has ended.", ENDING, ending=lambda r, f, o: (r, f * o)),
    Mistake("drops-final-reward", "it loses the reward of the last step.", ENDING, ending=lambda r, f, o: (r * ~o, f * ~o)),
    Mistake("masks-reward", "it drops the last reward, and keeps the future.", ENDING, ending=lambda r, f, o: (r * ~o, f)),
    Mistake("only-endings", "it keeps the endings' futures, and gives every other target 0.", ENDING, ending=lambda r, f, o: (r * o, f * o)),
    Mistake("reward-only-at-end", "it counts a reward only when the game ends.", TARGET, ending=lambda r, f, o: (r * o, f * ~o)),
    Mistake("one-ending-for-all", "one ending cuts the future off the whole batch.", "Each transition has its own flag.",
            ending=lambda r, f, o: (r, f * ~o.any())),
    Mistake("one-ending-for-all", "it cuts the future off only when every transition ended.", "Each transition has its own flag.",
            ending=lambda r, f, o: (r, f * ~o.all())),
    Mistake("one-ending-for-all", "the first transition's flag decides for the whole batch.", "Each transition has its own flag.",
            ending=lambda r, f, o: (r, f * ~o[0])),
    Mistake("final-reward-replaced", "it gives every ending the same target, -1.", ENDING, ending=lambda r, f, o: (r * ~o - o.float(), f * ~o)),
    Mistake("flips-bits", "it uses ~ on whole numbers, which gives -1 and -2.", "~ means `not` only for booleans.",
            ending=lambda r, f, o: (r, f * ~o.long())),
    Mistake("subtracts-future", "it subtracts the future, or its mask is -1 where it should be 1.", f"{TARGET} {ENDING}",
            ending=lambda r, f, o: (r, f * (o.float() - 1))),
    Mistake("best-of-whole-batch", "it takes one maximum over the whole batch.", ROWS, best=lambda q: q.max()),
    Mistake("wrong-dimension", "it takes the maximum down the columns.", ROWS, best=lambda q: q.amax(0)),
    Mistake("index-for-value", "it uses the best action's number, not its value.", "max gives both values and indices.",
            best=lambda q: q.argmax(1)),
    Mistake("worst-next-action", "it uses the worst next value.", TARGET, best=lambda q: q.amin(1)),
    Mistake("averages-next-values", "it averages the next values.", TARGET, best=lambda q: q.mean(1)),
    Mistake("sums-next-values", "it adds the next values together.", TARGET, best=lambda q: q.sum(1)),
    Mistake("first-next-action", "it uses only the first next action.", TARGET, best=lambda q: q[:, 0]),
    Mistake("last-next-action", "it uses only the last next action.", TARGET, best=lambda q: q[:, -1]),
    Mistake("first-row-only", "it uses the first transition's next values for all.", ROWS, best=lambda q: q[0].max()),
    Mistake("best-starts-at-zero", "its best next value is never below 0.", "What if every next value is negative?",
            best=lambda q: q.amax(1).clamp(min=0)),
    Mistake("best-action-of-batch", "it uses one position in the whole batch, not each row's best value.", ROWS, best=lambda q: q.argmax()),
    Mistake("absolute-next-value", "it drops the sign of the next values.", TARGET, best=lambda q: q.abs().amax(1)),
    Mistake("no-future", "the next values play no part.", TARGET, formula=lambda r, g, f: r),
    Mistake("no-reward", "it leaves out the reward.", TARGET, formula=lambda r, g, f: g * f),
    Mistake("no-discount", "it does not discount the future.", TARGET, formula=lambda r, g, f: r + f),
    Mistake("discounts-reward", "it discounts the reward as well.", TARGET, formula=lambda r, g, f: g * (r + f)),
    Mistake("discounts-reward-instead", "it discounts the reward, not the future.", TARGET, formula=lambda r, g, f: g * r + f),
    Mistake("discounts-twice", "it discounts twice.", TARGET, formula=lambda r, g, f: r + g * g * f),
    Mistake("one-minus-gamma", "it discounts by 1 - gamma.", TARGET, formula=lambda r, g, f: r + (1 - g) * f),
    Mistake("subtracts-reward", "it subtracts the reward.", TARGET, formula=lambda r, g, f: g * f - r),
    Mistake("adds-gamma", "it adds gamma where it should multiply.", TARGET, formula=lambda r, g, f: r + g + f),
    Mistake("multiplies-reward", "it multiplies the reward by the future.", TARGET, formula=lambda r, g, f: r * g * f),
    Mistake("clips-reward", "it clips the rewards.", TARGET, formula=lambda r, g, f: r.clamp(-1, 1) + g * f),
    *[Mistake("fixed-gamma", f"it always uses a gamma of {n}.", "Use the gamma that is passed in.",
              formula=lambda r, g, f, n=n: r + n * f) for n in (0.9, 0.95, 0.99)],
]  # fmt: skip


def _batch(rewards: Any, next_q_values: Any, terminated: Any, gamma: float = 0.9) -> Case:
    return {"rewards": rewards, "next_q_values": next_q_values, "terminated": terminated, "gamma": gamma}


def _random_table(rng: Random, rows: int, columns: int) -> list[list[float]]:
    return [[random_number(rng) for _ in range(columns)] for _ in range(rows)]


def _random_batch(rng: Random) -> Case:
    size = rng.choice([1, 1, 2, 3, 3, 4, 5])
    chance_of_ending = rng.choice([0, 0.4, 0.6])
    rewards = [random_number(rng) for _ in range(size)]
    terminated = [rng.random() < chance_of_ending for _ in range(size)]
    return _batch(rewards, _random_table(rng, size, rng.randint(2, 4)), terminated, rng.randint(30, 98) / 100)


class TDTargets(DrivenExercise):
    name, section, tolerance = "td_targets", "Targets", 1e-4
    cases = {
        "one transition": _batch([1], [[3, 5]], [False]),
        "the game ended": _batch([1], [[3, 5]], [True]),
        "only bad choices next": _batch([1], [[-1, -3]], [False]),
        "two transitions": _batch([1, 2], [[3, 5], [7, 4]], [False, False]),
        "one of two ended": _batch([1, 2], [[3, 5], [7, 4]], [False, True], 0.5),
        "a bigger batch": _batch(
            [0.3, -10, 50, -1.7],
            [[0.2, 1.9, -4], [6.1, 2, 3], [-2.3, -8, -5], [1, 0, 7.7]],
            [False, True, False, False],
            0.83,
        ),
    }
    random_cases = at_random(_random_batch, 16)
    call = staticmethod(targets_for)
    shortcuts = ["retro_gamer.learners.dqn:one_step_targets"]
    formulas = TARGET_FORMULAS
    traits = TARGET_TRAITS
    simplifications = simple_gammas(f"{TARGET} {ROWS}")
    crash_hints = TENSOR_HINTS

    @staticmethod
    def rule(*arguments: Any, finish: Callable[..., Any] = lambda t: t, **parts: Any) -> Any:
        return finish(targets(*arguments, **parts))

    mistakes = [
        *TARGET_MISTAKES,
        Mistake("returns-a-column", "it returns a column, of shape (B, 1).", SHAPES, finish=lambda t: t[:, None]),
        Mistake("returns-a-row", "it returns shape (1, B).", SHAPES, finish=lambda t: t[None]),
        Mistake(
            "squeezes-batch", "a batch of one loses its shape.", "Tell squeeze which dimension.", finish=torch.squeeze
        ),
        Mistake("averages-targets", "it averages the targets.", "Each transition has its own.", finish=torch.mean),
        Mistake("sums-targets", "it adds the targets together.", "Each transition has its own.", finish=torch.sum),
        Mistake("truncates", "it cuts the targets to whole numbers.", KEEP_FLOATS, finish=lambda t: t.long()),
        Mistake("true-or-false", "it turns each target into True or False.", KEEP_FLOATS, finish=lambda t: t.bool()),
        Mistake("never-negative", "it never gives a target below 0.", TARGET, finish=torch.relu),
    ]

    def recognise(self, case: Case, outcome: Outcome, outcomes: Sequence[Outcome]) -> Mistake | None:
        if isinstance(outcome.value, str):  # the driver says what came in place of a tensor
            return Mistake("not-a-tensor", f"it returns {outcome.value}, not a tensor.", "The loss needs a tensor.")
        if isinstance(outcome.value, list | float) and np.shape(outcome.value) != (len(case["rewards"]),):
            return self.name_shape([other for other in outcomes if isinstance(other.value, list | float)])
        return super().recognise(case, outcome, outcomes)

    @staticmethod
    def name_shape(outcomes: Sequence[Outcome]) -> Mistake:
        def always(shape_for: Callable[[Case], tuple[int, ...]]) -> bool:
            return all(np.shape(outcome.value) == shape_for(outcome.case) for outcome in outcomes)

        if always(lambda case: (len(case["rewards"]), 1)):
            return Mistake("returns-a-column", "it returns a column, of shape (B, 1).", SHAPES)
        if always(lambda case: (len(case["rewards"]),) * 2):
            return Mistake("broadcasts", "it makes a batch × batch table.", SHAPES)
        if always(lambda case: np.shape(case["next_q_values"])):
            return Mistake("no-maximum", "it returns a target for every next action.", f"{TARGET} {ROWS}")
        if always(lambda case: (case["terminated"].count(False),)):
            return Mistake("drops-endings", "it leaves out the transitions that ended the game.", ENDING)
        return Mistake("wrong-shape", "it does not return one target for each transition, in shape (B,).", ROWS)

    def arguments_to_vary(self) -> Sequence[str]:
        return ["gamma"]


def _loss(q_values: Any, actions: Any, *batch: Any) -> Case:
    return {"q_values": q_values, "actions": actions, **_batch(*batch)}


def _random_loss(rng: Random) -> Case:
    batch = _random_batch(rng)
    size, actions = np.shape(batch["next_q_values"])
    return _loss(_random_table(rng, size, actions), [rng.randrange(actions) for _ in range(size)], *batch.values())


def _level_rows(case: Case) -> Case:
    return {"q_values": [[row[0]] * len(row) for row in case["q_values"]]}


def _no_errors(case: Case) -> Case:
    """Rewards that make each target equal its prediction."""
    steps = zip(case["q_values"], case["actions"], case["next_q_values"], case["terminated"], strict=True)
    return {
        "rewards": [now[action] - (0 if over else case["gamma"] * max(later)) for now, action, later, over in steps]
    }


def _first_row(case: Case) -> Case:
    return {name: value[:1] for name, value in case.items() if name != "gamma"}


TAKEN = "A prediction is the network's value, in the state, for the action that was really taken."
SQUARED = "The loss is the mean, over the batch, of each error squared."
NETWORKS = "The network judges the states, and the target network judges the next states."
COMMONEST = {"broadcasts", "best-action-predicted", "averages-over-actions", "no-target-network", "networks-swapped"}
COMMONEST |= {"looks-ahead-from-current-state", "not-squared", "absolute-error", "huber-loss", "sums-errors"}
COMMONEST |= {"ignores-terminated", "terminated-inverted", "best-of-whole-batch", "no-discount", "fixed-gamma"}


class DQNLoss(DrivenExercise):
    name, section, tolerance = "dqn_loss", "The loss", 1e-4
    parameters = ("batch", "network", "target_network")
    cases = {
        "one transition": _loss([[4, 7]], [0], [1], [[0, 0]], [False]),
        "a future": _loss([[4, 7]], [1], [1], [[3, 5]], [False]),
        "the game ended": _loss([[4, 7]], [0], [1], [[3, 5]], [True]),
        "perfect predictions": _loss([[1, 0], [0, 3]], [0, 1], [1, 3], [[0, 0], [0, 0]], [True, True]),
        "errors both ways": _loss([[1, 0], [0, 3]], [0, 1], [3, 2], [[0, 0], [0, 0]], [True, True]),
        "a bigger batch": _loss(
            [[0.4, 2, -1], [3, -2.2, 5], [1.5, 9, 0.7], [-4, 0.1, 2]],
            [2, 1, 0, 2],
            *TDTargets.cases["a bigger batch"].values(),
        ),
    }
    random_cases = at_random(_random_loss, 16)
    call = staticmethod(loss_and_gradients)
    formulas = [Formula("error", "(p - t) ** 2", SQUARED, p="the prediction", t="the target"), *TARGET_FORMULAS]
    traits = TARGET_TRAITS
    simplifications = [
        *simple_gammas(f"{TARGET} {NETWORKS}"),
        Simplification("wrong-prediction", "a state's actions all have one value", "how it picks the prediction", TAKEN, _level_rows),
        Simplification("wrong-loss", "every prediction equals its target", "how it turns the errors into the loss", SQUARED, _no_errors),
        Simplification("wrong-for-batches", "there is one transition", "how it combines them", f"{SQUARED} {SHAPES}", _first_row),
    ]  # fmt: skip
    crash_hints = TENSOR_HINTS | {
        "wrong-unpacking": "A batch has six parts. It is easiest to ask for each by its name."
    }
    shortcuts = ["retro_gamer.learners.dqn:DQN.loss", "retro_gamer.learners.dqn:one_step_targets"]

    @staticmethod
    def rule(
        batch: Batch,
        network: Any,
        target_network: Any,
        now: Callable[..., Tensor] = lambda b, n, t: n(b.states),
        later: Callable[..., Tensor] = lambda b, n, t: t(b.next_states),
        pick: Callable[..., Tensor] = lambda q, a: q.gather(1, a[:, None])[:, 0],
        error: Callable[..., Tensor] = lambda p, t: (p - t) ** 2,
        total: Callable[..., Any] = torch.mean,
        cut: bool = True,
        share: Callable[[Tensor], float] = lambda q: 1,
        **parts: Any,
    ) -> Any:
        with torch.set_grad_enabled(not cut):
            aim = targets(batch.rewards, later(batch, network, target_network), batch.terminated, batch.gamma, **parts)
        q_values = now(batch, network, target_network)
        return total(error(pick(q_values, batch.actions), aim) * share(q_values))

    _CAUSES = [
        Mistake("broadcasts", "it compares every prediction with every target.", SHAPES, pick=lambda q, a: q.gather(1, a[:, None])),
        Mistake("indexes-columns", "it picks whole columns, which makes a batch × batch table.", f"{TAKEN} Print the shapes.",
                pick=lambda q, a: q[:, a]),
        Mistake("best-action-predicted", "it predicts with the best action, not the one taken.", TAKEN, pick=lambda q, a: q.amax(1)),
        Mistake("first-action-predicted", "it always predicts with the first action.", TAKEN, pick=lambda q, a: q[:, 0]),
        Mistake("averages-over-actions", "it averages over every action, though only the one taken has an error.",
                f"{TAKEN} Compare just those with the targets.", share=lambda q: 1 / q.shape[1]),
        Mistake("negative-prediction-lost", "it predicts 0 where the action's value is negative.", f"{TAKEN} A mask's zeros can be the highest.",
                pick=lambda q, a: q.gather(1, a[:, None])[:, 0].clamp(min=0)),
        Mistake("other-actions-to-zero", "it pulls the actions that were not taken towards 0.", f"{TAKEN} Compare just those with the targets.",
                pick=lambda q, a: (q, torch.nn.functional.one_hot(a, q.shape[1])), error=lambda p, t: (p[0] - p[1] * t[:, None]) ** 2),
        Mistake("sums-actions", "it adds the actions' values together.", TAKEN, pick=lambda q, a: q.sum(1)),
        Mistake("softmax", "it turns the Q-values into probabilities.", TAKEN, now=lambda b, n, t: n(b.states).softmax(1)),
        Mistake("indexes-rows", "it uses the actions to pick rows, not columns.", TAKEN, pick=lambda q, a: q[a].T),
        Mistake("averages-actions", "it averages the actions' values.", TAKEN, pick=lambda q, a: q.mean(1)),
        Mistake("every-action-predicted", "it pulls every action towards the target.", TAKEN, pick=lambda q, a: q.T),
        Mistake("gathers-rows", "it gathers along the wrong dimension.", TAKEN, pick=lambda q, a: q.gather(0, a[:, None])[:, 0]),
        Mistake("first-row-predicted", "it reads every prediction from the first transition.", f"{TAKEN} Print the shapes.",
                pick=lambda q, a: q[0, a]),
        Mistake("no-target-network", "it asks the network itself about the next states.", NETWORKS, later=lambda b, n, t: n(b.next_states)),
        Mistake("double-dqn", "the network, not the target network, chooses the next action.",
                f"That is Double DQN, a good idea. Here: {NETWORKS.lower()}",
                later=lambda b, n, t: t(b.next_states).gather(1, n(b.next_states).argmax(1, keepdim=True))),
        Mistake("next-value-of-action-taken", "its target uses the next value of the action just taken.", TARGET,
                later=lambda b, n, t: t(b.next_states).gather(1, b.actions[:, None])),
        Mistake("own-values-as-future", "its targets come from the network's values for the states themselves.", NETWORKS,
                later=lambda b, n, t: n(b.states)),
        Mistake("looks-ahead-from-current-state", "its targets come from the states, not the next states.", NETWORKS,
                later=lambda b, n, t: t(b.states)),
        Mistake("predicts-with-target-network", "its predictions come from the target network.", NETWORKS, now=lambda b, n, t: t(b.states)),
        Mistake("predicts-next-state", "its predictions are for the next states.", NETWORKS, now=lambda b, n, t: n(b.next_states)),
        Mistake("networks-swapped", "it swaps the two networks.", NETWORKS,
                now=lambda b, n, t: t(b.states), later=lambda b, n, t: n(b.next_states)),
        Mistake("states-swapped", "it swaps the states and the next states.", NETWORKS,
                now=lambda b, n, t: n(b.next_states), later=lambda b, n, t: t(b.states)),
        Mistake("not-squared", "it does not square the errors, so they cancel.", SQUARED, error=lambda p, t: p - t),
        Mistake("not-squared", "it does not square the errors, so they cancel.", SQUARED, error=lambda p, t: t - p),
        Mistake("absolute-error", "it averages the errors' sizes, not their squares.", SQUARED, error=lambda p, t: (p - t).abs()),
        Mistake("huber-loss", "it uses the Huber loss.", f"That is a good loss, and the stretch tries it. Here: {SQUARED.lower()}",
                error=lambda p, t: torch.nn.functional.smooth_l1_loss(p, t, reduction="none")),
        Mistake("clips-error", "it limits each error to 1 or -1.", SQUARED, error=lambda p, t: (p - t).clamp(-1, 1) ** 2),
        Mistake("squares-separately", "it squares before it subtracts.", SQUARED, error=lambda p, t: p**2 - t**2),
        Mistake("squares-target-only", "it squares only the target.", f"{SQUARED} Check your brackets.", error=lambda p, t: p - t**2),
        Mistake("doubles-error", "it multiplies the error by 2.", "A power is written **.", error=lambda p, t: (p - t) * 2),
        Mistake("doubles-error", "it multiplies the error by 2.", "A power is written **.", error=lambda p, t: (t - p) * 2),
        Mistake("adds-target", "it adds the target to the prediction.", SQUARED, error=lambda p, t: (p + t) ** 2),
        Mistake("squares-the-mean", "it averages first, so errors cancel.", SQUARED, error=lambda p, t: (p - t).mean() ** 2),
        Mistake("sums-errors", "it adds the errors up.", SQUARED, total=torch.sum),
        Mistake("largest-error", "it keeps only the largest error.", SQUARED, total=torch.max),
        Mistake("halves-loss", "it halves the loss.", SQUARED, total=lambda e: e.mean() / 2),
        Mistake("negates-loss", "its loss is negative.", "The optimizer makes the loss smaller.", total=lambda e: -e.mean()),
        Mistake("root-of-loss", "it takes a square root.", SQUARED, total=lambda e: e.mean().sqrt()),
        Mistake("root-of-loss", "it takes the root of the errors' sum of squares.", SQUARED, total=lambda e: e.sum().sqrt()),
        Mistake("averages-twice", "it divides by the batch's size twice.", SQUARED, total=lambda e: e.mean() / len(e)),
        Mistake("one-transition-only", "it uses only the first transition.", SQUARED, total=lambda e: e[0]),
        Mistake("one-transition-only", "it uses only the last transition.", SQUARED, total=lambda e: e[-1]),
        Mistake("not-averaged", "it returns one error for each transition.", SQUARED, total=lambda e: e),
        *[Mistake(m.slug, m.says, f"{m.hint} Does td_targets pass its check?", **m.change) for m in TARGET_MISTAKES],
    ]  # fmt: skip
    mistakes = [
        Mistake("target-keeps-gradient", "it lets the gradient flow into the target network.",
                "The targets are meant to stand still. Work them out under torch.no_grad().", cut=False),
        Mistake("no-gradient", "no gradient reaches the network from its loss, so nothing can learn.",
                "Only the targets belong under torch.no_grad(). .detach(), .item() and torch.tensor(...) all lose a gradient.",
                total=lambda e: e.mean().detach()),
        Mistake("no-gradient", "no gradient reaches the network from its loss, so nothing can learn.",
                "It is the targets that should stand still, not the predictions.", cut=False, error=lambda p, t: (p.detach() - t) ** 2),
        *_CAUSES,
    ]  # fmt: skip

    def suspects(self) -> Iterator[tuple[Mistake, ...]]:
        """Each try costs a backward pass, so only the commonest mistakes are paired."""
        return (suspect for suspect in super().suspects() if all(mistake.slug in COMMONEST for mistake in suspect))

    def match_rules(self, cases: Sequence[Case], outcomes: Sequence[Outcome], wrong: list[int]) -> tuple[Mistake, ...]:
        """Where the number itself is wrong, name that first, whatever the gradients are doing."""
        losses = [replace(outcome, value=outcome.value and {"loss": outcome.value["loss"]}) for outcome in outcomes]
        wrong_losses = [i for i in wrong if not self.behaves_alike(losses[i], self.run(self.rule, cases[i]))]
        if wrong_losses:
            return super().match_rules(cases, losses, wrong_losses)
        return super().match_rules(cases, outcomes, wrong)

    def behaves_alike(self, got: Outcome, suspect: Outcome) -> bool:
        """In the parts that `got` has."""
        if got.value is None or suspect.value is None:
            return self.same(got, suspect)
        return close(got.value, {part: suspect.value[part] for part in got.value}, self.tolerance)

    def recognise(self, case: Case, outcome: Outcome, outcomes: Sequence[Outcome]) -> Mistake | None:
        if "a network takes a tensor of states" in str(outcome.error):
            return Mistake("not-states", "it gives a network something other than the batch's states.", NETWORKS)
        if outcome.value is None:
            return super().recognise(case, outcome, outcomes)
        loss = outcome.value["loss"]
        if not_a_loss := recognise_unfinished(loss) or recognise_wrong_kind(loss, 0):
            return not_a_loss
        if outcome.value["backward called"]:
            hint = "Return the loss: the training loop does the rest."
            return Mistake("calls-backward", "it calls backward itself.", hint)
        if outcome.value["gradient"] is None:
            return self.mistakes[1]
        return self.mistakes[0] if outcome.value["target has gradients"] else None

    def result_of(self, outcome: Outcome) -> Any:
        return outcome.value and outcome.value["loss"]

    def arguments_to_vary(self) -> Sequence[str]:
        return ["gamma"]

    def describe_case(self, case: Case) -> dict[str, str]:
        labels = {"q_values": "network(batch.states)", "next_q_values": "target_network(batch.next_states)"}
        return {labels.get(name, f"batch.{name}"): show(value) for name, value in case.items()}

    def describe_outcome(self, case: Case, got: Outcome, expected: Outcome) -> dict[str, str]:
        if got.value is None:
            return ({"it raised": describe(got.error)} if got.error else {}) | {
                "expected": show(expected.value["loss"])
            }
        part = next(name for name, right in expected.value.items() if not close(got.value[name], right, self.tolerance))
        return {f"yours: {part}": show(got.value[part]), "expected": show(expected.value[part])}
