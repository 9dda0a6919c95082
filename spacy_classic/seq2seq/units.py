"""From words to the units that a network reads and writes, and back.

A unit is a string. One that starts a word starts with a space, so that joining them gives the text
again. Among characters the space is a unit of its own.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from ..transformer import library

UNKNOWN = "<an unknown character>"


class Units:
    """Cuts words into "words", "characters", or "subwords" by what `learn_subwords` gave."""

    def __init__(self, kind: str, subwords: str | None = None) -> None:
        self.kind = kind
        if kind == "subwords":
            tokenizers = library("tokenizers")
            try:
                self._tokenizer = tokenizers.Tokenizer.from_str(subwords)
            except Exception as error:  # it has no class of its own
                raise ValueError(f"its subwords cannot be read: {error}") from None
            self._cut = lru_cache(50_000)(self._subwords)

    def of_words(self, words: Sequence[str]) -> list[Sequence[str]]:
        """Return each word's units."""
        if self.kind == "characters":
            return [f" {word}" if i else word for i, word in enumerate(words)]
        if self.kind == "subwords":
            return list(map(self._cut, words))
        return [(f" {word}",) for word in words]

    def __call__(self, words: Sequence[str]) -> list[str]:
        """Return the units of a sentence."""
        return [unit for units in self.of_words(words) for unit in units]

    def _subwords(self, word: str) -> Sequence[str]:
        return [f" {word}"[start:end] for start, end in self._tokenizer.encode(f" {word}").offsets]


def join(units: Iterable[str]) -> list[str]:
    """Return the words that some units spell."""
    return list(filter(None, "".join(units).split(" ")))


def learn_subwords(words: Iterable[str], size: int) -> str:
    """Return a byte-pair encoding (Sennrich et al. 2016) of up to so many units, as JSON."""
    tokenizers: Any = library("tokenizers")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token=UNKNOWN))
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size, min_frequency=2, special_tokens=[UNKNOWN], show_progress=False
    )
    tokenizer.train_from_iterator((f" {word}" for word in words), trainer)
    return tokenizer.to_str()
