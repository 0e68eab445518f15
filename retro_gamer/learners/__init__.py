"""The algorithms, and nothing else. Start with q_learning.py, then read dqn.py."""
