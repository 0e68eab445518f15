"""Reading a cell's code without running it."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

from retro_course.grading.code import bound_names


def test_threads_that_switch_in_the_middle_of_a_parse_all_read_their_cell():
    def switch_threads(phase, info):  # as any finalizer may, during a collection
        time.sleep(0.001)

    cells = [f"x{depth} = {'[' * depth}1{']' * depth}\n" * 100 for depth in range(1, 17)]
    gc.callbacks.append(switch_threads)
    try:
        with ThreadPoolExecutor(4) as pool:
            names = list(pool.map(bound_names, cells))
    finally:
        gc.callbacks.remove(switch_threads)
    assert names == [{f"x{depth}"} for depth in range(1, 17)]
