"""From a sentence's options to its best translations."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..lm import NgramModel
from ._stacks import StackDecoder
from .settings import SearchSettings

MAX_LENGTH = 64
PATHS_FOR_EACH = 20  # many paths spell the same words, so this many are tried for each one wanted


class PhraseOptions(NamedTuple):
    """Option o puts words[firsts[o]:firsts[o + 1]] for the source words spans[o]."""

    spans: ndarray
    features: ndarray  # all but the distortion and the language model
    firsts: ndarray
    words: list[str]
    lm_ids: ndarray  # the words' ids in the language model


class Translation(NamedTuple):
    """A translation. `phrases` has each one's source start, end and words, in the new order."""

    phrases: list[tuple[int, int, list[str]]]
    features: ndarray
    score: float

    @property
    def words(self) -> list[str]:
        """The words of the whole translation."""
        return [word for _, _, words in self.phrases for word in words]


def decode(
    options: PhraseOptions,
    lm: NgramModel,
    weights: ndarray,
    search: SearchSettings,
    k: int,
    ends: tuple[bool, bool] = (True, True),
) -> list[Translation]:
    """Return the k best translations that differ in their words.

    `ends` says whether the source words open a sentence, and whether they close one.
    """
    spans, features, firsts, words, lm_ids = options
    scores = (features @ weights[:-2]).astype(np.float32)
    stacks = StackDecoder(lm.words, lm.nodes, spans, scores, firsts, lm_ids)
    arcs = stacks.search(search.beam, search.distortion, weights[-2], *ends, k > 1)
    if not len(arcs):
        raise ClassicError("The translator's model allows no translation. Train it again.")
    arcs = arcs[np.lexsort((-arcs["score"], arcs["target"]))]
    found: dict[tuple[str, ...], Translation] = {}
    chosen, edges, places = arcs["option"].tolist(), firsts.tolist(), spans.tolist()
    for path in islice(_paths(arcs), k * PATHS_FOR_EACH):
        used = [chosen[arc] for arc in reversed(path)]
        parts = [words[edges[o] : edges[o + 1]] for o in used]
        if (key := tuple(word for part in parts for word in part)) not in found:
            totals = np.append(features[used].sum(0), [arcs[f][path].sum() for f in ("jump", "lm")])
            phrases = [
                (places[o][0], places[o][1], part) for o, part in zip(used, parts, strict=True)
            ]
            found[key] = Translation(phrases, totals, float(totals @ weights))
            if len(found) == k:
                break
    return list(found.values())


def _paths(arcs: ndarray) -> Iterator[list[int]]:
    """Best first, each from its end. The arcs are sorted by their target, and then best first.

    A path is its last few arcs, and then the best way back. Each one that is taken offers those
    that differ from it by the next best arc at one place, no nearer the end than its totals change.
    """
    targets, scores = arcs["target"], arcs["score"]
    earlier = np.where(arcs["source"] > 0, targets.searchsorted(arcs["source"]), -1).tolist()
    losses = np.where(np.diff(targets, append=-1) == 0, -np.diff(scores, append=0), -1).tolist()
    waiting = [(0.0, [int(targets.searchsorted(targets[-1]))])]
    while waiting:
        loss, path = heapq.heappop(waiting)
        change = len(path) - 1
        while earlier[path[-1]] >= 0:
            path.append(earlier[path[-1]])
        yield path
        for i in range(change, len(path)):
            if losses[path[i]] >= 0:
                heapq.heappush(waiting, (loss + losses[path[i]], [*path[:i], path[i] + 1]))
