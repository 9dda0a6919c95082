import numpy as np

from helpers import arrays
from spacy_classic.features import cache


def test_each_type_is_computed_once_until_the_cache_is_full(monkeypatch):
    monkeypatch.setattr(cache, "MAX_WORDS", 4)
    computed = []

    def lengths(words):
        computed.extend(words)
        return (np.array([len(word) for word in words], int),)

    words, results = cache.WordCache(lengths), []
    for text, new in [("a bb a", 2), ("bb ccc", 1), ("a dddd e", 3), ("f gg h i j k", 6)]:
        computed.clear()
        sentences = arrays(text)
        results.append((text, *words.lookup(sentences.words, sentences.strings)))
        assert len(computed) == new
    for text, rows, (table,) in results:  # earlier answers outlive a fresh start
        assert table[rows].tolist() == [len(word) for word in text.split()]
