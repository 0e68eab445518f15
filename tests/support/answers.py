"""Right answers, and a way to spoil them."""

import random
import textwrap
import time

import numpy as np


def burn(seconds):
    """Use this much processor time."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def define(source, *edits, **names):
    """The last function in `source`, after replacing each (old, new) pair of `edits`."""
    source = textwrap.dedent(source)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, f"{old!r} is not in the answer"
        source = source.replace(old, new)
    namespace = {"random": random, "np": np, **names}
    exec(source, namespace)
    return [value for name, value in namespace.items() if callable(value) and value is not names.get(name)][-1]


CHOOSE_ACTION = """
def choose_action(q_table, state, actions, epsilon):
    if random.random() < epsilon:
        return random.choice(actions)
    values = [q_table.get((state, a), 0) for a in actions]
    best = max(values)
    return random.choice([a for a, v in zip(actions, values) if v == best])
"""
UPDATE_Q = """
def update_q(q_table, state, action, reward, next_state, actions, alpha, gamma):
    old = q_table.get((state, action), 0)
    best = max(q_table.get((next_state, a), 0) for a in actions)
    q_table[state, action] = old + alpha * (reward + gamma * best - old)
"""
ACTION_VALUE = """
def action_value(P, values, state, action, gamma):
    total = 0
    for p, t, r, over in P[state][action]:
        total += p * (r + gamma * (0 if over else values[t]))
    return total
"""
choose_action, update_q, action_value = define(CHOOSE_ACTION), define(UPDATE_Q), define(ACTION_VALUE)
