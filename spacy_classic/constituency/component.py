"""What the constituency parsers share: sentences in, and trees and probabilities out."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Token

from ..core.batch import Batch, set_starts
from ..core.component import Component, S
from ..core.pipe import M, Scorer
from ..core.pipeline import Sentence
from ..errors import ClassicError
from . import store
from .analysis import Phrase
from .store import StoredTree

LONGEST = 500  # the highest `max_length`


class ConstituencyParser(Component[S, M]):
    """The base of the pipes that put a tree on each sentence of up to any `max_length`."""

    learns_from = (store.GROUP,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: S,
        max_length: int | None,
        *,
        overwrite: bool,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        if max_length is not None and not 1 <= max_length <= LONGEST:
            raise ClassicError(f"max_length is {max_length}, but must be from 1 to {LONGEST}.")
        self.max_length = max_length or sys.maxsize

    def sentences(self, doc: Doc) -> Iterator[StoredTree]:
        """Yield what the Doc has of each sentence. Missing boundaries are set, outside phrases."""
        batch = Batch([doc])
        starts, preset = batch.starts, batch.preset_starts()
        if not batch.tokens["SENT_START"].all():
            inside = np.zeros(len(doc) + 1, bool)
            for start, end in () if self.overwrite else store.extents(doc):
                inside[start + 1 : end] = True
            starts = starts & ((preset > 0) | ~inside[batch.words])
            set_starts(doc, np.where(batch.token_starts(starts), 1, -1))
        for first, last in pairwise([*np.flatnonzero(starts).tolist(), len(starts)]):
            words = [doc[i] for i in batch.words[first:last].tolist()]
            yield StoredTree(words, [], None) if self.overwrite else store.read(words)

    def words(self, sent: Sentence) -> list[Token]:
        """Return a sentence's tokens without its whitespace."""
        return store.words_of(self.upstream.tokenize(sent))

    def words_within_limit(self, sent: Sentence) -> list[Token]:
        """Return a sentence's words, or raise an error if there are over `max_length`."""
        words = self.words(sent)
        if len(words) > self.max_length:
            raise ClassicError(
                f"The sentence has {len(words):,} words, and the max_length of {self.name} is "
                f"{self.max_length}. Pass one sentence at a time, or raise that setting."
            )
        return words


def on_tokens(
    marginals: Mapping[Phrase, float], words: Sequence[Token]
) -> dict[tuple[int, int, str], float]:
    """Return the marginals by the Doc's tokens and not the sentence's words, likeliest first."""
    return {
        (words[start].i, words[end - 1].i + 1, label): min(p, 1.0)
        for (start, end, label), p in sorted(marginals.items(), key=lambda item: -item[1])
    }
