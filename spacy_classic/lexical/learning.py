"""Learning word knowledge from tokenised text."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count
from operator import add

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..errors import ClassicError
from ..features import spelling
from ..io.progress import progress
from .clusters import nested_clusters
from .knowledge import STEPS, WordKnowledge, key
from .vectors import word_vectors

MAX_CLUSTERS, MAX_DIMENSIONS = 4096, 300
CONTEXT_WORDS = 10_000
REACH = 10  # how far from a word its contexts lie
BLOCK = 5_000_000  # tokens that are counted at once
CAPITAL_SHARES = (0.02, 0.2, 0.5, 0.8, 0.98)  # the limits between the CASINGS after the first


@dataclass(frozen=True)
class Text:
    """Tokens as numbers into `words`. Word 0 is the break between two lines."""

    words: list[str]
    tokens: ndarray

    @classmethod
    def of(cls, lines: Iterable[Iterable[str]]) -> "Text":
        numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        tokens = array("i", [0])
        for line in lines:
            tokens.extend(map(numbers.__getitem__, line))
            tokens.extend([0] if tokens[-1] else [])
        return cls(list(numbers), np.frombuffer(tokens, np.intc)).renamed(list(map(key, numbers)))

    def renamed(self, names: Sequence[str]) -> "Text":
        """Words with the same new name become one, and the commonest come first."""
        distinct = {name: i for i, name in enumerate(dict.fromkeys(names))}
        merged = np.array([distinct[name] for name in names], np.int32)
        counts = np.bincount(merged, self.counts())
        counts[0] = np.inf
        order, words = np.argsort(-counts, kind="stable"), list(distinct)
        numbers = np.argsort(order).astype(np.int32)[merged]
        return Text([words[i] for i in order], numbers[self.tokens])

    def counts(self, where: ndarray | slice = slice(None)) -> ndarray:
        return np.bincount(self.tokens[where], minlength=len(self.words))


def learn_knowledge(
    lines: Iterable[Iterable[str]],
    lang: str,
    *,
    clusters: int = 1024,
    dimensions: int = 48,
    min_count: int = 4,
    max_words: int = 100_000,
) -> WordKnowledge:
    """Each line is the tokens of a sentence or a paragraph."""
    if not (2 <= clusters <= MAX_CLUSTERS and 0 <= dimensions <= MAX_DIMENSIONS):
        raise ClassicError(
            f"There may be 2 to {MAX_CLUSTERS:,} clusters, and up to {MAX_DIMENSIONS} dimensions."
        )
    text = Text.of(lines)
    size = min(max_words, int((text.counts()[1:] >= min_count).sum()))
    if size < 2:
        raise ClassicError(
            f"The text has under two words that occur {min_count} times. Give more text, or lower "
            "the least count."
        )
    words, casing = text.words[1 : size + 1], _casing(text, lang)[1 : size + 1]
    # A rare word stands as its kind of spelling, under a name that no token has.
    rare = [f" {spelling.word_class(word)}" for word in text.words[size + 1 :]]
    text = text.renamed(["", *words, *rare])
    numbers = {word: i for i, word in enumerate(text.words)}
    rows = np.array([numbers[word] for word in words])
    paths = nested_clusters(_pair_counts(text, text, 1, len(text.words)), clusters)[:, rows]
    folded = text.renamed([spelling.lower(word, lang) for word in text.words])
    distances = progress([d for d in range(-REACH, REACH + 1) if d], desc="contexts")
    contexts = reduce(add, (_pair_counts(text, folded, d, CONTEXT_WORDS) for d in distances))
    vectors = word_vectors(contexts[rows], dimensions)
    levels = np.rint(vectors * np.sqrt(vectors.shape[1]) * STEPS).clip(-127, 127).astype(np.int8)
    state = {"lang": lang, "words": words, "casing": casing, "clusters": paths, "vectors": levels}
    return WordKnowledge(state)


def _pair_counts(text: Text, other: Text, distance: int, n_others: int) -> sparse.csr_array:
    """[v, w]: how often `other` has word w, one of its first few, at this distance from v."""
    shape = (len(text.words), min(n_others, len(other.words)))
    total = sparse.csr_array(shape, dtype=np.int64)
    first, last = max(0, -distance), len(text.tokens) - max(0, distance)
    for start in range(first, last, BLOCK):
        end = min(start + BLOCK, last)
        rows, columns = text.tokens[start:end], other.tokens[start + distance : end + distance]
        kept = columns < n_others
        total += sparse.csr_array(
            (np.ones(kept.sum(), np.int64), (rows[kept], columns[kept])), shape
        )
    return total


def _casing(text: Text, lang: str) -> ndarray:
    """Which of CASINGS each word has, counted over all its cases after a word or a comma."""
    inside = np.array([word[:1].isalpha() or word == "," for word in text.words])
    counts = text.counts(np.roll(inside[text.tokens], 1))
    capital = np.array([word[:1].isupper() for word in text.words])
    numbers: dict[str, int] = defaultdict(count().__next__)
    groups = np.array([numbers[spelling.lower(word, lang)] for word in text.words])
    totals = np.bincount(groups, counts)
    shares = np.bincount(groups, counts * capital) / totals.clip(min=1)
    return np.where(totals > 0, 1 + np.digitize(shares, CAPITAL_SHARES), 0).astype(np.uint8)[groups]
