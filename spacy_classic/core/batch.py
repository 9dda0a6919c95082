"""From Docs to flat arrays, and back."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.attrs import IDS
from spacy.tokens import Doc

from ..features.sentences import Sentences
from ..features.texts import Texts
from . import boundaries

MAX_BATCH_TOKENS = 50_000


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


def set_starts(doc: Doc, starts: Any) -> Doc:
    """Set SENT_START on every token at once: 1, -1, or 0 for not known."""
    return doc.from_array(["SENT_START"], starts.astype(np.uint64))


class Batch:
    """The tokens of some Docs, end to end, with the attributes that were asked for.

    Models see only words, the tokens that are not whitespace. `words` has their positions among
    the tokens, and the properties below have an entry for each word unless they say otherwise.
    """

    def __init__(self, docs: Sequence[Any], attributes: Iterable[str] = ()) -> None:
        """Spans may stand for Docs, if nothing is to be written."""
        self.docs = docs
        self.strings = docs[0].vocab.strings
        self.attributes = list(dict.fromkeys(attributes))
        names = list(dict.fromkeys(["ORTH", "SPACY", "SENT_START", *self.attributes]))
        ids = [IDS[name] for name in names]
        table = np.concatenate([doc.to_array(ids) for doc in self.docs])
        self.tokens = dict(zip(names, table.T, strict=True))
        self.doc_offsets = list(accumulate(map(len, docs), initial=0))
        self._kinds = boundaries.token_kinds(self.tokens["ORTH"], self.strings)
        self.is_space = self._kinds >= boundaries.SPACE
        self.words = np.flatnonzero(~self.is_space)

    def column(self, name: str) -> ndarray:
        if name == "SPACY":  # a line break counts as a space
            spaced = self.tokens["SPACY"].astype(bool)
            spaced[:-1] |= self.is_space[1:]
            spaced[self._doc_starts[1:].nonzero()] = spaced[-1:] = True
            return spaced[self.words].astype(np.uint64)
        return self.tokens[name][self.words]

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
        line_breaks = np.maximum(self._kinds - boundaries.SPACE, 0)
        return self._since_last_word(line_breaks + 2 * self._doc_starts) >= 2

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
        spaced = self.column("SPACY").astype(bool)
        ruled = boundaries.sentence_starts(self._kinds[self.words], spaced, self.paragraph_starts)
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
        return Sentences(
            self.column("ORTH"), np.append(cuts, [len(self.words)]), self.strings, columns
        )

    def texts(self) -> Texts:
        """For informal text: a line that starts with no small letter also starts a sentence."""
        after_break = self._since_last_word(self._kinds > boundaries.SPACE) > 0
        starts = self.starts | after_break & (self._kinds[self.words] == boundaries.WORD)
        return Texts(self.sentences(starts), self.words.searchsorted(self.doc_offsets))

    def string_ids(self, strings: Iterable[str]) -> ndarray:
        """Ids are never kept between batches, since a memory zone may free their strings."""
        return np.array([self.strings.add(string) for string in strings], np.uint64)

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

    def _given_starts(self, overwrite: bool) -> ndarray:
        return np.where(
            self._doc_starts, 1, self.tokens["SENT_START"].astype(np.int8) * (not overwrite)
        )

    def _since_last_word(self, counts: ndarray) -> ndarray:
        """Sum a count over each word and the whitespace before it."""
        return np.diff(np.cumsum(counts)[self.words], prepend=0)
