"""One language's words, at each level of detail: its prefixes, shortest first, then whole words."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from anyascii import anyascii
from numpy import ndarray

from ..io import checks
from ..io.storage import State
from .settings import AlignerSettings

UNSEEN = 0.5  # the count of an unknown word
LEAST_TRUST = 0.003

# Letters that related words swap.
_SOUNDS = str.maketrans("kqzyjw", "ccsiiv", "h'")


class Encoded(NamedTuple):
    """For each word: its number at each level, its set of letter pairs, and its rank by count."""

    levels: ndarray
    letters: ndarray
    ranks: ndarray


def fold(word: str, settings: AlignerSettings) -> str:
    return (
        unicodedata.normalize("NFC", word.replace("İ", "i").lower()) if settings.lowercase else word
    )


def fit_vocabulary(words: Sequence[str], counts: ndarray, settings: AlignerSettings) -> State:
    """The first word is the null word."""
    numbers: dict[str, int] = {}
    folded = [numbers.setdefault(fold(word, settings), len(numbers)) for word in words]
    return {"words": list(numbers), "counts": np.bincount(folded, counts).astype(np.int64)}


class Vocabulary:
    """At each level, the last number is that of every unknown word."""

    def __init__(self, state: State, settings: AlignerSettings) -> None:
        checks.types(state, words=list[str])
        self.words: list[str] = state["words"]
        checks.array(state, "counts", np.int64, len(self.words), low=0)
        checks.fits(
            self.words[:1] == [""] and len({*self.words}) == len(self.words), "words", "pairs"
        )
        self._settings = settings
        self._lengths = [*settings.prefixes, None]
        self._numbers: list[dict[str, int]] = [{} for _ in self._lengths]
        self.classes = np.array(
            [
                [*(own.setdefault(word[:length], len(own)) for word in self.words), len(own)]
                for own, length in zip(self._numbers, self._lengths, strict=True)
            ],
            np.int32,
        )
        self.sizes = [len(own) + 1 for own in self._numbers]
        self.n_tokens = int(state["counts"][1:].sum())
        counts = np.append(state["counts"], UNSEEN)
        self._ranks = np.argsort(np.argsort(-counts, kind="stable")).astype(np.int32)
        totals = [np.bincount(own, np.maximum(counts, UNSEEN)) for own in self.classes]
        # p(the first level's class), and for each level p(its class | that of the level before).
        self.priors = (totals[0] / max(counts[1:].sum(), 1)).astype(np.float32)
        # A word that was seen once is explained by whatever stood beside it. So a score counts
        # only the share of a word's occurrences that are not this one.
        self.log_trust = np.log(np.maximum(1 - 1 / totals[0], LEAST_TRUST))
        self.log_trust[[0, -1]] = 0
        self.shares = [np.ones(size, np.float32) for size in self.sizes]
        for level, (coarse, fine) in enumerate(pairwise(self.classes), 1):
            self.shares[level][fine] = totals[level][fine] / totals[level - 1][coarse]

    def encode(self, words: Sequence[str]) -> Encoded:
        folded = [fold(word, self._settings) for word in words]
        levels = [
            [own.get(word[:length], len(own)) for word in folded]
            for own, length in zip(self._numbers, self._lengths, strict=True)
        ]
        letters = list(map(_letter_pairs, folded)) if self._settings.spelling else [0] * len(words)
        return Encoded(
            np.array(levels, np.int32), np.array(letters, np.uint64), self._ranks[levels[-1]]
        )


@lru_cache(50_000)
def _letter_pairs(word: str) -> int:
    """The neighbouring letters of a word in the Latin alphabet, hashed to a set of 64 bits."""
    if not word:
        return 0
    latin = anyascii(word[:24]).lower().replace("ph", "f").translate(_SOUNDS) or word
    text = f"^{latin}$".encode(errors="replace")
    bits = 0
    for i in range(len(text) - 1):
        bits |= 1 << crc32(text[i : i + 2]) % 64
    return bits
