"""What the models that compare two texts know of a word by its spelling."""

from collections.abc import Container, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..features.stemming import has_stemmer, stem
from .knowledge import WordKnowledge


class Described(NamedTuple):
    """For each of some words, five hashes, a weight that is 0 for a stop word, and a vector."""

    lower: ndarray
    stem: ndarray
    shape: ndarray
    cluster: ndarray
    fine_cluster: ndarray
    weight: ndarray
    vector: ndarray


def text_hash(text: str) -> int:
    """Return the number that stands for a text in a feature."""
    return crc32(text.encode(errors="replace"))


class WordReader:
    """Describes words. A rarer one weighs more."""

    def __init__(
        self, lang: str, stop_words: Container[str], knowledge: WordKnowledge | None
    ) -> None:
        self.lang, self.stop_words, self.knowledge = lang, stop_words, knowledge
        self._stems = has_stemmer(lang)
        self._cache = WordCache(self.describe)

    def of(self, sentences: Sentences) -> Described:
        """Return the description of a text's words."""
        rows, tables = self._cache.lookup(sentences.words, sentences.strings)
        return Described(*(table[rows] for table in tables))

    def describe(self, words: Sequence[str]) -> Described:
        """Return that of some strings."""
        words, known, n = list(words), self.knowledge, len(words)
        lower = [spelling.lower(spelling.plain(word), self.lang) for word in words]
        stems = [stem(word[:60], self.lang) for word in lower] if self._stems else lower
        hashes = (list(map(text_hash, own)) for own in (lower, stems, map(spelling.shape, words)))
        clusters, ranks, vectors = np.zeros((2, n)), np.full(n, -1), np.zeros((n, 1), np.float32)
        if known:
            clusters = known.values(words, ["usual_cluster2", "usual_cluster4"]).T
            ranks, vectors = (
                known.rows(words),
                known.vectors(words) if known.dimensions else vectors,
            )
        weights = np.log(np.where(ranks < 0, 100_000, ranks + 20)) / 8 - 0.2
        weights *= np.array([w not in self.stop_words and any(map(str.isalnum, w)) for w in lower])
        columns = (np.array(column, np.uint32) for column in (*hashes, *clusters))
        return Described(*columns, weights.astype(np.float32), vectors)  # type: ignore[call-arg]
