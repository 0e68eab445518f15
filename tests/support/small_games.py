"""Games small enough to solve by value iteration. Each maps (state, action) to its (chance, reward, next state)s."""

import gymnasium as gym
import numpy as np

END = None
PASS = [(1, 0, END)]
GAMES = {
    "a bet with a rare large loss": {(0, 0): PASS, (0, 1): [(0.99, 1, END), (0.01, -50, END)]},
    "a bet with a rare large win": {(0, 0): PASS, (0, 1): [(0.98, -1, END), (0.02, 100, END)]},
    "a bet to refuse": {(0, 0): [(1, 0.5, END)], (0, 1): [(0.98, 1, END), (0.02, -100, END)]},
    "a ledge, where exploring is fatal": {
        (0, 0): [(1, 0, 1)], (0, 1): PASS,
        (1, 0): [(1, 0, 2)], (1, 1): [(1, -20, END)],
        (2, 0): [(1, 1, END)], (2, 1): [(1, -20, END)],
    },
    "a long game with a rare death": {(0, 0): PASS, (0, 1): [(0.98, 1, 0), (0.02, -20, END)]},
    "1 for ever": {(0, 0): PASS, (0, 1): [(1, 1, 0)]},
}  # fmt: skip


class SmallGame(gym.Env):
    def __init__(self, name):
        self.outcomes = GAMES[name]
        self.observation_space = gym.spaces.Discrete(len(self.outcomes) // 2)
        self.action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = 0
        return 0, {}

    def step(self, action):
        draw = self.np_random.random()
        for outcome in self.outcomes[self.state, action]:
            draw -= outcome[0]
            if draw < 0:
                break
        _, reward, next_state = outcome
        self.state = next_state or 0
        return self.state, reward, next_state is END, False, {}


def value_iteration(name, gamma):
    """The true Q-values, with a row for each state."""
    outcomes = GAMES[name]
    q = np.zeros((len(outcomes) // 2, 2))
    for _ in range(2000):
        for (state, action), results in outcomes.items():
            q[state, action] = sum(p * (r + (0 if s is END else gamma * q[s].max())) for p, r, s in results)
    return q
