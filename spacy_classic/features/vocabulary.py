"""Words and their ids."""

from collections.abc import Hashable, Iterable
from itertools import count, repeat
from typing import TypeVar

import numpy as np
from numpy import ndarray

Word = TypeVar("Word", bound=Hashable)


class Vocabulary(dict[Word, int]):
    """A dict from each word to its id. Ids count from 0, so `list(vocabulary)` spells them.

    `vocabulary[word]` and `add` give a new word the next id. `get` and `find` add nothing.
    """

    def __init__(self, words: Iterable[Word] = ()) -> None:
        words = list(words)
        super().__init__(zip(words, count()))
        if len(self) < len(words):  # repeated words have left gaps
            self.update(zip(list(self), count()))

    def __missing__(self, word: Word) -> int:
        self[word] = new_id = len(self)
        return new_id

    def add(self, words: Iterable[Word]) -> ndarray:
        """Return the words' ids as int32, after adding those that are new."""
        # Where most words are new, this is faster than going through `__missing__`.
        id_of = self.setdefault
        return np.fromiter([id_of(word, len(self)) for word in words], np.int32)

    def find(self, words: Iterable[Word], unknown: int) -> ndarray:
        """Return the words' ids as int32, with `unknown` for those that it lacks."""
        return np.fromiter(map(self.get, words, repeat(unknown)), np.int32)
