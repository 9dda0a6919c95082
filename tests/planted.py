"""Texts whose subjects are known: each has words of its own, such as "alphabc" and "alphacd"."""

from itertools import product
from string import ascii_lowercase

import numpy as np

SUBJECTS = ["alpha", "bravo", "delta", "kilo", "lima"]


def words_of(subject, n):
    return [subject + a + b for a, b in product(ascii_lowercase, repeat=2)][:n]


def subject_of(word):
    return word[:-2]


def planted(n_texts, length=30, n_words=20, mixing=0.05, seed=0):
    """Return texts as lists of words, and each one's shares of the subjects."""
    random = np.random.default_rng(seed)
    words = np.array([words_of(subject, n_words) for subject in SUBJECTS])
    shares = random.dirichlet(np.full(len(SUBJECTS), mixing), n_texts)
    texts = [
        words[random.choice(len(SUBJECTS), length, p=row), random.integers(n_words, size=length)]
        for row in shares
    ]
    return [text.tolist() for text in texts], shares
