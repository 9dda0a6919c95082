"""Lists of names, matched in any letter case and however a tokenizer cuts them.

Both a name and a token are cut into pieces: runs of letters and digits, and single other signs.
A name matches the tokens whose pieces together are its own. Within a list, the longest match wins.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import accumulate

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import Sentences

MARKS = ("", "begins", "inside", "last", "whole")

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so each letter is a piece.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[^\W{_UNSPACED}]+|\S")


def normal_form(text: str, lang: str) -> str:
    """Return a name's pieces in lower case, joined by spaces."""
    return " ".join(_PIECE.findall(spelling.lower(spelling.plain(text), lang)))


class Gazetteers:
    """Named lists of names, which mark the words that match them."""

    def __init__(self, lists: Mapping[str, Iterable[str]], lang: str) -> None:
        """The names are in their normal form."""
        self.names, self._lang = list(lists), lang
        self._lists: dict[str, tuple[int, ...]] = {}  # for each name, and () for a mere beginning
        for number, names in enumerate(lists.values()):
            for name in names:
                for beginning in accumulate(name.split(" "), "{} {}".format):
                    self._lists.setdefault(beginning, ())
                self._lists[name] += (number,)
        self._cache = WordCache(self._describe)

    def marks(self, sentences: Sentences) -> ndarray:
        """Return [lists, words], the number in MARKS of each word's place in a name."""
        rows, (forms, opens) = self._cache.lookup(sentences.words, sentences.strings)
        marks = np.zeros((len(self.names), len(rows)), np.uint8)
        firsts = np.flatnonzero(opens[rows])
        ends = sentences.offsets[sentences.offsets.searchsorted(firsts, side="right")]
        words = forms[rows].tolist()
        for first, end in zip(firsts.tolist(), ends.tolist(), strict=True):
            text, last, longest = words[first], first, {}
            while (lists := self._lists.get(text)) is not None:
                longest.update(dict.fromkeys(lists, last))
                if (last := last + 1) == end:
                    break
                text += " " + words[last]
            for number, last in longest.items():
                if not marks[number, first]:
                    marks[number, first : last + 1] = (
                        [1, *[2] * (last - first - 1), 3] if last > first else 4
                    )
        return marks

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        forms = [normal_form(word, self._lang) for word in words]
        return np.array(forms, object), np.array([form in self._lists for form in forms], bool)
