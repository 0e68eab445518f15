"""Do 19 numbers after 100,000 steps play twice as well as 11 after 2.5 million? And which addition matters?

    python benchmarks/observations.py [--workers N]

Both observations get the same search over the discount and the death penalty, on seeds of their own. Each then runs
with its best settings on five other seeds. Scores are apples in 20 greedy games that training never saw.
"""

import argparse
import itertools
import tempfile
from collections.abc import Sequence
from functools import partial

from retro_gamer import DQNTrainer, GameEnvironment, GameMetadata, TrainedPolicy
from retro_gamer.experiments import Trial, compare, run_seeds
from retro_gamer.games.snake20 import create_game
from retro_gamer.games.snake20.senses import ADDITIONS, observe

SEARCH = [{"gamma": gamma, "penalty": penalty} for gamma, penalty in itertools.product([0.9, 0.95, 0.97], [0.25, 1])]
ABLATIONS = [("distances",), ("space",), ("tail",), ("distances", "tail")]


def apples(seed: int, additions: Sequence[str], steps: int, gamma: float, penalty: float) -> Trial:
    env = GameEnvironment(partial(create_game, death_penalty=penalty), GameMetadata.from_pyproject("snake20"))
    env = env.seen_through(partial(observe, additions=additions))
    with tempfile.TemporaryDirectory() as folder:
        DQNTrainer(env, folder, seed=seed, gamma=gamma, device="cpu").train(steps=steps)
        games = TrainedPolicy(folder, env=env).evaluate(20, seed=10**6 + 100 * seed, max_steps=20_000)
    return Trial([game.reward + penalty * game.ended for game in games])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int)
    run = partial(run_seeds, apples, workers=parser.parse_args().workers)
    best = {}
    for additions in [(), ADDITIONS]:
        scores = [sum(run([100, 101], additions=additions, steps=50_000, **each).scores) / 2 for each in SEARCH]
        best[additions] = SEARCH[scores.index(max(scores))]
        print(f"Search with {additions}:", list(zip(SEARCH, map(round, scores), strict=True)), flush=True)
    short = {}
    for additions in [(), ADDITIONS, *ABLATIONS]:
        settings = best[ADDITIONS if "space" in additions else ()]
        short[additions] = run(range(5), additions=additions, steps=100_000, **settings)
        print(f"100,000 steps with {additions}, {settings}: {short[additions]}", flush=True)
    long = run(range(5), additions=(), steps=2_500_000, **best[()])
    print(compare(long, short[ADDITIONS]))
    print(f"The 19 numbers eat {sum(short[ADDITIONS].scores) / sum(long.scores):.2f}× the apples.")


if __name__ == "__main__":
    main()
