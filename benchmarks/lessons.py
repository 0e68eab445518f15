"""Each solved lesson, top to bottom on one core: its time and memory. Then how soon BabySnake's table is good.

    python benchmarks/lessons.py [LESSON]...

Linux only. The time includes starting the kernel, and the memory is the kernel's with that of any workers.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import nbformat
import psutil
from nbclient import NotebookClient

from retro_course.release.course import EDITION, Course
from retro_gamer import GameEnvironment, QTrainer

BEST_FOOD = 0.375  # for each step: the food is 8/3 steps away on average


def megabytes() -> int:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total // 2**20


def run_lesson(course: Course, lesson: str) -> None:
    notebook = nbformat.read(course.sources / lesson / f"{lesson}.ipynb", 4)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        shutil.copytree(course.released / lesson, folder, dirs_exist_ok=True)
        client = NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}})
        start, peak = time.perf_counter(), 0
        running = pool.submit(client.execute)
        while not running.done():
            peak = max(peak, megabytes())
            time.sleep(0.2)
        running.result()
        print(f"{lesson}: {time.perf_counter() - start:.0f} s, {peak} MB", flush=True)


def babysnake(seed: int) -> float:
    """Seconds of training until greedy play is within 5% of the best possible."""
    trainer, seconds = QTrainer(GameEnvironment.load("babysnake"), seed=seed), 0.0
    while True:
        start = time.perf_counter()
        trainer.train(episodes=100)
        seconds += time.perf_counter() - start
        games = trainer.evaluate(100)
        if sum(game.reward for game in games) / sum(game.steps for game in games) >= 0.95 * BEST_FOOD:
            return seconds


def main() -> None:
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    course = Course(EDITION)
    for lesson in [course.lesson(name) for name in sys.argv[1:]] or course.lessons():
        run_lesson(course, lesson)
    times = [babysnake(seed) for seed in range(5)]
    print(f"BabySnake within 5% of the best: median {statistics.median(times):.1f} s, at most {max(times):.1f} s")


if __name__ == "__main__":
    main()
