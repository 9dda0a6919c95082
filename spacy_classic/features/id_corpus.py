"""A corpus as word ids, for the models that learn from plain text.

The texts are read once, as a stream, and what is kept is the vocabulary and four bytes a token. A
text is whatever the model's unit is: a sentence, a line or a document.
"""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Generic

import numpy as np
from numpy import ndarray

from .vocabulary import Vocabulary, Word

BOUNDARY = ""  # the word with id 0, which opens each text. No token is spelled so


@dataclass(frozen=True)
class IdCorpus(Generic[Word]):
    """Texts end to end, as int32 ids in the vocabulary.

    Text d is ids[offsets[d]:offsets[d + 1]]. It opens with a boundary mark, and may have no words.
    """

    vocabulary: Vocabulary[Word]
    ids: ndarray
    offsets: ndarray

    def counts(self, where: ndarray | slice = slice(None)) -> ndarray:
        """Return how often each word occurs, in the whole corpus or at these places."""
        return np.bincount(self.ids[where], minlength=len(self.vocabulary))

    def renamed(self, names: Iterable[Word], *, by_frequency: bool = False) -> "IdCorpus[Word]":
        """Return the corpus with these names for its words. Those with one name become one word.

        This folds case, or pools the rare words. The words keep their order, unless `by_frequency`
        puts the commonest first, after word 0.
        """
        vocabulary = Vocabulary[Word]()
        new_ids = vocabulary.add(names)
        if by_frequency:
            counts = np.bincount(new_ids, self.counts())
            counts[0] = np.inf
            order, words = np.argsort(-counts, kind="stable"), list(vocabulary)
            vocabulary = Vocabulary(words[i] for i in order.tolist())
            new_ids = np.argsort(order).astype(np.int32)[new_ids]
        return IdCorpus(vocabulary, new_ids[self.ids], self.offsets)

    def split(self: "IdCorpus[str]") -> "IdCorpus[str]":
        """Return the corpus with each word that has spaces cut at those."""
        if not any(" " in word for word in self.vocabulary):
            return self
        parts = [word.split() or [word] for word in self.vocabulary]
        texts = (self.ids[start + 1 : end].tolist() for start, end in pairwise(self.offsets))
        return encode_texts(chain.from_iterable(map(parts.__getitem__, ids)) for ids in texts)


class IdCorpusBuilder:
    """Takes texts one at a time, for a reader that fills several corpora from one stream."""

    def __init__(self) -> None:
        self._vocabulary = Vocabulary([BOUNDARY])
        self._ids, self._offsets = array("i"), array("q", [0])

    def add(self, words: Iterable[str]) -> None:
        """Add the words of one text."""
        self._ids.append(0)
        self._ids.extend(map(self._vocabulary.__getitem__, words))
        self._offsets.append(len(self._ids))

    def finish(self) -> IdCorpus[str]:
        """Return the corpus, which takes over the builder's memory."""
        ids, offsets = np.frombuffer(self._ids, np.int32), np.frombuffer(self._offsets, np.int64)
        return IdCorpus(self._vocabulary, ids, offsets)


def encode_texts(texts: Iterable[Iterable[str]]) -> IdCorpus[str]:
    """Read a stream of tokenised texts into a corpus. Words get ids in the order of arrival."""
    builder = IdCorpusBuilder()
    for words in texts:
        builder.add(words)
    return builder.finish()
