"""Which words and phrases of a text are entries of an inventory."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..features.texts import Texts
from ..lexical import base_forms
from .glossary_terms import GlossaryTerms
from .inventory import ADJ, ADV, ANY, NOUN, PARTS, VERB, Inventory, entry_form
from .phrases import PhraseFinder, PhraseWords

PART_OF_POS = {"NOUN": NOUN, "PROPN": NOUN, "VERB": VERB, "ADJ": ADJ, "ADV": ADV}
_ENDINGS = (("s", "men"), ("s", "ed", "ing"), ("er", "est"), ())  # of inflected forms
PARTICLES = ("compound:prt", "prt")


class Targets(NamedTuple):
    """The words and phrases to disambiguate, in order: their first and last words, and entries."""

    firsts: ndarray
    lasts: ndarray
    entries: ndarray

    def select(self, chosen: ndarray) -> "Targets":
        """Return the targets of a mask, or with some indices."""
        return Targets(*(column[chosen] for column in self))


class Candidates(NamedTuple):
    """The senses of some targets, end to end. Target t has offsets[t]:offsets[t + 1]."""

    senses: ndarray
    owners: ndarray
    ranks: ndarray
    offsets: ndarray

    @classmethod
    def of(cls, entries: ndarray, inventory: Inventory) -> "Candidates":
        """Return all the senses of the targets that have these entries."""
        sizes = inventory.offsets[entries + 1] - inventory.offsets[entries]
        offsets, owners = np.append([0], np.cumsum(sizes)), np.repeat(np.arange(len(sizes)), sizes)
        ranks = np.arange(len(owners)) - offsets[owners]
        return cls(inventory.offsets[entries][owners] + ranks, owners, ranks, offsets)

    def softmax(self, scores: ndarray) -> ndarray:
        """Return each candidate's probability among those of its target."""
        weights = np.exp(scores - self.reduce(np.maximum, scores)[self.owners])
        return weights / self.reduce(np.add, weights)[self.owners]

    def best(self, scores: ndarray) -> ndarray:
        """Return for each target the first of its candidates with the highest score."""
        tops = np.flatnonzero(scores == self.reduce(np.maximum, scores)[self.owners])
        return tops[tops.searchsorted(self.offsets[:-1])]

    def reduce(self, function: np.ufunc, values: ndarray) -> ndarray:
        """Return a sum, a maximum or the like of each target's values."""
        return function.reduceat(values, self.offsets[:-1]) if len(values) else values


class TargetFinder:
    """Finds targets by LEMMA and POS and, for a verb apart from its particle, by the parse."""

    def __init__(self, inventory: Inventory, literal: Collection[int]) -> None:
        self._inventory, self._literal = inventory, literal
        self._irregular = {k: dict(v) for k, v in inventory.irregular.items()}
        self._words = WordCache(self._describe)
        self._tags = WordCache(_describe_tags)

    def find(self, texts: Texts, *, phrases: bool) -> Targets:
        """Return the targets of some texts. With `phrases`, a phrase replaces its words."""
        sentences = texts.sentences
        entries, n = self.single_entries(sentences), len(sentences.words)
        lasts, is_kept = np.arange(n), entries >= 0
        for first, last, entry in self._longer(texts) if phrases else ():
            is_kept[first : last + 1] = False
            entries[first], lasts[first], is_kept[first] = entry, last, True
        if phrases and self._inventory.is_wordnet and sentences.columns["DEP"].any():
            self._join_particles(sentences, Targets(is_kept, lasts, entries))
        return Targets(np.arange(n), lasts, entries).select(np.flatnonzero(is_kept))

    def single_entries(self, sentences: Sentences) -> ndarray:
        """Return each word's entry by its lemma, or else by its form, or -1."""
        rows, (parts, is_name) = self._tags.lookup(sentences.columns["POS"], sentences.strings)
        found = [
            self._column(ids, sentences, 0)[np.arange(len(rows)), parts[rows]]
            for ids in _ids(sentences)
        ]
        first, second = found if self._inventory.is_wordnet else found[::-1]
        entries = np.where(first >= 0, first, second)
        return np.where(is_name[rows] & ~self._inventory.state["is_name"][entries], -1, entries)

    def _longer(self, texts: Texts) -> Iterator[tuple[int, int, int]]:
        if self._inventory.is_wordnet:
            return self._phrases.find(self._words_of(texts))
        return self._terms.find(texts.sentences)

    def _column(self, ids: ndarray, sentences: Sentences, which: int) -> ndarray:
        rows, tables = self._words.lookup(ids, sentences.strings)
        return tables[which][rows]

    def _words_of(self, texts: Texts) -> PhraseWords:
        """An untagged text with a phrase as one word, as in the test sets, has them all so."""
        sentences = texts.sentences
        lemmas, forms = (self._column(ids, sentences, 1).tolist() for ids in _ids(sentences))
        rows, (parts, _) = self._tags.lookup(sentences.columns["POS"], sentences.strings)
        is_tagged = sentences.columns["TAG"] != 0
        is_phrase = self._column(_ids(sentences)[0], sentences, 2) & ~is_tagged
        is_joined = np.bincount(texts.of_word, is_phrase) > 0
        ends = np.repeat(sentences.offsets[1:], np.diff(sentences.offsets))
        others = (parts[rows], ends * ~is_joined[texts.of_word], is_tagged)
        return PhraseWords(forms, lemmas, *(column.tolist() for column in others))

    def _join_particles(self, sentences: Sentences, targets: Targets) -> None:
        """The verb alone is the target, and takes the phrase's entry."""
        is_kept, lasts, entries = targets
        rows, (_, is_particle) = self._tags.lookup(sentences.columns["DEP"], sentences.strings)
        for particle in np.flatnonzero(is_particle[rows]).tolist():
            verb = particle + int(sentences.columns["HEAD"][particle])
            if 0 <= verb < particle and lasts[verb] == verb:
                form = "_".join(self._column(_ids(sentences, [verb, particle])[0], sentences, 1))
                for entry in self._phrases.entries(form):
                    if self._inventory.parts[entry] == VERB:
                        entries[verb], is_kept[verb], is_kept[particle] = entry, True, False

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray, ndarray]:
        inventory, forms = self._inventory, np.empty(len(words), object)
        table = np.full((len(words), len(PARTS)), -1, np.int32)
        for i, word in enumerate(words):
            forms[i] = form = entry_form(word, inventory.lang)
            by_part = {
                int(inventory.parts[e]): e for text in (form, word) for e in inventory.entries(text)
            }
            if not inventory.is_wordnet:  # a glossary's terms need no tags
                table[i] = by_part.get(ANY, -1)
                continue
            for part in range(ANY):
                table[i, part] = (
                    by_part[part] if part in by_part else self._by_base_form(form, part)
                )
        is_phrase = (table.max(axis=1) >= 0) & np.array(["_" in form for form in forms], bool)
        return table, forms, is_phrase

    def _by_base_form(self, form: str, part: int) -> int:
        name = PARTS[part]
        if not (form.endswith(_ENDINGS[part]) or form in self._irregular[name] or "-" in form):
            return -1
        inventory = self._inventory
        bases = base_forms(form[:100], name, inventory.firsts.__contains__, self._irregular[name])
        entries = (entry for base in bases for entry in inventory.entries(base))
        return next((entry for entry in entries if inventory.parts[entry] == part), -1)

    @cached_property
    def _terms(self) -> GlossaryTerms:
        return GlossaryTerms(self._inventory)

    @cached_property
    def _phrases(self) -> PhraseFinder:
        return PhraseFinder(self._inventory, self._literal)


def _ids(sentences: Sentences, chosen: list[int] | slice = slice(None)) -> tuple[ndarray, ndarray]:
    """The lemmas, with the word where there is none, and the words."""
    lemmas, words = sentences.columns["LEMMA"][chosen], sentences.words[chosen]
    return np.where(lemmas == 0, words, lemmas), words


def lemma_ids(sentences: Sentences) -> ndarray:
    """Return the id of each word's lemma, or of the word if it has none."""
    return _ids(sentences)[0]


def _describe_tags(tags: list[str]) -> tuple[ndarray, ndarray]:
    """Each tag's part of speech, and whether it is that of a name or, as a relation, a particle."""
    parts = np.array([PART_OF_POS.get(tag, ANY) for tag in tags], np.intp)
    return parts, np.array([tag in ("PROPN", *PARTICLES) for tag in tags], bool)
