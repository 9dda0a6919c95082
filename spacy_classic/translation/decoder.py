"""From a sentence's options to its best translations."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..lm import NgramModel
from ._stacks import Stacks
from .settings import Search

MAX_LENGTH = 64
PATHS_FOR_EACH = 20  # many paths spell the same words, so this many are tried for each one wanted


class Options(NamedTuple):
    """Option o puts words[firsts[o]:firsts[o + 1]] for the source words spans[o]."""

    spans: ndarray
    features: ndarray  # all but the distortion and the language model
    firsts: ndarray
    words: list[str]
    numbers: ndarray  # of the words, in the language model


class Translation(NamedTuple):
    """`phrases` has the start, the end and the words of each, in the translation's order."""

    phrases: list[tuple[int, int, list[str]]]
    features: ndarray
    score: float

    @property
    def words(self) -> list[str]:
        return [word for _, _, words in self.phrases for word in words]


def decode(
    options: Options,
    lm: NgramModel,
    weights: ndarray,
    search: Search,
    k: int,
    ends: tuple[bool, bool] = (True, True),
) -> list[Translation]:
    """The k best that differ in their words. `ends` says which are those of a sentence."""
    spans, features, firsts, words, numbers = options
    scores = (features @ weights[:-2]).astype(np.float32)
    stacks = Stacks(lm.words, lm.nodes, spans, scores, firsts, numbers)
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
            own = np.append(features[used].sum(0), [arcs[f][path].sum() for f in ("jump", "lm")])
            phrases = [
                (places[o][0], places[o][1], part) for o, part in zip(used, parts, strict=True)
            ]
            found[key] = Translation(phrases, own, float(own @ weights))
            if len(found) == k:
                break
    return list(found.values())


def _paths(arcs: ndarray) -> Iterator[list[int]]:
    """Best first, each from its end. The arcs are sorted by their target, and then best first.

    A path is its last few arcs, and then the best way back. Each one that is taken offers those
    that differ from it by the next best arc at one place, no nearer the end than its own change.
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
