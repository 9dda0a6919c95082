"""From a sentence's options to its best translations."""

import heapq
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..lm import NgramModel
from ._stacks import StackDecoder
from .reordering import orientation
from .settings import SearchSettings

MAX_LENGTH = 64
PATHS_FOR_EACH = 20  # many paths spell the same words, so this many are tried for each one wanted


class PhraseOptions(NamedTuple):
    """Option o puts words[firsts[o]:firsts[o + 1]] for the source words spans[o]."""

    spans: ndarray
    features: ndarray  # those that do not depend on the other phrases
    firsts: ndarray
    words: list[str]
    lm_ids: ndarray  # the words' ids in the language model
    reordering: ndarray | None = None  # the log10 probabilities of the six orientations


class Translation(NamedTuple):
    """A translation. `phrases` has each one's source start, end and words, in the new order."""

    phrases: list[tuple[int, int, list[str]]]
    features: ndarray
    score: float
    text: str = ""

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

    The weights are those of the options' features, the distortion, the language model and any
    orientations. `ends` says whether the source words open a sentence, and whether they close one.
    """
    spans, features, firsts, words, lm_ids, reordering = options
    n = features.shape[1]
    scores = (features @ weights[:n]).astype(np.float32)
    turns = None if reordering is None else (reordering * weights[n + 2 :]).astype(np.float32)
    stacks = StackDecoder(lm.words, lm.nodes, spans, scores, turns, firsts, lm_ids)
    arcs = stacks.search(search.beam, search.distortion, weights[n], *ends, k > 1)
    if not len(arcs):
        raise ClassicError("The translator's model allows no translation. Train it again.")
    arcs = arcs[np.lexsort((-arcs["score"], arcs["target"]))]
    paths = _distinct_paths(arcs, options, k)
    taken, cuts = arcs[list(chain.from_iterable(paths))], np.cumsum([0, *map(len, paths)])
    used = taken["option"]
    columns = [features[used], taken["jump"], taken["lm"]]
    if reordering is not None:
        columns.append(reordering[used] * _orientations(spans[used], cuts))
    totals = np.add.reduceat(np.column_stack(columns), cuts[:-1])
    table = np.column_stack([spans[used], firsts[used], firsts[used + 1]]).tolist()
    phrases = [(start, end, words[a:b]) for start, end, a, b in table]
    return [
        Translation(phrases[cuts[i] : cuts[i + 1]], totals[i], score)
        for i, score in enumerate((totals @ weights).tolist())
    ]


def _orientations(spans: ndarray, cuts: ndarray) -> ndarray:
    """Which two of the six each phrase has. Translation t has the phrases cuts[t]:cuts[t + 1]."""
    before, after, n = np.roll(spans, 1, axis=0), np.roll(spans, -1, axis=0), spans.max()
    before[cuts[:-1]], after[cuts[1:] - 1] = (-1, 0), (n, n + 1)
    return np.hstack([np.eye(3)[orientation(*pair)] for pair in ((before, spans), (spans, after))])


def _distinct_paths(arcs: ndarray, options: PhraseOptions, k: int) -> list[list[int]]:
    """The best path for each of k strings. The arcs are sorted by target, and then best first.

    A path is its last few arcs, and then the best way back. Each one that is taken offers those
    that differ from it by the next best arc at one place, no nearer the end than its totals change.
    It is given up at a hypothesis from which a better path has spelled the same words.
    """
    targets, scores, sources = arcs["target"], arcs["score"], arcs["source"]
    chosen, firsts, words = arcs["option"], options.firsts, options.words
    best_into = np.append([0], np.bincount(targets).cumsum())
    losses = np.where(np.diff(targets, append=-1) == 0, -np.diff(scores, append=0), -1)
    found: list[list[int]] = []
    seen: set[tuple[int, str]] = set()
    # Each has its loss, its arcs from the end, and the words of all but the last of those.
    waiting: list[tuple[float, list[int], str]] = [(0.0, [best_into.item(targets[-1])], "")]
    for _ in range(k * PATHS_FOR_EACH):
        if not waiting or len(found) == k:
            break
        loss, path, ending = heapq.heappop(waiting)
        while True:
            arc = path[-1]
            if (more := losses.item(arc)) >= 0:
                heapq.heappush(waiting, (loss + more, [*path[:-1], arc + 1], ending))
            option, source = chosen.item(arc), sources.item(arc)
            ending = " ".join([*words[firsts.item(option) : firsts.item(option + 1)], ending])
            if (source, ending) in seen:
                break
            seen.add((source, ending))
            if not source:
                found.append(path[::-1])
                break
            path.append(best_into.item(source))
    return found
