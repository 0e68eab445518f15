"""The time that our defaults take to learn each task, beside Stable-Baselines3's DQN.

    python benchmarks/suite/run.py [--task NAME]... [--seeds 5] [--jobs 1] [--limit 60] [--device cuda] [--no-peer]

It needs the `baselines` extra, and `pip install box2d` for LunarLander. With --device cuda, the peer is on the GPU too,
and ours also runs on the CPU. To save time the peer gives up early, so some ratios are lower bounds.
"""

import argparse
import math
import statistics
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import peer
from ours import Ours
from race import Result, race
from tasks import SUITE, TASKS

PEER_PATIENCE = 16  # times our median, but within these seconds:
PEER_LEAST = 20
PEER_MOST = 80


def one_race(learner: str, name: str, device: str, give_up: float, seed: int) -> Result:
    task = TASKS[name]
    if learner == "ours":
        make_learner = partial(Ours, task, seed, device)
    elif learner == "peer, our settings":
        measured = Ours(task, seed, device)
        make_learner = partial(peer.with_our_settings, measured.trainer, task, seed, device)
    else:
        make_learner = partial(peer.with_zoo_settings, name, task, seed, device)
    return race(make_learner, task, seed, give_up)


def median_seconds(pool: Executor, learner: str, name: str, device: str, give_up: float, seeds: int) -> float:
    """Infinite if most seeds gave up."""
    results = list(pool.map(partial(one_race, learner, name, device, give_up), range(seeds)))
    print(f"  {learner}, on {device}: {'; '.join(map(str, results))}", flush=True)
    return statistics.median(result.seconds if result.has_learned else math.inf for result in results)


def compare(pool: Executor, name: str, options: argparse.Namespace) -> float | None:
    """How many times as long the peer takes, at least."""
    print(f"{name}, to {TASKS[name].threshold}:", flush=True)
    ours = median_seconds(pool, "ours", name, options.device, options.limit, options.seeds)
    print(f"  Our median is {ours:.2f} s")
    if options.device != "cpu":
        on_cpu = median_seconds(pool, "ours", name, "cpu", options.limit, options.seeds)
        print(f"  The CPU takes {on_cpu / ours:.2f} times as long")
    if options.no_peer or name not in SUITE:
        return None

    limit = min(max(PEER_PATIENCE * ours, PEER_LEAST), PEER_MOST)
    theirs = median_seconds(pool, "peer, our settings", name, options.device, limit, options.seeds)
    if name in peer.ZOO:
        zoo = median_seconds(pool, "peer, Zoo's settings", name, options.device, min(theirs, limit), options.seeds)
        theirs = min(theirs, zoo)
    over = "over " if theirs == math.inf else ""
    theirs = min(theirs, limit)
    print(
        f"  The peer's better median is {over}{theirs:.2f} s, which is {over}{theirs / ours:.2f} times ours", flush=True
    )
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, each on one thread")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--limit", type=float, default=60, help="the seconds after which ours gives up")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        answers = [compare(pool, name, options) for name in options.task or TASKS]
    if ratios := [ratio for ratio in answers if ratio is not None]:
        print(f"The geometric mean of the ratios is at least {math.prod(ratios) ** (1 / len(ratios)):.2f}")


if __name__ == "__main__":
    main()
