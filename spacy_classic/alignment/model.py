"""A trained aligner: links, their posteriors and the scores of pairs."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..io import checks, storage
from ..io.parallel import Mapper
from ..io.storage import State
from ._links import clear_nulls, pharaoh
from .bitext import Bitext, Shard
from .decoding import Decoding
from .dictionary import Dictionary
from .lexicon import Lexicon
from .positions import Positions
from .settings import DIRECTIONS, AlignerSettings
from .vocabulary import Encoded, Vocabulary

FACTORY = "classic_aligner"


class Aligned(NamedTuple):
    """Some consecutive pairs. Pair k has links[firsts[k]:firsts[k + 1]], sorted.

    log_probs has log p(target | source) and log p(source | target), with NaN for a direction that
    the model lacks. scores has the geometric mean of the probability of the words that those
    cover, discounted for rare words. Both are NaN for a pair with an empty side.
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
        self.settings = settings = AlignerSettings.from_state(state["settings"])
        checks.types(state["decoding"], method=str, threshold=float)
        self.decoding = Decoding(**state["decoding"])
        sides = (state["vocabularies"][side] for side in ("source", "target"))
        self._vocabularies = [Vocabulary(own, settings) for own in sides]
        self._lexicon = Lexicon(self._vocabularies, settings)
        for level in range(len(settings.prefixes) + 1):
            checks.types(pairs := state["levels"][str(level)], counts=ndarray)
            self._lexicon.append(pairs)
        self._positions = [Positions.from_state(own) for own in state["positions"].values()]
        directions = tuple(own.direction for own in self._positions)
        checks.fits(directions == DIRECTIONS[settings.direction], "positions", "directions")
        self.dictionary = Dictionary(pairs, self._vocabularies, settings)

    @classmethod
    def load(cls, path: Path) -> "AlignmentModel":
        """Read a model file, or the one aligner in a saved pipeline's folder."""
        path = storage.find(FACTORY, path, "aligner")
        with storage.reading(path):
            return cls(storage.load(FACTORY, path))

    def align(self, text: Bitext, decoding: Decoding, mapper: Mapper = map) -> Iterator[Aligned]:
        decoding.check(self.settings.direction)
        work = partial(self._align, encoded=self._encode(text), decoding=decoding)
        return mapper(work, text.shards())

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
        log_probs = np.column_stack([np.bincount(pairs, own, n) for own in piece_log_probs.T])
        log_probs = np.where(np.isin(np.arange(n), pairs)[:, None], log_probs, np.nan)
        evidence, n_words = self._evidence(shard, encoded, piece_log_probs)
        with np.errstate(invalid="ignore"):  # a pair with an empty side has no words
            mean = np.bincount(pairs, evidence, n) / np.bincount(pairs, n_words, n)
        scores = np.exp(np.minimum(mean, 0))
        firsts = pairs[pieces].searchsorted(np.arange(n + 1)).astype(np.int64)
        return Aligned(firsts, links, combined[cells], log_probs, scores)

    def _evidence(
        self, shard: Shard, encoded: list[Encoded], log_probs: ndarray
    ) -> tuple[ndarray, ndarray]:
        """Each piece's log probability without what its rare words taught, and its made words."""
        evidence, n_words = np.zeros((2, len(log_probs)))
        for own in self._positions:
            made, starts = 1 - own.direction, shard.starts[:, 1 - own.direction]
            classes = encoded[made].levels[0].take(shard.sides[made])
            trust = np.append(0, self._vocabularies[made].log_trust[classes].cumsum())
            evidence += log_probs[:, own.direction] + np.diff(trust[starts])
            n_words += np.diff(starts) - 1
        return evidence, n_words


def _words(shard: Shard, cells: ndarray) -> tuple[ndarray, ndarray]:
    """Each cell's piece, and its two words' positions in the whole pair."""
    pieces = shard.starts[:, 2].searchsorted(cells, side="right") - 1
    within = np.divmod(cells - shard.starts[pieces, 2], np.diff(shard.starts[:, 1])[pieces])
    return pieces, (np.column_stack(within) - 1 + shard.places[pieces, 1:]).astype(np.int32)
