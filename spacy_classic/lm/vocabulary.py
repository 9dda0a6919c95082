"""From sentences to word numbers.

Words are cut at ASCII whitespace alone, as KenLM cuts them, and so are kept as UTF-8 bytes. In a
text `<unk>` and `<UNK>` are the unknown word, and `<s>` and `</s>` are skipped.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io.files import whole_lines
from ._trie import number_words

MARKS = (b"<unk>", b"<s>", b"</s>")
UNK, BOS, EOS = range(3)
CAPITAL_UNK = b"<UNK>"
MAX_LINE = 10_000_000

_CAPITAL_UNK = re.compile(r"(?<!\S)<UNK>(?!\S)", re.ASCII)


class Vocabulary:
    def __init__(self, words: Iterable[bytes] = ()) -> None:
        self.numbers = {word: i for i, word in enumerate(dict.fromkeys([*MARKS, *words]))}

    def __len__(self) -> int:
        return len(self.numbers)

    def encode(self, sentences: Iterable[str], *, grow: bool = False) -> ndarray:
        """The sentences end to end, each between BOS and EOS."""
        lines = list(checked(sentences))
        if grow:  # otherwise <UNK> is unknown like any other new word
            lines = [_CAPITAL_UNK.sub("<unk>", line) if "<UNK>" in line else line for line in lines]
        return np.frombuffer(number_words(lines, self.numbers, grow), np.int32)


def checked(sentences: Iterable[str]) -> Iterable[str]:
    if isinstance(sentences, str):
        raise ClassicError("Pass a list of sentences, not one string.")
    return sentences


def read_sentences(path: Path, encoding: str) -> Iterator[str]:
    """Every line is a sentence, a blank one too. Its inside is kept, since U+FEFF may be a word."""
    for line in whole_lines(path, encoding, limit=MAX_LINE, exact=True):
        yield from line.rstrip("\r\n").split("\r")


def read_word_list(path: Path, encoding: str) -> list[bytes]:
    words = (word for line in read_sentences(path, encoding) for word in line.encode().split())
    return [word for word in words if word != CAPITAL_UNK]
