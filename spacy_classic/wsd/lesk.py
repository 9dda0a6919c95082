"""The Lesk algorithms: choose the sense whose description shares most with the context.

"original"     the sense's terms that the senses of the words around it have too (Lesk 1986)
"simplified"   the sense's terms that are in the context (Kilgarriff and Rosenzweig 2000)
"extended"     a sum of four kinds of evidence:
    the overlap with the terms of the sense and of its linked concepts (Banerjee and Pedersen 2003),
        each weighted by its inverse document frequency and by how near it is
    the same with the terms that were near the sense in labelled examples
    the cosines between a vector of all those terms and vectors of the context (Basile et al. 2014)
    the log of how often the sense was seen
"first"        the first sense

The context is the nearest words of the text that are not stop words. Ties go to the earlier sense,
or without the prior to the smaller hash of the key. The weights were fitted on part of SemCor.
"""

from collections import Counter
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import check_choice
from ..features import spelling
from ..features.cache import WordCache
from ..features.texts import Texts
from ..io import checks
from ..io.storage import State
from ..lexical import restore_knowledge
from ._overlap import overlaps
from .inventory import Inventory
from .signatures import (
    RARITY,
    Extended,
    Table,
    concept_vectors,
    rarities_of,
    signature_matrix,
    unit,
)
from .targets import Candidates, TargetFinder, Targets, lemma_ids

METHODS = ("extended", "simplified", "original", "first")
NEARNESS = {
    "extended": (1 + np.arange(60, dtype=np.float32)) ** -0.6,
    "simplified": np.ones(20, np.float32),
    "original": np.ones(3, np.float32),
}
PRIOR, ORDER, GLOSSES, EXAMPLES = 0.85, 0.15, 4.8, 2.0
WINDOWS = {3: 1.4, 12: 1.0, 60: 1.25}  # the weight of the cosine with so many words on each side
TIE = 1e-4


class Method(NamedTuple):
    name: str = "extended"
    prior: bool = True
    examples: bool = True

    def check(self) -> None:
        check_choice("method", self.name, METHODS)


class Context(NamedTuple):
    """The words that are no stop words: their places, terms or -1, and vectors."""

    places: ndarray
    terms: ndarray
    vectors: ndarray
    bounds: ndarray  # [targets, 4]: where its text starts, where it starts and ends, and the text
    own_terms: ndarray

    def around(self, reach: int) -> ndarray:
        start, before, after, end = self.bounds.T
        return np.column_stack(
            [np.maximum(start, before - reach), before, after, np.minimum(end, after + reach)]
        )


class Lesk(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.inventory = inventory = Inventory(state["inventory"])
        self.knowledge = restore_knowledge(state["knowledge"], inventory.lang)
        self.finder = TargetFinder(
            inventory, frozenset(checks.array(state, "literal", np.uint32, None).tolist())
        )
        self.counts = np.maximum(
            inventory.counts, checks.array(state, "counts", np.uint32, len(inventory.counts))
        )
        self._learned = signature_matrix(state["signatures"], inventory.bags.shape)
        self._rarities, self._stop_words = (
            rarities_of(inventory),
            frozenset(inventory.state["stop_words"]),
        )
        self._extended = Extended(inventory, self._rarities)
        self._vectors: dict[bool, ndarray] = {}
        self._cache = WordCache(self._describe)

    def context(self, texts: Texts, targets: Targets) -> Context:
        sentences = texts.sentences
        rows, (terms, is_kept, vectors) = self._cache.lookup(
            lemma_ids(sentences), sentences.strings
        )
        places, text = np.flatnonzero(is_kept[rows]), texts.of_word[targets.firsts]
        edges = (texts.offsets[text], targets.firsts, targets.lasts + 1, texts.offsets[text + 1])
        bounds, kept = places.searchsorted(np.column_stack(edges)), rows[places]
        return Context(places, terms[kept], vectors[kept], bounds, terms[rows[targets.lasts]])

    def scores(
        self, texts: Texts, targets: Targets, candidates: Candidates, method: Method
    ) -> ndarray:
        """The log of each candidate's probability, up to a constant for its target."""
        senses, ranks = candidates.senses, candidates.ranks
        if method.name == "first":
            return -2 * np.log1p(ranks)
        if method.prior:
            scores = -TIE * ranks / (1 + ranks)
        else:
            scores = (
                TIE / 2**32 * np.array([crc32(key.encode()) for key in self.inventory.keys(senses)])
            )
        context, concepts = self.context(texts, targets), self.inventory.concepts[senses]
        brought = self.brought(texts, context, method)

        def overlap(table: Table) -> ndarray:
            near, n = NEARNESS[method.name], len(self._rarities)
            arrays = (context.around(len(near)), context.own_terms, near, candidates.offsets)
            return overlaps(*brought, *arrays, *table[:3], n)

        tables = self.tables(concepts, method)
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

    def tables(self, concepts: ndarray, method: Method) -> list[Table]:
        """The concepts' terms: from the inventory, and then any from examples."""
        if method.name != "extended":
            return [self._plain.select(concepts)]
        return [
            self._extended.select(concepts),
            *[self._examples.select(concepts)] * method.examples,
        ]

    def brought(self, texts: Texts, context: Context, method: Method) -> tuple[ndarray, ndarray]:
        """The terms that the words of the context bring, and where each word's start."""
        if method.name != "original":
            is_term = context.terms >= 0
            return context.terms[is_term], np.append(0, np.cumsum(is_term, dtype=np.int64))
        entries = self.finder.single_entries(texts.sentences)[context.places]
        known = np.flatnonzero(entries >= 0)
        senses = Candidates.of(entries[known], self.inventory)
        bags = self.inventory.bags[self.inventory.concepts[senses.senses]]
        sizes = np.bincount(known[senses.owners], np.diff(bags.indptr), len(entries))
        return bags.indices.astype(np.int32), np.append(0, np.cumsum(sizes)).astype(np.int64)

    def shared_words(
        self, texts: Texts, target: Targets, candidates: Candidates, method: Method
    ) -> list[tuple[str, ...]]:
        """For each candidate of one target, the terms of its overlap, the weightiest first."""
        if method.name == "first" or not len(target.entries):
            return [()] * len(candidates.senses)
        context, near = self.context(texts, target), NEARNESS[method.name]
        (terms, starts), nearness = (
            self.brought(texts, context, method),
            np.zeros(len(self._rarities)),
        )
        names = dict(enumerate(self.inventory.terms)) if method.name == "original" else {}
        start, before, after, end = context.around(len(near))[0].tolist()
        for w in [*range(start, before), *range(after, end)]:
            own = terms[starts[w] : starts[w + 1]]
            nearness[own] = np.maximum(nearness[own], near[max(before - 1 - w, w - after)])
            word = texts.sentences.strings[int(texts.sentences.words[context.places[w]])]
            names |= {term: word for term in own.tolist() if term not in names}
        nearness[context.own_terms[context.own_terms >= 0]] = 0
        totals = [Counter[str]() for _ in candidates.senses]
        for table in self.tables(self.inventory.concepts[candidates.senses], method):
            for total, (i, j), length in zip(totals, table.bounds, table.lengths, strict=True):
                weights = table.weights[i:j] * nearness[table.terms[i:j]] / length
                total.update(
                    {
                        names[t]: w
                        for t, w in zip(table.terms[i:j].tolist(), weights, strict=True)
                        if w
                    }
                )
        return [tuple(word for word, _ in total.most_common()) for total in totals]

    @cached_property
    def _plain(self) -> Table:
        return Table.of(self.inventory.bags)

    @cached_property
    def _examples(self) -> Table:
        return Table.of(self._learned)

    @cached_property
    def _mean(self) -> ndarray:
        """What the vectors of ordinary words share."""
        assert self.knowledge
        return self.knowledge.vectors(self.knowledge.words[100:5000] or self.knowledge.words).mean(
            axis=0
        )

    def _centred(self, words: list[str]) -> ndarray:
        if not self.knowledge:
            return np.zeros((len(words), 0), np.float32)
        vectors = self.knowledge.vectors(words)
        return np.subtract(
            vectors, self._mean, out=vectors, where=np.any(vectors, axis=1, keepdims=True)
        )

    def _similarities(
        self, context: Context, candidates: Candidates, concepts: ndarray, examples: bool
    ) -> ndarray:
        if examples not in self._vectors:
            terms = self._centred(self.inventory.terms)
            learned = self._learned if examples else None
            self._vectors[examples] = concept_vectors(
                self.inventory, terms, self._rarities, learned
            )
        sums = np.zeros((len(context.vectors) + 1, context.vectors.shape[1]))
        np.cumsum(context.vectors, axis=0, out=sums[1:])
        inner = sums[context.bounds[:, 1]] - sums[context.bounds[:, 2]]
        total = np.zeros(inner.shape, np.float32)
        for reach, weight in WINDOWS.items():
            start, *_, end = context.around(reach).T
            total += weight * unit((sums[end] - sums[start] + inner).astype(np.float32))
        return np.einsum(
            "ij,ij->i",
            total[candidates.owners],
            self._vectors[examples][concepts].astype(np.float32),
        )

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray, ndarray]:
        words = [spelling.lower(word, self.inventory.lang).rpartition("_")[2] for word in words]
        terms = np.array(list(map(self.inventory.term_of, words)), np.int32)
        is_kept = np.array([w[:1].isalnum() and w not in self._stop_words for w in words], bool)
        weights = np.append(self._rarities, np.float32(RARITY / 2))[terms]
        # In steps of a power of two, so that their running sums are exact in any batch.
        return terms, is_kept, np.rint(self._centred(words) * weights[:, None] * 1024) / 1024
