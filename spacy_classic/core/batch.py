"""From Docs to flat arrays, and back."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy import ndarray
from spacy.attrs import IDS
from spacy.tokens import Doc, Span, SpanGroup

from ..features import spelling
from ..features.id_corpus import BOUNDARY, IdCorpus
from ..features.sentences import Sentences
from ..features.texts import Texts
from ..features.vocabulary import Vocabulary
from ..io import display
from . import boundaries, lines
from ._batch import chosen_ids, fill_group, find_words, sentence_starts
from .words import fused_forms

MAX_BATCH_TOKENS = 50_000
MARKER_WORDS = 5  # an item's number, with its brackets and the next word, has no more
_END = np.ones(1, bool)

Part = TypeVar("Part", bound=Doc | Span)


def batches(docs: Iterable[Part], size: int) -> Iterator[list[Part]]:
    """Group Docs that share a vocabulary, up to `size` of them or a bound on their tokens."""
    batch: list[Part] = []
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
        tables = [doc.to_array(ids) for doc in docs]
        table = (tables[0] if len(tables) == 1 else np.concatenate(tables)).T
        self.tokens = {name: table[i] for i, name in enumerate(names)}
        self.doc_offsets = list(accumulate(map(len, docs), initial=0))
        self.spellings = self.tokens["ORTH"]
        self.tokens["ORTH"] = forms = self.spellings.copy()
        for doc, first in zip(docs, self.doc_offsets, strict=False):
            for i, form in fused_forms(doc).items():
                forms[first + i] = form
        self._kinds, hidden = boundaries.token_kinds(forms, self.strings)
        if np.count_nonzero(hidden):
            texts = (self.strings[id] for id in forms[hidden].tolist())
            forms[hidden] = self.string_ids(map(spelling.visible, texts))
        places, marks = find_words(table, self._kinds, self.doc_offsets)
        self.words, self.doc_of_word = places[0], places[1]
        self.kinds = marks[0]  # such as `boundaries.STOP`
        self._is_spaced, self._line_breaks = marks[1].view(bool), marks[2]
        self._preset, self._is_first = marks[3], marks[4]
        self.has_spaces = len(self.words) < len(forms)

    def __repr__(self) -> str:
        sizes = display.counted(len(self.docs), "Doc"), display.counted(len(self.words), "word")
        return display.summary("Batch", *sizes, *self.attributes)

    @cached_property
    def is_space(self) -> ndarray:
        """Which tokens are whitespace."""
        return self._kinds >= boundaries.SPACE

    def column(self, name: str) -> ndarray:
        if name == "SPACY":  # a line break counts as a space
            return self._is_spaced.astype(np.uint64)
        return self.head_offsets() if name == "HEAD" else self.tokens[name][self.words]

    def has_all(self, name: str) -> bool:
        """Say whether every word has an attribute."""
        column = self.column(name) if self.has_spaces else self.tokens[name]
        return np.count_nonzero(column) == len(column)

    def has_any(self, name: str) -> bool:
        """Say whether any token has an attribute."""
        return bool(np.count_nonzero(self.tokens[name]))

    def of_tokens(self, of_words: ndarray, of_spaces: Any) -> ndarray:
        """Return a column for all the tokens. Whitespace has a given value, or that of a column."""
        if not self.has_spaces:
            return of_words
        column = np.full(len(self._kinds), of_spaces, of_words.dtype)
        column[self.words] = of_words
        return column

    def head_offsets(self) -> ndarray:
        """How many words away each word's head is. A head that is whitespace passes it on."""
        if not (self.has_spaces or isinstance(self.docs[0], Span)):
            return self.tokens["HEAD"].astype(np.int64)
        token_heads = np.arange(len(self.is_space)) + self.tokens["HEAD"].astype(np.int64)
        token_heads = token_heads.clip(0, len(token_heads) - 1)  # a Span's may lie outside it
        heads = token_heads[self.words]
        heads = np.where(self.is_space[heads], token_heads[heads], heads)
        word_numbers = np.cumsum(~self.is_space) - 1
        return np.where(self.is_space[heads], 0, word_numbers[heads] - np.arange(len(heads)))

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
        layout = (self.paragraph_starts | (self.kinds == boundaries.BULLET)).view(np.int8)
        if np.count_nonzero(self._line_breaks == 1):
            self._lay_out_lines(layout)
        for start in layout.nonzero()[0].tolist():
            words = self._spaced(start, min(start + MARKER_WORDS, len(layout)))
            if marker := lines.MARKER.match("".join(words)):
                size = bisect_left(list(accumulate(map(len, words))), marker.end()) + 1
                item = layout[start + 1 : start + size + 1]
                item[item == 0] = -1
        return layout

    def preset_starts(self, *, overwrite: bool = False) -> ndarray:
        """1 where a sentence is known to start, -1 where it is known not to, or else 0."""
        return self._is_first if overwrite else self._preset

    @cached_property
    def starts(self) -> ndarray:
        """Which words start a sentence: as the Doc has it, and by rule where it does not say."""
        if np.count_nonzero(preset := self._preset) == len(preset):
            return preset > 0
        ruled = sentence_starts(self.kinds, self._is_spaced, self.layout)
        return np.where(preset, preset > 0, ruled)

    def token_starts(self, starts: ndarray, *, overwrite: bool = False) -> ndarray:
        """Which tokens start a sentence, if these words do. Whitespace ends the one before."""
        preset = self.preset_starts(overwrite=overwrite)
        if not self.has_spaces:
            return np.where(preset, preset > 0, starts)
        result = np.append((self.tokens["SENT_START"] == 1) & (not overwrite), [False])
        result[self.doc_offsets] = result[self.words[starts & (preset == 0)]] = True
        return result[:-1]

    def sentences(self, starts: ndarray | None = None) -> Sentences:
        """The words with their attributes, cut at `starts` or else into sentences."""
        offsets = np.concatenate([self.starts if starts is None else starts, _END]).nonzero()[0]
        columns = {name: self.column(name) for name in self.attributes}
        n_silver = len(offsets) - 1 if self.is_silver else 0
        return Sentences(self.column("ORTH"), offsets, self.strings, columns, n_silver)

    def texts(self) -> Texts:
        """For informal text: a line that starts with no small letter also starts a sentence."""
        starts = self.starts | (self._line_breaks > 0) & (self.kinds == boundaries.WORD)
        return Texts(self.sentences(starts), self.words.searchsorted(self.doc_offsets))

    def string_ids(self, strings: Iterable[str]) -> ndarray:
        """Ids are never kept between batches, since a memory zone may free their strings."""
        return np.array([self.strings.add(string) for string in strings], np.uint64)

    def chosen_ids(self, texts: Sequence[str], chosen: ndarray) -> ndarray:
        """Return `string_ids(texts)[chosen]`, at no cost for the texts that are not chosen."""
        return chosen_ids(self.strings, texts, chosen.astype(np.int64, copy=False))

    def characters(self, starts: ndarray, ends: ndarray) -> tuple[ndarray, ndarray]:
        """Return where some stretches of tokens start and end in the texts of their Docs."""
        if "LENGTH" not in self.tokens or "IDX" not in self.tokens:
            table = np.concatenate([doc.to_array([IDS["IDX"], IDS["LENGTH"]]) for doc in self.docs])
            self.tokens["IDX"], self.tokens["LENGTH"] = table.T
        at, lasts = self.tokens["IDX"], ends - 1
        return at[starts], at[lasts] + self.tokens["LENGTH"][lasts]

    def groups(self, name: str, starts: ndarray, ends: ndarray, labels: ndarray) -> list[SpanGroup]:
        """Return each Doc's group, from places among all the tokens, in order, and labels' ids."""
        rows = np.empty((len(starts), 5), np.uint64)
        rows[:, 0], rows[:, 1], rows[:, 4] = starts, ends, labels
        rows[:, 2], rows[:, 3] = self.characters(starts, ends)
        cuts = starts.searchsorted(self.doc_offsets)
        if len(self.docs) > 1:
            rows[:, :2] -= np.array(self.doc_offsets[:-1], np.uint64).repeat(np.diff(cuts))[:, None]
        groups = [SpanGroup(doc, name=name) for doc in self.docs]
        for doc, group, (i, j) in zip(self.docs, groups, pairwise(cuts.tolist()), strict=True):
            if i < j:
                fill_group(group, Span(doc, 0, 1), rows[i:j])
        return groups

    def write(self, **columns: ndarray) -> None:
        """Set attributes on every token of the Docs."""
        ids = [IDS[name] for name in columns]
        table = np.empty((len(self._kinds), len(ids)), np.uint64, order="F")
        for i, column in enumerate(columns.values()):
            table[:, i] = column
        for doc, (start, end) in zip(self.docs, pairwise(self.doc_offsets), strict=True):
            if start < end:
                doc.from_array(ids, table[start:end])

    def _lay_out_lines(self, layout: ndarray) -> None:
        """Fill in what the lines of each paragraph say, if it has several."""
        breaks = np.flatnonzero(self._line_breaks)
        firsts = np.append(np.flatnonzero(self.paragraph_starts[breaks]), [len(breaks)])
        cuts = [*breaks.tolist(), len(layout)]
        for i in np.flatnonzero(np.diff(firsts) > 1):
            places = cuts[firsts[i] : firsts[i + 1] + 1]
            texts = ["".join(self._spaced(*line)).strip() for line in pairwise(places)]
            layout[places[1:-1]] = lines.Layout(texts, self._is_stop_word).starts()

    def _spaced(self, start: int, end: int) -> list[str]:
        """These words, each with any space after it."""
        ids, gaps = self.tokens["ORTH"][self.words[start:end]], self._is_spaced[start:end]
        return [
            self.strings[id] + " " * gap
            for id, gap in zip(ids.tolist(), gaps.tolist(), strict=True)
        ]

    def _is_stop_word(self, word: str) -> bool:
        return self.docs[0].vocab[word].is_stop
