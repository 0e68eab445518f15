"""Generated students' written answers, and the curves that they saved."""

import random
from functools import cache
from typing import Any

from retro_gamer import GameEnvironment, QTrainer
from retro_gamer.widgets import plot_rewards

OPENINGS = ["", "", "I think that ", "My answer: ", "From what I saw, "]
BLANK = 0.1  # how likely
ANSWERS = {  # by cell: an answer, and the key of the rubric's item that it earns
    "safe-action": {
        "it never slides backwards, so it cannot fall in, and sliding sideways still moves it.": "1",
        "aiming away from the hole rules the hole out, and two times in three it slides up or down.": "1",
        "it is safe because the chance is 0.": "2",
    },
    "gamma-extremes": {
        "with gamma 0 only the next reward counts, and with gamma 1 there is no reason to hurry.": "1",
        "gamma 0 cannot see the goal from far away. Gamma 1 does not mind wandering for ever.": "1",
        "with gamma 0 the agent is short-sighted. Gamma 1 is the best.": "2",
    },
    "rewards-and-policies": {
        "in the first, every step pays, so it stays. In the second, every step costs, so it ends the game.": "1",
        "one agent keeps to the top row, and the other walks into a hole.": "2",
    },
    "claim-and-assignment": {
        "on slippery ice one outcome is only a sample, so I would use a small alpha to average many.": "1",
        "alpha 1 is too fast on slippery ice.": "2",
    },
    "values-spread": {
        "the target includes the next state's best value, so value is passed back a step each time, times gamma.": "1",
        "each cell takes its value from the cell after it, and gamma shrinks it at every step.": "1",
        "a cell far from the food gets a smaller reward.": "2",
        "it is lower because the snake goes there less often.": "2",
    },
    "explain-curves": {
        "the target uses the best next value, and not the move that was made, so random play teaches greedy play.": "1",
        "the max in the update ignores what the agent really does next. The curve is flat but the table is good.": "1",
        "with epsilon 1 it explores a lot, so it sees every state.": "2",
        "the curve is low because the agent moves at random.": "2",
    },
}


def write_answers(notebook: dict[str, Any], blank: dict[str, Any], number: int) -> None:
    luck = random.Random(f"answers {number}")
    placeholders = {cell["id"]: cell["source"] for cell in blank["cells"]}
    for cell in notebook["cells"]:
        if cell["id"] in ANSWERS:
            text = luck.choice(OPENINGS) + luck.choice(list(ANSWERS[cell["id"]]))
            cell["source"] = placeholders[cell["id"]] if luck.random() < BLANK else text[0].upper() + text[1:]
        elif cell["id"] == "experiments":
            cell["outputs"] = _experiments()


def key_for(cell: str, text: str) -> str | None:
    """None unless it is one of these answers."""
    keys = ANSWERS.get(cell, {})
    return next((key for answer, key in keys.items() if text.lower().endswith(answer.lower())), None)


@cache
def _experiments() -> list[dict[str, Any]]:
    """The output of lesson 3's cell of that name, or near enough. The whole class has the same."""
    env = GameEnvironment.load("babysnake")
    trainers = {"usual": QTrainer(env, seed=0), "epsilon stays 1": QTrainer(env, seed=0, epsilon_decay=1)}
    for trainer in trainers.values():
        trainer.train(episodes=500)
    return [{"output_type": "display_data", "metadata": {}, "data": plot_rewards(trainers)._repr_mimebundle_()}]
