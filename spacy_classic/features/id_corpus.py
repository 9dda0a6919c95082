"""A corpus as word ids, for the models that learn from plain text.

The texts are read once, as a stream, and what is kept is the vocabulary and four bytes a token. A
text is whatever the model's unit is: a sentence, a line or a document.
"""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

import numpy as np
from numpy import ndarray

from .vocabulary import Vocabulary, Word

BOUNDARY = ""  # the word that opens each text. No token is spelled so


@dataclass(frozen=True)
class IdCorpus(Generic[Word]):
    """Texts end to end as int32 ids in the vocabulary. Each opens with the id `boundary`."""

    vocabulary: Vocabulary[Word]
    ids: ndarray
    boundary: int = 0

    @cached_property
    def offsets(self) -> ndarray:
        """Text d is ids[offsets[d]:offsets[d + 1]], with its boundary. It may have no words."""
        return np.append(np.flatnonzero(self.ids == self.boundary), len(self.ids))

    def counts(self, where: ndarray | slice = slice(None)) -> ndarray:
        """Return how often each word occurs, in the whole corpus or at these places."""
        return np.bincount(self.ids[where], minlength=len(self.vocabulary))

    def renamed(self, names: Iterable[Word], *, by_frequency: bool = False) -> "IdCorpus[Word]":
        """Return the corpus with these names for its words. Those with one name become one word.

        This folds case, or pools the rare words. The words keep their order, unless `by_frequency`
        puts the boundary first and then the commonest.
        """
        vocabulary = Vocabulary[Word]()
        new_ids = vocabulary.add(names)
        if by_frequency:
            counts = np.bincount(new_ids, self.counts())
            counts[new_ids[self.boundary]] = np.inf
            order, words = np.argsort(-counts, kind="stable"), list(vocabulary)
            vocabulary = Vocabulary(words[i] for i in order.tolist())
            new_ids = np.argsort(order).astype(np.int32)[new_ids]
        return IdCorpus(vocabulary, new_ids[self.ids], int(new_ids[self.boundary]))


class IdCorpusBuilder:
    """Takes texts one at a time, for a reader that fills several corpora from one stream."""

    def __init__(self) -> None:
        self._vocabulary, self._ids = Vocabulary([BOUNDARY]), array("i")

    def add(self, words: Iterable[str]) -> None:
        """Add the words of one text."""
        self._ids.append(0)
        self._ids.extend(map(self._vocabulary.__getitem__, words))

    def finish(self) -> IdCorpus[str]:
        """Return the corpus, which takes over the builder's memory."""
        return IdCorpus(self._vocabulary, np.frombuffer(self._ids, np.int32))


def encode_texts(texts: Iterable[Iterable[str]]) -> IdCorpus[str]:
    """Read a stream of tokenised texts into a corpus. Words get ids in the order of arrival."""
    builder = IdCorpusBuilder()
    for words in texts:
        builder.add(words)
    return builder.finish()
