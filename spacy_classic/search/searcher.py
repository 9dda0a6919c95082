"""An index as it is at one time: the statistics of its segments together, and their ranking.

BM25 is Lucene's, and a repeated word of a query counts again. TF-IDF is SMART's lnc.ltc, with the
same IDF. Removed passages count for nothing, so the scores are those of an index without them.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import hypot, log, log1p
from operator import itemgetter

import numpy as np
from numpy import ndarray

from ._feedback import DEPTH, rerank
from ._ranking import Ranker
from .analysis import Analyzer, pieces
from .segments import MOST_REPEATS, Id, Passage, Segment
from .settings import IndexSettings

CACHED_PIECES = 100_000
ADDED, RELEVANT_SHARE = 30, 0.6  # the terms that relevant passages add, and their share of a query

Weights = dict[int, float]
# A passage, its score, and the factors that this has of the query's terms and of the added ones
Ranked = tuple[int, float, float, float]


class Searcher:
    """Passages are numbered through all the segments, and so are terms."""

    def __init__(
        self,
        segments: Sequence[Segment],
        removed: Sequence[ndarray],
        settings: IndexSettings,
        analyzer: Analyzer,
    ) -> None:
        self.segments, self._analyzer = list(segments), analyzer
        self._is_bm25, states = settings.scoring == "bm25", [s.state for s in segments]
        self._firsts = list(accumulate(map(len, segments), initial=0))
        self.is_live = ~np.concatenate([np.zeros(0, bool), *removed])
        self._terms, shared = _shared_terms(segments)
        frequencies, parts = np.zeros(len(self._terms), np.float32), []
        for state, gone, numbers in zip(states, removed, shared, strict=True):
            frequencies[numbers] += np.diff(state["offsets"])
            if gone.any():
                lost = state["contents"][gone.repeat(np.diff(state["content_offsets"]))]
                frequencies[numbers] -= np.bincount(lost, minlength=len(numbers))
            own = np.full(len(self._terms), -1, np.int32)
            own[numbers] = np.arange(len(numbers))
            parts.append((state, own, numbers))
        self.idf = np.log1p((int(self.is_live.sum()) - frequencies + 0.5) / (frequencies + 0.5))
        self.idf *= frequencies > 0
        self._norms = np.where(self.is_live, self._lengths(settings), np.inf).astype(np.float32)
        self._ranker = Ranker(parts, self._norms, self.idf, self._is_bm25)
        self._known: dict[bytes, list[tuple[str, int]]] = {}

    def id(self, passage: int) -> Id:
        """Return the id of a passage's document."""
        s = bisect_right(self._firsts, passage) - 1
        return self.segments[s].id(passage - self._firsts[s])

    def passage(self, passage: int) -> Passage:
        """Return a passage by its number."""
        s = bisect_right(self._firsts, passage) - 1
        return self.segments[s].passage(passage - self._firsts[s])

    def line(self, passage: int) -> int:
        """Return the line of its document, from 1, on which a passage starts."""
        line = 1
        while self.passage(passage).start:
            line += self.passage(passage := passage - 1).text.count("\n")
        return line

    def terms(self, text: str) -> list[tuple[str, int]]:
        """Return each word of a text that the index has, with the number of its term."""
        known, found = self._known, []
        for piece in pieces(text):
            found += known[piece] if piece in known else self._learn(piece)
        return found

    def weights(self, query: str) -> Weights:
        """Return the weight of each of a query's terms."""
        weights, idf = Weights(), self.idf.item
        if self._is_bm25:
            for _, term in self.terms(query):
                weights[term] = weights.get(term, 0) + idf(term)
            return weights
        counts = Counter(map(itemgetter(1), self.terms(query)))
        weights = {term: (1 + log(n)) * idf(term) for term, n in counts.items()}
        length = hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items() if weight}

    def worth(self, passage: int, count: int) -> float:
        """Return what a term's weight is multiplied by, if a passage has it so often."""
        norm, count = self._norms.item(passage), min(count, MOST_REPEATS)
        return count / (count + norm) if self._is_bm25 else (1 + log(count)) / norm

    def relevance_weights(self, passages: Iterable[int], query: Weights) -> Weights:
        """Return the terms that some relevant passages add to a query (Rocchio 1971)."""
        totals: dict[int, float] = {}
        for passage in passages:
            counts = Counter(map(itemgetter(1), self.terms(self.passage(passage).text)))
            vector = {term: log1p(n) * self.idf.item(term) for term, n in counts.items()}
            length = hypot(*vector.values()) or 1
            totals |= {term: totals.get(term, 0) + x / length for term, x in vector.items()}
        best = sorted(totals, key=totals.__getitem__, reverse=True)[:ADDED]
        added = {term: totals[term] * self.idf.item(term) for term in best}
        wanted = (sum(query.values()) or 1) * RELEVANT_SHARE / (1 - RELEVANT_SHARE)
        scale = wanted / (sum(added.values()) or 1)
        return {term: scale * weight for term, weight in added.items()}

    def rank(self, weights: Weights, k: int) -> list[Ranked]:
        """Return the k best passages."""
        return [(passage, score, 1, 1) for passage, score in self._ranker.best(weights, k)]

    def rank_twice(self, weights: Weights, k: int) -> tuple[Weights, list[Ranked]]:
        """Return the terms that feedback adds, and the k best. Past DEPTH the order stays."""
        if not (best := self._ranker.best(weights, max(k, DEPTH))):
            return {}, []
        added, ranked = rerank(self._ranker, best[:DEPTH])
        ranked.sort(key=itemgetter(1), reverse=True)
        if k > DEPTH < len(best):
            scale = min(1, 0.999 * ranked[-1][1] / best[DEPTH][1])
            ranked += [(passage, scale * score, scale, 0) for passage, score in best[DEPTH:]]
        return added, ranked[:k]

    def _learn(self, piece: bytes) -> list[tuple[str, int]]:
        found = []
        for word, term in self._analyzer.terms(piece):
            i = int(self._terms.searchsorted(np.uint64(term)))
            if i < len(self._terms) and self._terms.item(i) == term:
                found.append((word, i))
        if len(self._known) >= CACHED_PIECES:
            self._known = {}
        self._known[piece] = found
        return found

    def _lengths(self, settings: IndexSettings) -> ndarray:
        states = [segment.state for segment in self.segments]
        if self._is_bm25:
            lengths = np.concatenate([np.zeros(0), *(state["lengths"] for state in states)])
            mean = lengths[self.is_live].mean() if lengths[self.is_live].any() else 1
            return settings.k1 * (1 - settings.b + settings.b * lengths / mean)
        squares = (1 + np.log(np.arange(MOST_REPEATS + 1).clip(min=1))) ** 2
        sums = (np.bincount(s["passages"], squares[s["counts"]], len(s["numbers"])) for s in states)
        return np.sqrt(np.concatenate([np.zeros(0), *sums])).clip(min=1)


def _shared_terms(segments: Sequence[Segment]) -> tuple[ndarray, list[ndarray]]:
    """All the terms in order, and the number among them of each segment's."""
    own = [segment.state["terms"] for segment in segments]
    if len(own) == 1:
        return own[0], [np.arange(len(own[0]), dtype=np.int32)]
    terms = np.sort(np.concatenate([np.zeros(0, np.uint64), *own]), kind="stable")
    terms = terms[np.append([True], terms[1:] != terms[:-1])[: len(terms)]]
    return terms, [terms.searchsorted(some).astype(np.int32) for some in own]
