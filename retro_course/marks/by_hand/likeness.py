"""Put answers in an order in which each is followed by the one most like it."""

import re
from collections import Counter

import numpy as np
from scipy import sparse

WORDS_READ = 500  # of each answer


def like_with_like(answers: dict[str, str]) -> list[str]:
    """The ids, starting from the most typical answer. Equal answers are together, and blank ones are last."""
    by_words: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(answers):
        words = re.findall(r"\w+|\S", answers[name].casefold())
        by_words.setdefault(tuple(words[:WORDS_READ]), []).append(name)
    blank = by_words.pop((), [])
    distinct = sorted(by_words)
    order = _nearest_first(_tf_idf(distinct)) if distinct else []
    return [name for place in order for name in by_words[distinct[place]]] + blank


def _tf_idf(answers: list[tuple[str, ...]]) -> sparse.csr_array:
    """A row of length 1 for each answer, with a column for each word. A word that few answers have counts for more."""
    columns: dict[str, int] = {}
    entries = []
    for row, words in enumerate(answers):
        for word, count in Counter(words).items():
            entries.append((row, columns.setdefault(word, len(columns)), count))
    rows, words_used, counts = np.array(entries).T
    rarity = np.log(1 + len(answers) / np.bincount(words_used))
    weights = (1 + np.log(counts)) * rarity[words_used]
    lengths = np.sqrt(np.bincount(rows, weights**2))
    return sparse.csr_array((weights / lengths[rows], (rows, words_used)))


def _nearest_first(vectors: sparse.csr_array) -> list[int]:
    is_left = np.ones(vectors.shape[0], dtype=bool)
    last = vectors.sum(axis=0)  # to start with, the whole class
    order = []
    while is_left.any():
        likeness = np.where(is_left, vectors @ last, -1)
        nearest = int(likeness.argmax())
        order.append(nearest)
        is_left[nearest] = False
        last = vectors[[nearest]].toarray()[0]
    return order
