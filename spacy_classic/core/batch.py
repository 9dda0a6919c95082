"""From Docs to flat arrays, and back."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.attrs import IDS
from spacy.tokens import Doc, Span

from ..features import spelling
from ..features.id_corpus import BOUNDARY, IdCorpus
from ..features.sentences import Sentences
from ..features.texts import Texts
from ..features.vocabulary import Vocabulary
from . import boundaries, lines
from .words import fused_forms

MAX_BATCH_TOKENS = 50_000
MARKER_WORDS = 5  # an item's number, with its brackets and the next word, has no more


def batches(docs: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """Group Docs that share a vocabulary, up to `size` of them or a bound on their tokens."""
    batch: list[Doc] = []
    vocab, tokens = None, 0
    for doc in docs:
        if doc.vocab is not vocab:
            if batch:
                yield batch
            batch, vocab, tokens = [], doc.vocab, 0
        batch.append(doc)
        tokens += len(doc)
        if tokens >= MAX_BATCH_TOKENS or len(batch) >= size:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def id_corpus(docs: Iterable[Any]) -> IdCorpus[str]:
    """Return the words of a stream of Docs or Spans, each of which is one text."""
    vocabulary, ids, lengths = Vocabulary([BOUNDARY]), [np.zeros(0, np.int32)], [np.zeros(1, int)]
    for batch in map(Batch, batches(docs, 1000)):
        types, places = np.unique(batch.column("ORTH"), return_inverse=True)
        numbers = vocabulary.add(batch.strings[id] for id in types.tolist())
        offsets = batch.words.searchsorted(batch.doc_offsets)
        ids.append(np.insert(numbers[places], offsets[:-1], 0))
        lengths.append(np.diff(offsets) + 1)
    return IdCorpus(vocabulary, np.concatenate(ids), np.concatenate(lengths).cumsum())


def set_starts(doc: Doc, starts: Any) -> Doc:
    """Set SENT_START on every token at once: 1, -1, or 0 for not known."""
    return doc.from_array(["SENT_START"], starts.astype(np.uint64))


class Batch:
    """The tokens of some Docs, end to end, with the attributes that were asked for.

    Models see only words, the tokens that are not whitespace. `words` has their positions among
    the tokens, and the properties below have an entry for each word unless they say otherwise.
    ORTH is each token's form, as words.py tells, and `spellings` its text.
    """

    def __init__(
        self, docs: Sequence[Any], attributes: Iterable[str] = (), *, is_silver: bool = False
    ) -> None:
        """Spans may stand for Docs, if nothing is to be written."""
        self.docs, self.is_silver = docs, is_silver
        self.strings = docs[0].vocab.strings
        self.attributes = list(dict.fromkeys(attributes))
        names = list(dict.fromkeys(["ORTH", "SPACY", "SENT_START", *self.attributes]))
        ids = [IDS[name] for name in names]
        table = np.concatenate([doc.to_array(ids) for doc in self.docs])
        self.tokens = dict(zip(names, table.T, strict=True))
        self.doc_offsets = list(accumulate(map(len, docs), initial=0))
        self.spellings = self.tokens["ORTH"]
        self.tokens["ORTH"] = forms = self.spellings.copy()
        for doc, first in zip(docs, self.doc_offsets, strict=False):
            for i, form in fused_forms(doc).items():
                forms[first + i] = form
        self._kinds, hidden = boundaries.token_kinds(forms, self.strings)
        if hidden.any():
            texts = (self.strings[id] for id in forms[hidden].tolist())
            forms[hidden] = self.string_ids(map(spelling.visible, texts))
        self.is_space = self._kinds >= boundaries.SPACE
        self.words = np.flatnonzero(~self.is_space)

    def column(self, name: str) -> ndarray:
        if name == "SPACY":  # a line break counts as a space
            spaced = self.tokens["SPACY"].astype(bool)
            spaced[:-1] |= self.is_space[1:]
            spaced[self._doc_starts[1:].nonzero()] = spaced[-1:] = True
            return spaced[self.words].astype(np.uint64)
        return self.head_offsets() if name == "HEAD" else self.tokens[name][self.words]

    def head_offsets(self) -> ndarray:
        """How many words away each word's head is. A head that is whitespace passes it on."""
        token_heads = np.arange(len(self.is_space)) + self.tokens["HEAD"].astype(np.int64)
        token_heads = token_heads.clip(0, len(token_heads) - 1)  # a Span's may lie outside it
        heads = token_heads[self.words]
        heads = np.where(self.is_space[heads], token_heads[heads], heads)
        word_numbers = np.cumsum(~self.is_space) - 1
        return np.where(self.is_space[heads], 0, word_numbers[heads] - np.arange(len(heads)))

    @cached_property
    def doc_of_word(self) -> ndarray:
        return np.searchsorted(self.doc_offsets, self.words, side="right") - 1

    @cached_property
    def paragraph_starts(self) -> ndarray:
        """Which words open a Doc or follow a blank line."""
        return self._line_breaks >= 2

    @cached_property
    def layout(self) -> ndarray:
        """1 where the layout starts a sentence, -1 where it forbids that, or else 0.

        A paragraph, an item and a line that is not wrapped prose start one, and take in their
        bullet or number.
        """
        layout = (self.paragraph_starts | (self.kinds == boundaries.BULLET)).astype(np.int8)
        breaks = np.flatnonzero(self._line_breaks)
        firsts = np.append(np.flatnonzero(self.paragraph_starts[breaks]), [len(breaks)])
        cuts = [*breaks.tolist(), len(layout)]
        for i in np.flatnonzero(np.diff(firsts) > 1):
            places = cuts[firsts[i] : firsts[i + 1] + 1]
            texts = ["".join(self._spaced(*line)).strip() for line in pairwise(places)]
            layout[places[1:-1]] = lines.Layout(texts, self._is_stop_word).starts()
        for start in np.flatnonzero(layout).tolist():
            words = self._spaced(start, min(start + MARKER_WORDS, len(layout)))
            if marker := lines.MARKER.match("".join(words)):
                size = bisect_left(list(accumulate(map(len, words))), marker.end()) + 1
                item = layout[start + 1 : start + size + 1]
                item[item == 0] = -1
        return layout

    @cached_property
    def kinds(self) -> ndarray:
        """The kind of each word, such as `boundaries.STOP`."""
        return self._kinds[self.words]

    def preset_starts(self, *, overwrite: bool = False) -> ndarray:
        """1 where a sentence is known to start, -1 where it is known not to, or else 0."""
        given = self._given_starts(overwrite)
        return np.where(self._since_last_word(given == 1) > 0, 1, given[self.words])

    @cached_property
    def starts(self) -> ndarray:
        """Which words start a sentence: as the Doc has it, and by rule where it does not say."""
        preset = self.preset_starts()
        if preset.all():
            return preset > 0
        ruled = boundaries.sentence_starts(self.kinds, self._is_spaced, self.layout)
        return np.where(preset == 0, ruled, preset > 0)

    def token_starts(self, starts: ndarray, *, overwrite: bool = False) -> ndarray:
        """Which tokens start a sentence, if these words do. Whitespace ends the one before."""
        result = self._given_starts(overwrite) == 1
        result[self.words[starts & (self.preset_starts(overwrite=overwrite) == 0)]] = True
        return result

    def sentences(self, starts: ndarray | None = None) -> Sentences:
        """The words with their attributes, cut at `starts` or else into sentences."""
        cuts = np.flatnonzero(self.starts if starts is None else starts)
        columns = {name: self.column(name) for name in self.attributes}
        offsets, n_silver = np.append(cuts, [len(self.words)]), len(cuts) if self.is_silver else 0
        return Sentences(self.column("ORTH"), offsets, self.strings, columns, n_silver)

    def texts(self) -> Texts:
        """For informal text: a line that starts with no small letter also starts a sentence."""
        after_break = self._since_last_word(self._kinds > boundaries.SPACE) > 0
        starts = self.starts | after_break & (self.kinds == boundaries.WORD)
        return Texts(self.sentences(starts), self.words.searchsorted(self.doc_offsets))

    def string_ids(self, strings: Iterable[str]) -> ndarray:
        """Ids are never kept between batches, since a memory zone may free their strings."""
        return np.array([self.strings.add(string) for string in strings], np.uint64)

    def spans(self, starts: ndarray, ends: ndarray, labels: ndarray) -> list[list[Span]]:
        """Return each Doc's Spans, from places among all the tokens, in order, and labels' ids."""
        cuts = starts.searchsorted(self.doc_offsets)
        shifts = np.repeat(self.doc_offsets[:-1], np.diff(cuts))
        columns = [column.tolist() for column in (starts - shifts, ends - shifts, labels)]
        return [
            list(map(Span, [doc] * (j - i), *(column[i:j] for column in columns)))
            for doc, (i, j) in zip(self.docs, pairwise(cuts.tolist()), strict=True)
        ]

    def write(self, **columns: ndarray) -> None:
        """Set attributes on every token of the Docs."""
        ids = [IDS[name] for name in columns]
        table = np.column_stack([column.astype(np.uint64) for column in columns.values()])
        for doc, (start, end) in zip(self.docs, pairwise(self.doc_offsets), strict=True):
            if start < end:
                doc.from_array(ids, table[start:end])

    @cached_property
    def _doc_starts(self) -> ndarray:
        starts = np.zeros(len(self.is_space) + 1, bool)
        starts[self.doc_offsets] = True
        return starts[:-1]

    @cached_property
    def _line_breaks(self) -> ndarray:
        """How many come before each word. A Doc's first has two."""
        line_breaks = np.maximum(self._kinds - boundaries.SPACE, 0)
        return self._since_last_word(line_breaks + 2 * self._doc_starts)

    @cached_property
    def _is_spaced(self) -> ndarray:
        return self.column("SPACY").astype(bool)

    def _spaced(self, start: int, end: int) -> list[str]:
        """These words, each with any space after it."""
        ids, gaps = self.tokens["ORTH"][self.words[start:end]], self._is_spaced[start:end]
        return [
            self.strings[id] + " " * gap
            for id, gap in zip(ids.tolist(), gaps.tolist(), strict=True)
        ]

    def _is_stop_word(self, word: str) -> bool:
        return self.docs[0].vocab[word].is_stop

    def _given_starts(self, overwrite: bool) -> ndarray:
        return np.where(
            self._doc_starts, 1, self.tokens["SENT_START"].astype(np.int8) * (not overwrite)
        )

    def _since_last_word(self, counts: ndarray) -> ndarray:
        """Sum a count over each word and the whitespace before it."""
        return np.diff(np.cumsum(counts)[self.words], prepend=0)
