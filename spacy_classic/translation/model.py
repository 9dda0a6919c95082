"""A trained translator: a phrase table, a language model and the weights of their features."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features.sentences import ranges
from ..features.vocabulary import Vocabulary
from ..io.schema import Array, Rule
from ..lm import BOS, EOS, UNK, NgramModel
from .decoder import MAX_LENGTH, PhraseOptions, Translation, decode
from .glossary import Term
from .phrases import IN_TABLE, WEIGHTS, PhraseTable, span_keys
from .settings import SearchSettings, TranslatorSettings


def _has_its_targets(state: "TranslatorState") -> bool:
    return state["table"]["targets"].max(initial=-1) < len(state["targets"])


class TranslatorState(TypedDict):
    """A translator. `dictionary` has each source word's likeliest translation, or ""."""

    sources: Annotated[list[str], Rule(lambda state: state["sources"], "is empty")]
    targets: list[str]
    dictionary: Annotated[list[str], Rule(lambda s: len(s["dictionary"]) == len(s["sources"]))]
    longest: int
    table: Annotated[PhraseTable, Rule(_has_its_targets)]
    lm: Any  # an NgramState, which its model checks
    weights: Annotated[ndarray, Array(np.float64, len(WEIGHTS))]


class TranslationModel(Model):
    """A phrase-based translator from a list of words to its best translations."""

    state: TranslatorState

    def __init__(self, state: TranslatorState) -> None:
        super().__init__(state)
        self.lm, self.weights = NgramModel(state["lm"]), state["weights"]
        self._table, self._longest = state["table"], TranslatorSettings(state["longest"]).max_phrase
        self._sources = Vocabulary(state["sources"])
        self._targets = np.array(state["targets"], object)
        self._target_lm_ids = self._lm_ids(state["targets"])

    def translate(
        self, words: Sequence[str], search: SearchSettings, k: int = 1, terms: Sequence[Term] = ()
    ) -> list[Translation]:
        """Return the k best translations of a sentence, in which the terms are forced."""
        best = [Translation([], np.zeros(len(WEIGHTS)), 0.0)]
        for start, end in _pieces(words, terms):
            inside = [Term(a - start, b - start, to) for a, b, to in terms if start <= a < end]
            options, ends = self.options(words[start:end], inside), (start == 0, end == len(words))
            found = decode(options, self.lm, self.weights, search, k, ends)
            pairs = heapq.nlargest(k, product(best, found), lambda p: p[0].score + p[1].score)
            best = [_joined(first, second, start) for first, second in pairs]
        return best

    def word_by_word(self, words: Sequence[str]) -> list[str]:
        """Return each word's likeliest translation in the aligner's dictionary."""
        return [self.state["dictionary"][self._sources.get(w.lower(), 0)] or w for w in words]

    def options(self, words: Sequence[str], terms: Sequence[Term]) -> PhraseOptions:
        """Return the table's phrases, the terms, and a copy of each word that neither has alone."""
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
        return PhraseOptions(
            np.append(spans, [term[:2] for term in more]).astype(np.int32).reshape(-1, 2),
            features,
            np.append([0], sizes.cumsum()).astype(np.int32),
            self._targets[targets].tolist() + added,
            np.append(self._target_lm_ids[targets], self._lm_ids(added)),
        )

    def _rows(self, words: Sequence[str], terms: Sequence[Term]) -> tuple[ndarray, ndarray]:
        """The spans and the rows of the table's phrases that touch no term."""
        unknown = len(self._sources)
        ids = self._sources.find(map(str.lower, words), unknown)
        for start, end, _ in terms:
            ids[start:end] = unknown
        keys = span_keys(ids, self._longest)
        lengths, starts = np.mgrid[: self._longest, : len(words)]
        inside = starts + lengths < len(words)
        low, high = (self._table["keys"].searchsorted(keys[inside], s) for s in ("left", "right"))
        spans = np.column_stack([starts[inside], (starts + lengths + 1)[inside]])
        return spans.repeat(high - low, axis=0), ranges(low, high - low)

    def _lm_ids(self, words: Sequence[str]) -> ndarray:
        ids = self.lm.vocabulary.find(map(str.encode, words), UNK)
        ids[(ids == BOS) | (ids == EOS)] = UNK
        return ids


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
