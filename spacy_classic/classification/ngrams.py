"""The n-grams of texts, as 64-bit hashes. Their names are spelled only for those that are kept."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import row_hashes
from ..features.stemming import has_stemmer, stem
from ..features.texts import Texts
from .settings import UNITS

NEGATED = "NOT_"
URL = re.compile(r"(?i)^\W*(\w+://|www\.)|\.(com|org|net|edu|gov|io|ly)(/|$)")


class TermOccurrences(NamedTuple):
    """The occurrences of one kind of term: each one's hash, and the text that has it.

    `spell` takes the indices of some, and gives their names.
    """

    keys: ndarray
    texts: ndarray
    spell: Callable[[ndarray], Iterable[str]]


def keys_of(names: Iterable[str]) -> ndarray:
    """Return the hash of each term's name, as uint64."""
    digests = [blake2b(name.encode(), digest_size=8).digest() for name in names]
    return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64)


class NGramExtractor:
    """Finds the n-grams of one unit, such as stems, up to the `longest` n."""

    def __init__(
        self,
        unit: str,
        longest: int,
        lang: str,
        *,
        drop: Sequence[str],
        stop_words: Sequence[str],
        prefix: str,
    ) -> None:
        self._unit, self._longest, self._lang, self._prefix = unit, longest, lang, prefix
        self._is_stemmed = unit == "stem" and has_stemmer(lang)
        self._drop, self._stop_words = drop, frozenset(stop_words)
        self._cache = WordCache(self._describe)

    def __call__(self, texts: Texts, negated: ndarray | None) -> Iterator[TermOccurrences]:
        """Yield the n-grams of each length. They stay within a text, and skip dropped words."""
        sentences = texts.sentences
        ids = sentences.columns.get(UNITS[self._unit], sentences.words)
        ids = np.where(ids == 0, sentences.words, ids)
        rows, (keys, is_kept) = self._cache.lookup(ids, sentences.strings)
        kept = np.flatnonzero(is_kept[rows])
        marked = np.zeros(len(kept), np.intp) if negated is None else negated[kept].astype(np.intp)
        keys, owners = keys[rows[kept], marked], texts.of_word[kept]

        def spell(firsts: ndarray, n: int, chosen: ndarray) -> list[str]:
            places = (firsts[chosen, None] + np.arange(n)).ravel()
            words = sentences.spell(ids[kept[places]])
            forms = {word: self._name(word) for word in set(words)}
            names = [
                NEGATED + forms[word] if is_negated else forms[word]
                for word, is_negated in zip(words, marked[places].tolist(), strict=True)
            ]
            return [self._prefix + " ".join(names[i : i + n]) for i in range(0, len(names), n)]

        joined = keys
        for n in range(1, min(self._longest, len(keys)) + 1):
            joined = row_hashes([joined[:-1], keys[n - 1 :]]) if n > 1 else keys
            firsts = np.flatnonzero(owners[: len(joined)] == owners[n - 1 :])
            yield TermOccurrences(joined[firsts], owners[firsts], partial(spell, firsts, n))

    def _name(self, word: str) -> str:
        """A stem goes by the name of the first word that had it."""
        plain = spelling.plain(word)
        return plain if self._unit == "word" else spelling.lower(plain, self._lang)

    def _is_kept(self, word: str) -> bool:
        return not (
            spelling.lower(spelling.plain(word), self._lang) in self._stop_words
            or ("urls" in self._drop and URL.search(word))
            or ("punctuation" in self._drop and not any(map(str.isalnum, word)))
        )

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        forms = map(stem, words, repeat(self._lang)) if self._is_stemmed else map(self._name, words)
        keys = keys_of(map(f"{self._unit} ".__add__, forms))
        is_kept = list(map(self._is_kept, words)) if self._drop else np.ones(len(words))
        return np.column_stack([keys, ~keys]), np.array(is_kept, bool)
