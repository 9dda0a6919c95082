"""A trained translator: a phrase table, a language model and the weights of their features."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Annotated, Any, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features.sentences import ranges
from ..features.vocabulary import Vocabulary
from ..io.schema import Array, Rule
from ..lm import BOS, EOS, UNK, NgramModel
from .decoder import MAX_LENGTH, PhraseOptions, Translation, decode
from .detokenizer import Detokenizer, fit_detokenizer
from .glossary import Term
from .phrases import IN_TABLE, WEIGHTS, PhraseTable, span_keys
from .reordering import WEIGHTS as REORDERING_WEIGHTS
from .rescoring import Rescoring
from .settings import SearchSettings, TranslatorSettings
from .transfer import TransferRules


class Source(NamedTuple):
    """The words of a sentence, and the terms that are forced in its translation."""

    words: Sequence[str]
    terms: Sequence[Term] = ()


def first_weights(table: PhraseTable) -> dict[str, float]:
    """Return the decoder's features with this table, and what they weigh before tuning."""
    return WEIGHTS | ({} if table["reordering"] is None else REORDERING_WEIGHTS)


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
    weights: Annotated[ndarray, Array(np.float64, lambda s: len(first_weights(s["table"])))]
    detokenizer: Any  # a DetokenizerState, or None for a space in every gap
    transfer: Any  # a TransferState, or None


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
        self.features = list(first_weights(self._table))
        self.detokenizer = Detokenizer(state["detokenizer"] or fit_detokenizer([]))
        self.transfer = None if state["transfer"] is None else TransferRules(state["transfer"])

    def translate(
        self,
        sources: Sequence[Source],
        search: SearchSettings,
        k: int = 1,
        rescore: Rescoring | None = None,
    ) -> list[list[Translation]]:
        """Return the k best translations of each sentence, in truecased words.

        `rescore` is given the candidates for all of the sentences, or for their pieces, at once.
        """
        cuts = [list(_pieces(*source)) for source in sources]
        pieces, lists = [], []
        for (words, terms), its_cuts in zip(sources, cuts, strict=True):
            for start, end in its_cuts:
                inside = [Term(a - start, b - start, to) for a, b, to in terms if start <= a < end]
                pieces.append(words[start:end])
                options, ends = self.options(pieces[-1], inside), (start == 0, end == len(words))
                wanted = search.candidates if rescore else k
                lists.append(decode(options, self.lm, self.weights, search, wanted, ends))
        if rescore:
            lists = rescore(pieces, lists)
        waiting, empty = iter(lists), Translation([], np.zeros(len((rescore or self).weights)), 0.0)
        return [_best_of(list(islice(waiting, len(c))), c, k) if c else [empty] for c in cuts]

    def written(self, translation: Translation, terms: Sequence[Term]) -> Translation:
        """Return a translation with its first capital and its text. Terms keep their spaces."""
        words = self.detokenizer.capitalize(translation.words)
        forced, phrases, apart, place = {term.start for term in terms}, [], set[int](), 0
        for start, end, to in translation.phrases:
            phrases.append((start, end, words[place : place + len(to)]))
            if start in forced:
                apart.update(range(place + 1, place + len(to)))
            place += len(to)
        return translation._replace(phrases=phrases, text=self.detokenizer.join(words, apart))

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
        reordering = self._table["reordering"]
        if reordering is not None:
            reordering = reordering[np.append(rows, np.full(len(more), -1))].astype(np.float32)
        return PhraseOptions(
            np.append(spans, [term[:2] for term in more]).astype(np.int32).reshape(-1, 2),
            features,
            np.append([0], sizes.cumsum()).astype(np.int32),
            self._targets[targets].tolist() + added,
            np.append(self._target_lm_ids[targets], self._lm_ids(added)),
            reordering,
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


def _best_of(
    lists: list[list[Translation]], cuts: list[tuple[int, int]], k: int
) -> list[Translation]:
    """The k best ways to choose a translation for each piece of a sentence."""
    best = lists[0][:k]
    for found, (start, _) in zip(lists[1:], cuts[1:], strict=True):
        pairs = heapq.nlargest(k, product(best, found[:k]), lambda p: p[0].score + p[1].score)
        best = [_joined(first, second, start) for first, second in pairs]
    return best


def _joined(first: Translation, second: Translation, offset: int) -> Translation:
    phrases = [(start + offset, end + offset, words) for start, end, words in second.phrases]
    features, score = first.features + second.features, first.score + second.score
    return Translation(first.phrases + phrases, features, score)
