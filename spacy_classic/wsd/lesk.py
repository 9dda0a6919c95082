"""The Lesk algorithms: choose the sense whose description shares most with the context.

"original"     the sense's terms that the senses of the words around it have too (Lesk 1986)
"simplified"   the sense's terms that are in the context (Kilgarriff and Rosenzweig 2000)
"extended"     a sum of four kinds of evidence:
    the overlap with the terms of the sense and of its linked concepts (Banerjee and Pedersen 2003),
        each weighted by its inverse document frequency and by how near it is
    the same with the terms that were near the sense in labelled examples
    the cosines between a vector of all those terms and vectors of the context (Basile et al. 2014)
    the cosine with the text's topic: how its mean vector differs from that of any text
    the log of how often the sense was seen
"first"        the first sense

The context is the nearest words of the text that are not stop words. Ties go to the earlier sense,
or without the prior to the smaller hash of the key. The weights were fitted on part of SemCor.
"""

from collections import Counter
from functools import cached_property
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import check_choice
from ..features import spelling
from ..features.cache import WordCache
from ..features.texts import Texts
from ..io.schema import Array, Rule
from ..lexical import restore_knowledge
from ._overlap import overlaps
from .inventory import Inventory
from .signatures import (
    MAX_IDF,
    ExtendedGlosses,
    Signatures,
    SignaturesState,
    concept_vectors,
    signature_matrix,
    term_idf,
    unit_rows,
)
from .targets import Candidates, TargetFinder, Targets, lemma_ids

METHODS = ("extended", "simplified", "original", "first")
NEARNESS = {
    "extended": (1 + np.arange(60, dtype=np.float32)) ** -0.6,
    "simplified": np.ones(20, np.float32),
    "original": np.ones(3, np.float32),
}
PRIOR, ORDER, GLOSSES, EXAMPLES = 0.85, 0.15, 4.8, 2.0
TOPIC_WORDS = 800  # on each side: the whole text, or of a long one the pages around
USUAL = 0.8  # the share of a usual text's direction that is taken out of a topic
TIE = 1e-4


class LeskMethod(NamedTuple):
    """One of METHODS, and whether it uses the senses' counts and the labelled examples."""

    name: str = "extended"
    prior: bool = True
    examples: bool = True

    def check(self) -> None:
        """Raise a ClassicError if there is no such method."""
        check_choice("method", self.name, METHODS)


class LeskContext(NamedTuple):
    """The words of some texts that are no stop words: their places, terms or -1, and vectors."""

    places: ndarray
    terms: ndarray
    vectors: ndarray
    bounds: ndarray  # [targets, 4]: where its text starts, where it starts and ends, and the text
    target_terms: ndarray
    topics: ndarray  # [targets, 2]: the start and end of the words that make its topic

    def around(self, window: int) -> ndarray:
        """Return the bounds, cut to so many words on each side of a target."""
        start, before, after, end = self.bounds.T
        return np.column_stack(
            [np.maximum(start, before - window), before, after, np.minimum(end, after + window)]
        )


def _has_row_for_each_concept(state: "LeskState") -> bool:
    return len(state["signatures"]["sizes"]) == len(state["inventory"]["categories"])


class Cosines(TypedDict):
    """The weight of the cosine with so many words on each side, and of that with the topic."""

    windows: list[tuple[int, float]]
    topic: float


COSINES: Cosines = {"windows": [(1, 1.0), (3, 1.0), (12, 1.0)], "topic": 1.2}
FORMAT_1: Cosines = {"windows": [(3, 1.4), (12, 1.0), (60, 1.25)], "topic": 0.0}


class LeskState(TypedDict):
    """An InventoryState, and from examples: literal phrases, senses' counts and signatures."""

    inventory: Any
    knowledge: Any
    literal: Annotated[ndarray, Array(np.uint32, None)]
    counts: Annotated[ndarray, Array(np.uint32, lambda state: len(state["inventory"]["counts"]))]
    signatures: Annotated[SignaturesState, Rule(_has_row_for_each_concept)]
    cosines: NotRequired[Cosines]


class Lesk(Model):
    """An inventory with what was learned from examples, which scores senses by any method."""

    state: LeskState

    def __init__(self, state: LeskState) -> None:
        super().__init__(state)
        self.inventory = inventory = Inventory(state["inventory"])
        self.knowledge = restore_knowledge(state["knowledge"], inventory.lang)
        self.finder = TargetFinder(inventory, frozenset(state["literal"].tolist()))
        self.counts = np.maximum(inventory.counts, state["counts"])
        self._learned = signature_matrix(state["signatures"], len(inventory.terms))
        self._idf = term_idf(inventory)
        self._stop_words = frozenset(inventory.state["stop_words"])
        self._extended = ExtendedGlosses(inventory, self._idf)
        self._vectors: dict[bool, ndarray] = {}
        self._cache = WordCache(self._describe)

    def context(self, texts: Texts, targets: Targets) -> LeskContext:
        """Return the words that count as context, and where the targets lie among them."""
        lemmas, strings = lemma_ids(texts.sentences), texts.sentences.strings
        rows, (terms, is_kept, vectors) = self._cache.lookup(lemmas, strings)
        places, text = np.flatnonzero(is_kept[rows]), texts.of_word[targets.firsts]
        edges = (texts.offsets[text], targets.firsts, targets.lasts + 1, texts.offsets[text + 1])
        bounds, kept = places.searchsorted(np.column_stack(edges)), rows[places]
        reach = (targets.firsts[:, None] + [-TOPIC_WORDS, TOPIC_WORDS]).T.clip(edges[0], edges[3])
        own, topics = terms[rows[targets.lasts]], places.searchsorted(reach.T)
        return LeskContext(places, terms[kept], vectors[kept], bounds, own, topics)

    def scores(
        self, texts: Texts, targets: Targets, candidates: Candidates, method: LeskMethod
    ) -> ndarray:
        """Return the log of each candidate's probability, up to a constant for its target."""
        senses, ranks = candidates.senses, candidates.ranks
        if method.name == "first":
            return -2 * np.log1p(ranks)
        if method.prior:
            scores = -TIE * ranks / (1 + ranks)
        else:
            hashes = [crc32(key.encode()) for key in self.inventory.keys(senses)]
            scores = TIE / 2**32 * np.array(hashes)
        context, concepts = self.context(texts, targets), self.inventory.concepts[senses]
        context_terms = self._context_terms(texts, context, method)

        def overlap(table: Signatures) -> ndarray:
            near, n = NEARNESS[method.name], len(self._idf)
            arrays = (context.around(len(near)), context.target_terms, near, candidates.offsets)
            return overlaps(*context_terms, *arrays, *table[:3], n)

        tables = self._signatures(concepts, method)
        if method.name != "extended":
            return scores + overlap(tables[0])
        if method.prior:
            scores += PRIOR * np.log(self.counts[senses] + 0.5) - ORDER * np.log1p(ranks)
            scores += GLOSSES * overlap(tables[0]) / tables[0].lengths
        else:  # a long description then keeps part of its advantage
            scores += 3 * np.log1p(overlap(tables[0]) / np.sqrt(tables[0].lengths))
        for table in tables[1:]:
            scores += EXAMPLES * overlap(table) / table.lengths
        return scores + self._similarities(context, candidates, concepts, method.examples)

    def _signatures(self, concepts: ndarray, method: LeskMethod) -> list[Signatures]:
        """The concepts' terms: from the inventory, and then any from examples."""
        if method.name != "extended":
            return [self._plain.select(concepts)]
        glosses = self._extended.select(concepts)
        return [glosses, self._examples.select(concepts)] if method.examples else [glosses]

    def _context_terms(
        self, texts: Texts, context: LeskContext, method: LeskMethod
    ) -> tuple[ndarray, ndarray]:
        """The terms that the words of the context bring, and where each word's start."""
        if method.name != "original":
            is_term = context.terms >= 0
            return context.terms[is_term], np.append([0], np.cumsum(is_term, dtype=np.int64))
        entries = self.finder.single_entries(texts.sentences)[context.places]
        known = np.flatnonzero(entries >= 0)
        senses = Candidates.of(entries[known], self.inventory)
        bags = self.inventory.bags[self.inventory.concepts[senses.senses]]
        sizes = np.bincount(known[senses.owners], np.diff(bags.indptr), len(entries))
        return bags.indices.astype(np.int32), np.append([0], np.cumsum(sizes)).astype(np.int64)

    def shared_words(
        self, texts: Texts, target: Targets, candidates: Candidates, method: LeskMethod
    ) -> list[tuple[str, ...]]:
        """Return for each candidate of one target the words of its overlap, weightiest first."""
        if method.name == "first" or not len(target.entries):
            return [()] * len(candidates.senses)
        context, near = self.context(texts, target), NEARNESS[method.name]
        terms, starts = self._context_terms(texts, context, method)
        nearness = np.zeros(len(self._idf))
        names = dict(enumerate(self.inventory.terms)) if method.name == "original" else {}
        start, before, after, end = context.around(len(near))[0].tolist()
        for w in [*range(start, before), *range(after, end)]:
            brought = terms[starts[w] : starts[w + 1]]
            nearness[brought] = np.maximum(nearness[brought], near[max(before - 1 - w, w - after)])
            word = texts.sentences.strings[int(texts.sentences.words[context.places[w]])]
            names |= {term: word for term in brought.tolist() if term not in names}
        nearness[context.target_terms[context.target_terms >= 0]] = 0
        totals = [Counter[str]() for _ in candidates.senses]
        for table in self._signatures(self.inventory.concepts[candidates.senses], method):
            for total, (i, j), length in zip(totals, table.bounds, table.lengths, strict=True):
                weights = table.weights[i:j] * nearness[table.terms[i:j]] / length
                pairs = zip(table.terms[i:j].tolist(), weights, strict=True)
                total.update({names[term]: weight for term, weight in pairs if weight})
        return [tuple(word for word, _ in total.most_common()) for total in totals]

    @cached_property
    def _plain(self) -> Signatures:
        return Signatures.of(self.inventory.bags)

    @cached_property
    def _examples(self) -> Signatures:
        return Signatures.of(self._learned)

    @cached_property
    def _mean(self) -> ndarray:
        """What the vectors of ordinary words share."""
        assert self.knowledge
        words = self.knowledge.words[100:5000] or self.knowledge.words
        return self.knowledge.vectors(words).mean(axis=0)

    @cached_property
    def _usual_topic(self) -> ndarray:
        """The direction of any long text, whose words are as frequent as Zipf's law says."""
        words = self.knowledge.words[:20_000] if self.knowledge else []
        _, is_kept, vectors = self._describe(words)
        return unit_rows((is_kept / np.arange(1, len(words) + 1) @ vectors)[None])

    def _centred(self, words: list[str]) -> ndarray:
        if not self.knowledge:
            return np.zeros((len(words), 0), np.float32)
        vectors = self.knowledge.vectors(words)
        is_known = np.any(vectors, axis=1, keepdims=True)
        return np.subtract(vectors, self._mean, out=vectors, where=is_known)

    def _similarities(
        self, context: LeskContext, candidates: Candidates, concepts: ndarray, examples: bool
    ) -> ndarray:
        if examples not in self._vectors:
            terms = self._centred(self.inventory.terms)
            learned = self._learned if examples else None
            self._vectors[examples] = concept_vectors(self.inventory, terms, self._idf, learned)
        sums = np.zeros((len(context.vectors) + 1, context.vectors.shape[1]))
        np.cumsum(context.vectors, axis=0, out=sums[1:])
        inner = sums[context.bounds[:, 1]] - sums[context.bounds[:, 2]]
        total = np.zeros(inner.shape, np.float32)
        cosines = self.state.get("cosines", FORMAT_1)
        for window, weight in cosines["windows"]:
            start, *_, end = context.around(window).T
            total += weight * unit_rows((sums[end] - sums[start] + inner).astype(np.float32))
        topics = unit_rows(sums[context.topics[:, 1]] - sums[context.topics[:, 0]] + inner)
        topics -= USUAL * self._usual_topic * np.any(topics, axis=1, keepdims=True)
        total += cosines["topic"] * unit_rows(topics)
        sense_vectors = self._vectors[examples].take(concepts, axis=0)
        return np.einsum("ij,ij->i", total[candidates.owners], sense_vectors)

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray, ndarray]:
        words = [spelling.lower(word, self.inventory.lang).rpartition("_")[2] for word in words]
        terms = np.array(list(map(self.inventory.term_of, words)), np.int32)
        is_kept = np.array([w[:1].isalnum() and w not in self._stop_words for w in words], bool)
        weights = np.append(self._idf, np.float32(MAX_IDF / 2))[terms]
        # In steps of a power of two, so that their running sums are exact in any batch.
        return terms, is_kept, np.rint(self._centred(words) * weights[:, None] * 1024) / 1024
