"""Random sentences of a grammar: top down, starting again when one grows too long."""

import random
from bisect import bisect
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from .fixed_points import best_weights, total_weights

TRIES = 20_000  # for one sentence
NODES_PER_WORD = 100  # a tree of empty nodes can grow without ever being too long
UNNOTICED_LEAK = 1e-4


class Sampler:
    """A source of random sentences from a grammar's rules."""

    def __init__(self, rules: ndarray, weights: ndarray, words: dict[int, str]) -> None:
        """The rules are as in grammar.py. Each symbol's weights are scaled to sum to one."""
        self._rules, self._words = rules, words
        self._root = int(rules[-1, 0])
        self._p = weights / np.bincount(rules[:, 0], weights)[rules[:, 0]]
        self._is_word = np.isin(np.arange(self._root + 1), list(words))
        fewest = -best_weights(rules, np.zeros(len(rules)), np.where(self._is_word, -1, -np.inf))
        self._fewest_words = [*fewest.tolist(), 0]
        firsts = rules[:, 0].searchsorted(np.arange(self._root + 2)).tolist()
        self._choices = [
            (list(accumulate(self._p[first:last].tolist()))[:-1], rules[first:last, 1:].tolist())
            for first, last in pairwise(firsts)
        ]

    @cached_property
    def leak(self) -> float:
        """The probability of never finishing a tree."""
        finishing = total_weights(self._rules, np.log(self._p), self._is_word.astype(float))[-1]
        return float(1 - finishing) if finishing < 1 - UNNOTICED_LEAK else 0.0

    def sample(self, rng: random.Random, max_length: int) -> list[str]:
        """Return the words of a random sentence among those of up to `max_length` words."""
        shortest = self._fewest_words[self._root]
        if shortest == np.inf:
            raise ClassicError(
                "The grammar has no sentences: its start symbol never ends in words."
            )
        if shortest > max_length:
            raise ClassicError(
                f"The grammar's shortest sentence has {shortest:.0f} words. Raise max_length."
            )
        for _ in range(TRIES):
            if (words := self._try(rng, max_length)) is not None:
                return words
        raise ClassicError(
            f"None of {TRIES:,} random trees ended within {max_length} words. Raise max_length, or "
            "make the rules that end a phrase likelier."
        )

    def _try(self, rng: random.Random, max_length: int) -> list[str] | None:
        words: list[str] = []
        waiting, fewest = [self._root], self._fewest_words
        length = fewest[self._root]  # the least that the sentence can still come to
        for _ in range(NODES_PER_WORD * (max_length + 10)):
            if not waiting:
                return words
            if (symbol := waiting.pop()) in self._words:
                words.append(self._words[symbol])
            elif symbol >= 0:
                limits, children = self._choices[symbol]
                left, right = children[bisect(limits, rng.random())]
                length += fewest[left] + fewest[right] - fewest[symbol]
                if length > max_length:
                    break
                waiting += (right, left)
        return None
