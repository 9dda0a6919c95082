"""A trained translator: a phrase table, a language model and the weights of their features."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features.sentences import ranges
from ..io import checks
from ..io.storage import State
from ..lm import BOS, EOS, UNK, NgramModel
from .decoder import MAX_LENGTH, Options, Translation, decode
from .glossary import Term
from .phrases import IN_TABLE, WEIGHTS, check_table, span_keys
from .settings import Search, TranslatorSettings


class TranslationModel(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        checks.types(state, sources=list[str], targets=list[str], dictionary=list[str], longest=int)
        checks.fits(len(state["dictionary"]) == len(state["sources"]) > 0, "translations", "words")
        self.lm = NgramModel(state["lm"])
        self.weights = checks.array(state, "weights", np.float64, len(WEIGHTS))
        self._table, self._longest = state["table"], TranslatorSettings(state["longest"]).max_phrase
        check_table(self._table, len(state["targets"]))
        self._sources = {word: i for i, word in enumerate(state["sources"])}
        self._targets = np.array(state["targets"], object)
        self._lm_numbers = self._numbers(state["targets"])

    def translate(
        self, words: Sequence[str], search: Search, k: int = 1, terms: Sequence[Term] = ()
    ) -> list[Translation]:
        """The k best translations of a sentence."""
        best = [Translation([], np.zeros(len(WEIGHTS)), 0.0)]
        for start, end in _pieces(words, terms):
            own = [Term(a - start, b - start, to) for a, b, to in terms if start <= a < end]
            options, ends = self.options(words[start:end], own), (start == 0, end == len(words))
            found = decode(options, self.lm, self.weights, search, k, ends)
            pairs = heapq.nlargest(k, product(best, found), lambda p: p[0].score + p[1].score)
            best = [_joined(first, second, start) for first, second in pairs]
        return best

    def word_by_word(self, words: Sequence[str]) -> list[str]:
        """Each word's likeliest translation in the aligner's dictionary."""
        return [self.state["dictionary"][self._sources.get(w.lower(), 0)] or w for w in words]

    def options(self, words: Sequence[str], terms: Sequence[Term]) -> Options:
        """The table's phrases, the terms, and a copy of each word that neither has alone."""
        spans, rows = self._rows(words, terms)
        alone = set(spans[spans[:, 1] - spans[:, 0] == 1, 0].tolist())
        alone.update(i for term in terms for i in range(term.start, term.end))
        more = [*terms, *(Term(i, i + 1, [w]) for i, w in enumerate(words) if i not in alone)]
        added = [word for term in more for word in term.words]
        starts = self._table["firsts"][rows]
        sizes = self._table["firsts"][rows + 1] - starts
        targets = self._table["targets"][ranges(starts, sizes)]
        sizes = np.array([*sizes.tolist(), *(len(term.words) for term in more)])
        features = np.zeros((len(sizes), len(WEIGHTS) - 2))
        features[: len(rows), :IN_TABLE] = self._table["features"][rows]
        is_copy = np.arange(len(sizes)) >= len(rows) + len(terms)
        features[:, IN_TABLE:] = np.column_stack([np.ones(len(sizes)), sizes, is_copy])
        return Options(
            np.append(spans, [term[:2] for term in more]).astype(np.int32).reshape(-1, 2),
            features,
            np.append(0, sizes.cumsum()).astype(np.int32),
            self._targets[targets].tolist() + added,
            np.append(self._lm_numbers[targets], self._numbers(added)),
        )

    def _rows(self, words: Sequence[str], terms: Sequence[Term]) -> tuple[ndarray, ndarray]:
        """The spans and the rows of the table's phrases that touch no term."""
        unknown = len(self._sources)
        numbers = np.array([self._sources.get(word.lower(), unknown) for word in words])
        for start, end, _ in terms:
            numbers[start:end] = unknown
        keys = span_keys(numbers, self._longest)
        lengths, starts = np.mgrid[: self._longest, : len(words)]
        inside = starts + lengths < len(words)
        low, high = (self._table["keys"].searchsorted(keys[inside], s) for s in ("left", "right"))
        spans = np.column_stack([starts[inside], (starts + lengths + 1)[inside]])
        return spans.repeat(high - low, axis=0), ranges(low, high - low)

    def _numbers(self, words: Sequence[str]) -> ndarray:
        known = self.lm.vocabulary.numbers
        numbers = np.array([known.get(word.encode(), UNK) for word in words], np.int32)
        numbers[(numbers == BOS) | (numbers == EOS)] = UNK
        return numbers


def _pieces(words: Sequence[str], terms: Sequence[Term]) -> Iterator[tuple[int, int]]:
    """A long sentence is cut, after punctuation if it can be, and never inside a term."""
    start, inside = 0, {i for term in terms for i in range(term.start + 1, term.end)}
    while start < len(words):
        end = len(words)
        if end - start > MAX_LENGTH:
            cuts = [i for i in range(start + 1, start + MAX_LENGTH + 1) if i not in inside]
            end = max(cuts, key=lambda i: i + MAX_LENGTH // 2 * (words[i - 1] in ",;:.!?"))
        yield start, end
        start = end


def _joined(first: Translation, second: Translation, offset: int) -> Translation:
    phrases = [(start + offset, end + offset, words) for start, end, words in second.phrases]
    features, score = first.features + second.features, first.score + second.score
    return Translation(first.phrases + phrases, features, score)
