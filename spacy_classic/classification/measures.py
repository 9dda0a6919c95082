"""A text's features that are numbers: its sentiment by a lexicon, and counts of its surface."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.cache import WordCache
from ..features.texts import Texts
from ..sentiment import SentimentSettings, normalizer
from .ngrams import URL

LEXICON = ("positive terms", "negative terms", "positive weight", "negative weight", "score")
_KINDS: dict[str, Callable[[str], object]] = {
    "words": lambda word: any(map(str.isalnum, word)),
    "hashtags": lambda word: word.startswith("#"),
    "handles": lambda word: word.startswith("@"),
    "URLs": URL.search,
    "capitals": lambda word: len(word) > 1 and word.isupper(),
    "elongated": lambda word: word.isalpha() and spelling.shortened(word.lower()),
    "exclamation marks": lambda word: "!" in word,
    "question marks": lambda word: "?" in word,
    "numbers": lambda word: word[0].isdigit(),
}
SURFACE = tuple(_KINDS)


def lexicon_measures(texts: Texts, weights: ndarray) -> ndarray:
    """Return float[texts, LEXICON], from the sentiment weight of each word.

    Sums are given as log(1 + sum), so that a long text is not far from all others.
    """
    parts = (weights > 0, weights < 0, weights.clip(min=0), -weights.clip(max=0))
    sums = [np.bincount(texts.of_word, part, len(texts)) for part in parts]
    total, rules = sums[2] - sums[3], SentimentSettings
    score = total / normalizer(total, np.diff(texts.offsets), rules.room, rules.room_per_word)
    return np.column_stack([*np.log1p(sums), score])


def surface_measures(texts: Texts) -> ndarray:
    """Return float[texts, SURFACE]: log(1 + how many words of each kind a text has)."""
    rows, (table,) = _kinds.lookup(texts.sentences.words, texts.sentences.strings)
    return np.log1p([np.bincount(texts.of_word, kind, len(texts)) for kind in table[rows].T]).T


def _kind_table(words: list[str]) -> tuple[ndarray]:
    table = [[bool(has(word)) for has in _KINDS.values()] for word in words]
    return (np.array(table, bool).reshape(-1, len(_KINDS)),)


_kinds = WordCache(_kind_table)
