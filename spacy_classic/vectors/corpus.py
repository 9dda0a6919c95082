"""A corpus that is read once, and kept as word ids in a temporary file for the epochs."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.id_corpus import BOUNDARY
from ..features.vocabulary import Vocabulary
from ..io.files import writing

PIECE = 5_000  # tokens that stay together when the corpus is shuffled
WRITTEN = 1_000_000  # tokens that are written at once
LONGEST = 1_000_000  # a longer text is cut, and no window crosses the cut


class SpooledCorpus:
    """`words` are those that are kept, the commonest first, and `counts` theirs.

    Memory grows with the vocabulary. The file takes four bytes a token.
    """

    def __init__(
        self, texts: Iterable[Iterable[str]], file: BinaryIO, min_count: int, max_words: int
    ) -> None:
        self._file, self._cuts = file, [0]
        vocabulary = Vocabulary([BOUNDARY])
        counts = np.zeros(1, np.int64)
        for ids in self._encoded(texts, vocabulary):
            old, counts = counts, np.bincount(ids, minlength=len(vocabulary))
            counts[: len(old)] += old
            with writing("a temporary file, in the folder that TMPDIR names"):
                file.write(ids)
                file.flush()
        counts[0] = 0
        order = np.argsort(-counts, kind="stable")[: min(max_words, (counts >= min_count).sum())]
        if len(order) < 2:
            raise ClassicError(_too_few(counts, min_count))
        spelled = list(vocabulary)
        self.words, self.counts = [spelled[i] for i in order.tolist()], counts[order]
        self._ranks = np.full(len(counts), -2, np.int32)
        self._ranks[0], self._ranks[order] = -1, np.arange(len(order))
        if not any(((ranks[1:] >= 0) & (ranks[:-1] >= 0)).any() for ranks in self.blocks(PIECE)):
            raise ClassicError(
                f"No line has two words that occur {min_count} times. Give running text, in the "
                "language of --lang, or lower min_count (--min-count)."
            )

    def blocks(self, size: int, random: np.random.Generator | None = None) -> Iterator[ndarray]:
        """Yield about `size` tokens at a time, shuffled in pieces if there is a generator.

        A token is its word's place in `words`, and -1 starts a text. Other words are left out.
        """
        n_pieces = len(self._cuts) - 1
        pieces: list[bytes] = []
        length = 0
        for done, i in enumerate(random.permutation(n_pieces) if random else range(n_pieces), 1):
            self._file.seek(4 * self._cuts[i])
            pieces.append(self._file.read(4 * (self._cuts[i + 1] - self._cuts[i])))
            length += len(pieces[-1]) // 4
            if length >= size or done == n_pieces:
                ranks = self._ranks[np.frombuffer(b"".join(pieces), np.int32)]
                yield ranks[ranks > -2]
                pieces, length = [], 0

    def _encoded(
        self, texts: Iterable[Iterable[str]], vocabulary: Vocabulary[str]
    ) -> Iterator[array]:
        """Yield the ids in parts, and note where each piece ends."""
        ids, written = array("i"), 0
        for text in texts:
            if isinstance(text, str):
                raise ClassicError("Each text must be a list of words, and not one string.")
            words, is_cut = map(vocabulary.__getitem__, text), True
            while is_cut:
                start = len(ids)
                ids.append(0)
                ids.extend(islice(words, LONGEST))
                is_cut = len(ids) - start > LONGEST
                if written + len(ids) >= self._cuts[-1] + PIECE:
                    self._cuts.append(written + len(ids))
                if len(ids) >= WRITTEN:
                    yield ids
                    ids, written = array("i"), written + len(ids)
        self._cuts.append(written + len(ids))
        yield ids


def _too_few(counts: ndarray, min_count: int) -> str:
    if np.count_nonzero(counts) < 2:
        return "The text is empty, or has only one word. Give more text: no min_count can help."
    return (
        f"The text has under two words that occur {min_count} times. Give more text, or lower "
        f"min_count (--min-count) to {np.sort(counts)[-2]}."
    )
