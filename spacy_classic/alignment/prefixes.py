"""One language's words, at each level of detail: its prefixes, shortest first, then whole words."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, NamedTuple, TypedDict
from zlib import crc32

import numpy as np
from anyascii import anyascii
from numpy import ndarray

from ..features.id_corpus import BOUNDARY
from ..features.vocabulary import Vocabulary
from ..io.schema import Array, Rule
from .settings import AlignerSettings

UNSEEN = 0.5  # the count of an unknown word
LEAST_TRUST = 0.003

# Letters that related words swap.
_SOUNDS = str.maketrans("kqzyjw", "ccsiiv", "h'")
# A CRC is linear, so that of two bytes is the XOR of one entry for each.
_CRC_FIRST = np.array([crc32(bytes([byte, 0])) for byte in range(256)], np.uint64)
_CRC_SECOND = np.array([crc32(bytes([0, byte])) for byte in range(256)], np.uint64) ^ _CRC_FIRST[0]


class WordCounts(TypedDict):
    """One language's folded words and their counts. The first is the null word."""

    words: Annotated[
        list[str],
        Rule(lambda state: state["words"][:1] == [BOUNDARY], "lacks the null word"),
        Rule(lambda state: len(set(state["words"])) == len(state["words"]), "repeats a word"),
    ]
    counts: Annotated[ndarray, Array(np.int64, "words", low=0)]


class EncodedWords(NamedTuple):
    """For each word: its class at each level, its set of letter pairs, and its rank by count."""

    levels: ndarray
    letters: ndarray
    ranks: ndarray


def count_words(words: Sequence[str], ids: ndarray, settings: AlignerSettings) -> WordCounts:
    """Count the words in one side's ids, in lower case if the settings say so."""
    folded = Vocabulary[str]()
    folded_ids = folded.add(_fold(word, settings) for word in words)
    counts = np.bincount(folded_ids, np.bincount(ids, minlength=len(words)))
    return {"words": list(folded), "counts": counts.astype(np.int64)}


class PrefixClasses:
    """Groups one language's words by prefix. Each level's last class holds all unknown words."""

    def __init__(self, state: WordCounts, settings: AlignerSettings) -> None:
        self.words, self._settings = state["words"], settings
        self._levels = [(Vocabulary[str](), length) for length in (*settings.prefixes, None)]
        self.classes = np.empty((len(self._levels), len(self.words) + 1), np.int32)
        for classes, (prefixes, length) in zip(self.classes, self._levels, strict=True):
            cut = [word[:length] for word in self.words] if length else self.words
            classes[:-1] = prefixes.add(cut)
            classes[-1] = len(prefixes)
        self.sizes = [len(prefixes) + 1 for prefixes, _ in self._levels]
        self.n_tokens = int(state["counts"][1:].sum())
        counts = np.append(state["counts"], [UNSEEN])
        self._ranks = np.argsort(np.argsort(-counts, kind="stable")).astype(np.int32)
        totals = [np.bincount(classes, np.maximum(counts, UNSEEN)) for classes in self.classes]
        # p(the first level's class), and for each level p(its class | that of the level before).
        self.priors = (totals[0] / max(counts[1:].sum(), 1)).astype(np.float32)
        # A word that was seen once is explained by whatever stood beside it. So a score counts
        # only the share of a word's occurrences that are not this one.
        self.log_trust = np.log(np.maximum(1 - 1 / totals[0], LEAST_TRUST))
        self.log_trust[[0, -1]] = 0
        self.shares = [np.ones(size, np.float32) for size in self.sizes]
        for level, (coarse, fine) in enumerate(pairwise(self.classes), 1):
            self.shares[level][fine] = totals[level][fine] / totals[level - 1][coarse]

    def encode(self, words: Sequence[str]) -> EncodedWords:
        """Return what the models read of these words, which may be unknown."""
        folded = [_fold(word, self._settings) for word in words]
        levels = np.empty((len(self._levels), len(folded)), np.int32)
        for classes, (prefixes, length) in zip(levels, self._levels, strict=True):
            classes[:] = prefixes.find([word[:length] for word in folded], len(prefixes))
        letters = _letter_pairs(folded) if self._settings.spelling else np.zeros(len(folded), "u8")
        return EncodedWords(levels, letters, self._ranks[levels[-1]])


def _fold(word: str, settings: AlignerSettings) -> str:
    if not settings.lowercase:
        return word
    return unicodedata.normalize("NFC", word.replace("İ", "i").lower())


def _letter_pairs(words: Sequence[str]) -> ndarray:
    """The neighbouring letters of each word in the Latin alphabet, hashed to a set of 64 bits."""
    texts = list(map(_in_latin, words))
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    letters, ends = np.frombuffer(b"".join([*texts, b"$"]), np.uint8), sizes.cumsum()
    crcs = _CRC_FIRST[letters[:-1]] ^ _CRC_SECOND[letters[1:]]
    bits = np.uint64(1) << crcs % np.uint64(64)
    bits[ends - 1] = 0  # that pair spans two words
    return np.bitwise_or.reduceat(bits, ends - sizes)


@lru_cache(100_000)
def _in_latin(word: str) -> bytes:
    """The word between ^ and $. The null word is one sign, which makes no pair."""
    if not word:
        return b"$"
    start = word[:24] if word.isascii() else anyascii(word[:24])
    latin = start.lower().replace("ph", "f").translate(_SOUNDS) or word
    return f"^{latin}$".encode(errors="replace")
