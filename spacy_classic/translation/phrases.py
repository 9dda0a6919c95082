"""The phrase table: each source phrase's best translations, with their features.

Its rows are sorted by `keys`, the hashes of the source phrases. Row r has `features[r]` and the
target words `targets[firsts[r]:firsts[r + 1]]`. With lexicalised reordering it has `reordering[r]`
too, and a last row of that is for the phrases that the table lacks.
"""

from typing import Annotated, TypedDict

import numpy as np
from numpy import ndarray

from ..features.sentences import ranges, row_hashes
from ..io.schema import Array, Offsets, Rule
from .extraction import GAP, extract
from .reordering import find_orientations, orientation_scores

# What each feature weighs before tuning. Probabilities are in log10, and those of the language
# model always weigh 1. The first five are in the table.
WEIGHTS = {
    "phrase": 0.4,  # p(target | source)
    "reverse phrase": 0.4,
    "lexical": 0.3,  # the same from the words' own translations
    "reverse lexical": 0.3,
    "rarity": -0.1,  # 1 / the pair's count
    "phrases": 0.0,
    "words": 0.7,
    "copied": -3.0,
    "distortion": -0.25,  # source words jumped over
    "language model": 1.0,
}
IN_TABLE = 5


class PhraseTable(TypedDict):
    """The arrays of a phrase table."""

    keys: Annotated[
        ndarray,
        Array(np.uint64, None),
        Rule(lambda table: (table["keys"][:-1] <= table["keys"][1:]).all(), "is out of order"),
    ]
    features: Annotated[ndarray, Array(np.float32, "keys", IN_TABLE)]
    targets: Annotated[ndarray, Array(np.int32, None, low=0)]
    firsts: Annotated[ndarray, Offsets("keys", "targets")]
    reordering: Annotated[ndarray | None, Array(np.float16, lambda t: len(t["keys"]) + 1, 6)]


def span_keys(words: ndarray, longest: int) -> ndarray:
    """Return the hashes of the spans, as [length - 1, start]. Those past the end wrap round."""
    columns = [np.roll(words, -i).astype(np.uint64) for i in range(longest)]
    return np.array([row_hashes(columns[: n + 1]) for n in range(longest)])


def learn_table(
    source: ndarray, target: ndarray, links: ndarray, longest: int, most: int, *, reorders: bool
) -> PhraseTable:
    """Extract and score the phrase pairs of a linked text, and keep each phrase's `most` best."""
    extracted = extract(source, target, links, longest)
    orientations = find_orientations(source, target, extracted) if reorders else None
    starts, lengths, places, sizes = extracted.T
    keys, sources = np.unique(span_keys(source, longest)[lengths - 1, starts], return_inverse=True)
    targets = np.unique(span_keys(target, longest)[sizes - 1, places], return_inverse=True)[1]
    _, firsts, pairs, counts = np.unique(
        sources * len(targets) + targets, return_index=True, return_inverse=True, return_counts=True
    )
    sources, targets = sources[firsts], targets[firsts]
    features = np.full((len(counts), IN_TABLE), -np.inf, np.float32)
    features[:, 0] = _phrase_scores(sources, targets, counts)
    features[:, 1] = _phrase_scores(targets, sources, counts)
    for column, sums, start, size in (
        (2, _lexical_weights(source, target, links), places, sizes),
        (3, _lexical_weights(target, source, links[:, ::-1]), starts, lengths),
    ):
        np.maximum.at(features[:, column], pairs, np.float32(sums[start + size] - sums[start]))
    features[:, 4] = 1 / counts
    rows = np.lexsort((-features[:, 0] - features[:, 2] / 2, sources))
    rows = rows[np.arange(len(rows)) - sources.searchsorted(sources[rows]) < most]
    places, sizes = places[firsts[rows]], sizes[firsts[rows]]
    reordering = None
    if orientations is not None:
        reordering = orientation_scores(orientations, pairs, sources, targets, rows)
    return {
        "keys": keys[sources[rows]],
        "features": features[rows],
        "firsts": np.append([0], sizes.cumsum()),
        "targets": target[ranges(places, sizes)].astype(np.int32),
        "reordering": reordering,
    }


def _phrase_scores(given: ndarray, generated: ndarray, counts: ndarray) -> ndarray:
    """log10 p(generated | given), with Kneser-Ney smoothing, since most pairs are seen once."""
    once, twice = (np.count_nonzero(counts == n) for n in (1, 2))
    discount = once / (once + 2 * twice + 1)
    left = discount * np.bincount(given)[given] * np.bincount(generated)[generated] / len(counts)
    return np.log10((counts - discount + left) / np.bincount(given, counts)[given])


def _lexical_weights(given: ndarray, generated: ndarray, links: ndarray) -> ndarray:
    """Running sums of log10 of each generated word's mean probability, given its linked words.

    A word with no link comes from the gap. All of a word's links lie inside any phrase pair that
    holds it, so its factor of the lexical weight is the same in each.
    """
    free = np.setdiff1d(np.flatnonzero(generated != GAP), links[:, 1])
    places = np.append(links[:, 1], free)
    words = np.append(given[links[:, 0]], np.full(len(free), GAP, np.int64))
    _, pairs, counts = np.unique(
        words * (int(generated.max()) + 1) + generated[places],
        return_inverse=True,
        return_counts=True,
    )
    sums = np.bincount(places, counts[pairs] / np.bincount(words)[words], len(generated))
    means = sums / np.bincount(places, minlength=len(generated)).clip(1)
    return np.append([0], np.log10(np.where(generated == GAP, 1, means)).cumsum())
