"""A trained aligner: links, their posteriors and the scores of pairs."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..core.storage import State
from ..core.threads import ordered_map
from ._links import clear_nulls, pharaoh
from .bitext import Bitext, Shard
from .decoding import Decoding
from .dictionary import Dictionary
from .lexicon import Lexicon
from .positions import Positions
from .settings import AlignerSettings
from .vocabulary import Encoded, Vocabulary

FACTORY = "classic_aligner"


class Aligned(NamedTuple):
    """Some consecutive pairs. Pair k has links[firsts[k]:firsts[k + 1]], sorted.

    log_probs has log p(target | source) and log p(source | target), with NaN for a direction that
    the model lacks. scores has the geometric mean of the probability of the words that those
    cover. Both are NaN for a pair with an empty side.
    """

    firsts: ndarray
    links: ndarray
    posteriors: ndarray
    log_probs: ndarray
    scores: ndarray

    def pharaoh(self) -> bytes:
        """A line "0-0 1-2" for each pair."""
        return pharaoh(self.links, self.firsts)


class AlignmentModel(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.settings = settings = AlignerSettings(**state["settings"])
        self.decoding = Decoding(**state["decoding"])
        self._vocabularies = [Vocabulary(own, settings) for own in state["vocabularies"].values()]
        self._lexicon = Lexicon(self._vocabularies, settings)
        for level in range(len(settings.prefixes) + 1):
            self._lexicon.append(state["levels"][str(level)])
        self._positions = [Positions.from_state(own) for own in state["positions"].values()]
        self.dictionary = Dictionary(state["levels"][str(level)], self._vocabularies, settings)

    def align(self, text: Bitext, decoding: Decoding, threads: int = 1) -> Iterator[Aligned]:
        decoding.check(self.settings.direction)
        work = partial(self._align, encoded=self._encode(text), decoding=decoding)
        return ordered_map(work, text.shards(), threads)

    def marginals(self, source: Sequence[str], target: Sequence[str]) -> ndarray:
        """The posterior of each link, as [source word, target word]."""
        text, result = Bitext([(source, target)]), np.zeros((len(source), len(target)))
        p, _ = self._posteriors(text.whole, self._encode(text))
        combined = self._combined(p, text.whole.starts)
        cells = np.flatnonzero(combined)
        result[tuple(_words(text.whole, cells)[1].T)] = combined[cells]
        return result

    def _encode(self, text: Bitext) -> list[Encoded]:
        return [own.encode(w) for own, w in zip(self._vocabularies, text.words, strict=True)]

    def _posteriors(self, shard: Shard, encoded: list[Encoded]) -> tuple[ndarray, ndarray]:
        """Return p[direction, cell] and log_probs[piece, direction]."""
        p, _ = self._lexicon.probabilities(shard, encoded)
        log_probs = np.full((len(shard.places), 2), np.nan)
        for own in self._positions:
            log_probs[:, own.direction], _ = own.posteriors(p, shard, encoded)
        return p, log_probs

    def _combined(self, p: ndarray, starts: ndarray) -> ndarray:
        """A link's posterior is the geometric mean of the directions'. The null words get 0."""
        if len(self._positions) == 2:
            return np.minimum(np.sqrt(p[0] * p[1]), 1)
        combined = np.minimum(p[self._positions[0].direction], 1)
        clear_nulls(combined, starts)
        return combined

    def _align(self, shard: Shard, *, encoded: list[Encoded], decoding: Decoding) -> Aligned:
        p, piece_log_probs = self._posteriors(shard, encoded)
        combined = self._combined(p, shard.starts)
        cells = np.flatnonzero(decoding.marks(p, combined, shard.starts))
        pieces, links = _words(shard, cells)
        n, pairs = len(shard.pairs), shard.places[:, 0] - shard.pairs.start
        directions = [own.direction for own in self._positions]
        made = np.diff(shard.starts, axis=0)[:, [1 - d for d in directions]] - 1
        n_words = np.bincount(pairs, made.sum(axis=1), n)
        log_probs = np.column_stack([np.bincount(pairs, own, n) for own in piece_log_probs.T])
        log_probs = np.where(n_words[:, None] > 0, log_probs, np.nan)
        scores = np.exp(
            np.minimum(log_probs[:, directions].sum(axis=1) / np.maximum(n_words, 1), 0)
        )
        firsts = pairs[pieces].searchsorted(np.arange(n + 1)).astype(np.int64)
        return Aligned(firsts, links, combined[cells], log_probs, scores)


def _words(shard: Shard, cells: ndarray) -> tuple[ndarray, ndarray]:
    """Each cell's piece, and its two words' positions in the whole pair."""
    pieces = shard.starts[:, 2].searchsorted(cells, side="right") - 1
    within = np.divmod(cells - shard.starts[pieces, 2], np.diff(shard.starts[:, 1])[pieces])
    return pieces, (np.column_stack(within) - 1 + shard.places[pieces, 1:]).astype(np.int32)
