"""From sentences to word ids.

Words are cut at ASCII whitespace alone, as KenLM cuts them, and so are kept as UTF-8 bytes. In a
text `<unk>` and `<UNK>` are the unknown word, and `<s>` and `</s>` are skipped.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy import ndarray

from ..features.given import Words, checked, listed_words
from ..features.vocabulary import Vocabulary
from ..io.files import read_blocks, whole_lines
from ._trie import encode_lines

MARKS = (b"<unk>", b"<s>", b"</s>")
UNK, BOS, EOS = range(3)
CAPITAL_UNK = b"<UNK>"
MAX_LINE = 10_000_000

_CAPITAL_UNK = re.compile(r"(?<!\S)<UNK>(?!\S)", re.ASCII)


def with_marks(words: Iterable[bytes] = ()) -> Vocabulary[bytes]:
    """Return a vocabulary of the MARKS, whose ids are UNK, BOS and EOS, and then these words."""
    return Vocabulary([*MARKS, *words])


def encode(
    sentences: Iterable[Words], vocabulary: Vocabulary[bytes], *, grow: bool = False
) -> ndarray:
    """Return the sentences' ids, each between BOS and EOS. New words are UNK unless `grow`.

    A word of a list is cut at whitespace too, since an ARPA file could not hold it.
    """
    lines = [s if isinstance(s, str) else " ".join(listed_words(s)) for s in checked(sentences)]
    if grow:  # otherwise <UNK> is unknown like any other new word
        lines = [_CAPITAL_UNK.sub("<unk>", line) if "<UNK>" in line else line for line in lines]
    return np.frombuffer(encode_lines(lines, vocabulary, grow), np.int32)


def read_sentences(path: Path, encoding: str) -> Iterator[str]:
    """Yield every line of a file, a blank one too. Its inside is kept: U+FEFF may be a word."""
    for line in whole_lines(path, encoding, limit=MAX_LINE, exact=True):
        yield from _cut_at_returns(line)


def read_sentence_blocks(path: Path, encoding: str) -> Iterator[bytes]:
    """Yield the same lines many at a time, in UTF-8, with LF or CR LF after each."""
    for block in read_blocks(path, encoding, limit=MAX_LINE):
        if b"\r" in block and block.count(b"\r") != block.count(b"\r\n"):
            lines = block.decode().split("\n")[:-1]
            block = "\n".join([*chain.from_iterable(map(_cut_at_returns, lines)), ""]).encode()
        yield block


def _cut_at_returns(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\r")


def read_word_list(path: Path, encoding: str) -> list[bytes]:
    """Return the words of a file, which has any whitespace between them."""
    words = (word for line in read_sentences(path, encoding) for word in line.encode().split())
    return [word for word in words if word != CAPITAL_UNK]
