"""The reference Snake job on one thread: the training time to a greedy mean reward of 1,000, and the level at 60 s.

    python benchmarks/snake_speed.py [--seeds 5] [--jobs 1] [--peer-python PATH]

It runs today's library and release 5f9e082, from git's history. PATH is the Python of another
environment, with `pip install retro-gamer==0.4.0`. Each run is a process of its own, and the learners take turns.
Building the learner and playing the test games are not timed.
"""

import argparse
import json
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

GOAL = 1000
TEST_GAMES = 20
LEVEL_SECONDS = 60
LEVEL_GAMES = 100
TEST_STEPS = 2000
GIVE_UP_SECONDS = 120
RELEASE = "5f9e082"
HERE = Path(__file__).resolve()
Policy = Callable[[np.ndarray], Any]  # a batch of observations -> actions


def greedy_mean(policy: Policy, count: int, first_seed: int = 10**6) -> float:
    from retro_gamer import GameEnvironment

    env = GameEnvironment.load("snake")
    games = [env.to_gymnasium() for _ in range(count)]
    playing = {game: game.reset(seed=first_seed + i)[0] for i, game in enumerate(games)}
    total = 0.0
    for _ in range(TEST_STEPS):
        if not playing:
            break
        actions = policy(np.stack(list(playing.values())))
        for game, action in zip(list(playing), actions, strict=True):
            playing[game], reward, ended, _, _ = game.step(action)
            total += reward
            if ended:
                del playing[game]
    return total / count


def train_in_bursts(seed: int) -> Iterator[Callable[[], Policy]]:
    """Between short bursts of training, it yields a way to get its policy."""
    import torch

    from retro_gamer import DQNTrainer, GameEnvironment, TrainedPolicy

    env = GameEnvironment.load("snake")
    with tempfile.TemporaryDirectory() as folder:
        # The form of the call that both releases take.
        trainer = DQNTrainer(env.create_game, env.metadata, folder, seed=seed, device="cpu", quiet=True)

        def get_policy() -> Policy:
            trainer.save()
            network = TrainedPolicy(folder).network
            return lambda observations: network(torch.from_numpy(observations)).argmax(1).tolist()

        while True:
            yield get_policy
            trainer.train(steps=512, save=False)


def measure(seed: int) -> dict[str, Any]:
    """Until it reaches the goal, test the policy each time the training time has grown by a tenth."""
    import torch

    torch.set_num_threads(1)
    bursts = train_in_bursts(seed)
    next(bursts)
    result: dict[str, Any] = {"to goal": math.inf}
    seconds = 0.0
    test_due = 1.0
    while seconds < GIVE_UP_SECONDS:
        start = time.perf_counter()
        get_policy = next(bursts)
        seconds += time.perf_counter() - start
        if seconds >= test_due and result["to goal"] == math.inf:
            test_due = seconds * 1.1
            if greedy_mean(get_policy(), TEST_GAMES) >= GOAL:
                result["to goal"] = round(seconds, 2)
        if seconds >= LEVEL_SECONDS:
            result["level"] = round(greedy_mean(get_policy(), LEVEL_GAMES, 2 * 10**6 + seed * LEVEL_GAMES))
            break
    result["peak MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return result


def child(command: list[Any], library: Path | None = None) -> dict[str, Any]:
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if library:
        env["PYTHONPATH"] = str(library)
    output = subprocess.check_output(list(map(str, command)), env=env, text=True, cwd=tempfile.gettempdir())
    return json.loads(output.splitlines()[-1])


def unpack_release(folder: Path) -> None:
    archive = subprocess.check_output(["git", "archive", RELEASE, "retro_gamer"], cwd=HERE.parent.parent)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, each on one thread")
    parser.add_argument("--peer-python")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure(int(options.child))))
        return

    results: dict[str, list[dict[str, Any]]] = {"ours": [], RELEASE: []}
    with tempfile.TemporaryDirectory() as old_library, ThreadPoolExecutor(options.jobs) as pool:
        unpack_release(Path(old_library))

        def run(job: tuple[str, int]) -> None:
            learner, seed = job
            library = Path(old_library) if learner == RELEASE else None
            result = child([sys.executable, HERE, "--child", seed], library)
            results[learner].append(result)
            print(f"{learner:>7} seed {seed}: {result}", flush=True)

        list(pool.map(run, [(learner, seed) for seed in range(options.seeds) for learner in results]))

    medians = {learner: statistics.median(run["to goal"] for run in runs) for learner, runs in results.items()}
    for learner, median in medians.items():
        print(f"{learner:>7}: a median {median} s to {GOAL}, which is {median / medians['ours']:.2f}× ours")
    for learner in ("ours", RELEASE):
        print(f"{learner:>7}: a mean level of {statistics.fmean(run['level'] for run in results[learner]):.0f}")
    if options.peer_python:
        print("retro-gamer 0.4.0:", child([options.peer_python, HERE.with_name("snake_peer.py"), GIVE_UP_SECONDS]))


if __name__ == "__main__":
    main()
