"""Letter n-grams, hashed as spaCy's floret vectors hash them, so that a pipeline can use ours."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy import ndarray
from scipy import sparse
from spacy.vectors import Vectors as SpacyVectors

SHORTEST, LONGEST = 3, 5
ROWS_A_WORD, MIN_ROWS, MAX_ROWS = 3, 10_000, 1_000_000
LETTERS = 100  # of a longer word, only so many n-grams of each length are learned


def floret_table(table: ndarray) -> SpacyVectors:
    """Return spaCy's vectors over a table of n-grams. A word has the mean of its rows."""
    return SpacyVectors(data=table, mode="floret", minn=SHORTEST, maxn=LONGEST, hash_count=1)


def subword_rows(words: Sequence[str]) -> sparse.csr_array:
    """Return a matrix whose row w lists the rows of word w's n-grams, the whole word among them."""
    n_rows = min(max(ROWS_A_WORD * len(words), MIN_ROWS), MAX_ROWS)
    hasher = floret_table(np.zeros((1, 1), np.float32))
    row_of = cache(lambda ngram: hasher._get_ngram_hashes(ngram)[0] % n_rows)
    bags = [np.fromiter(map(row_of, hasher._get_ngrams(w[:LETTERS])), np.int32) for w in words]
    rows, starts = np.concatenate(bags), np.cumsum([0, *map(len, bags)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(rows), bool), rows, starts), (len(words), n_rows))
