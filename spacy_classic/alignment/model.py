"""A trained aligner: links, their posteriors and the scores of pairs."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..io import storage
from ..io.parallel import Mapper
from ..io.schema import Rule
from ._links import clear_nulls, pharaoh
from .bitext import Bitext, Shard
from .decoding import Decoding, DecodingState
from .dictionary import Dictionary
from .positions import POSITION_MODELS, PositionState
from .prefixes import EncodedWords, PrefixClasses, WordCounts
from .settings import DIRECTIONS, AlignerSettings
from .translation_table import PairCounts, TranslationTable, check_classes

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
        """Return a line such as "0-0 1-2" for each pair."""
        return pharaoh(self.links, self.firsts)


def _has_its_directions(state: "AlignerState") -> bool:
    directions = tuple(q["direction"] for q in state["positions"].values())
    return directions == DIRECTIONS[state["settings"]["direction"]]


class AlignerState(TypedDict):
    """What training leaves: the words, the counts of their pairs, and each direction's q."""

    settings: dict[str, Any]
    decoding: DecodingState
    vocabularies: dict[str, WordCounts]  # "source" and "target"
    levels: dict[str, PairCounts]  # by their numbers, from the shortest prefixes to whole words
    positions: Annotated[dict[str, PositionState], Rule(_has_its_directions)]
    likelihoods: NotRequired[ndarray]  # each iteration's log likelihood in each direction


class AlignmentModel(Model):
    """A trained aligner, which links the words of sentence pairs and scores the pairs."""

    state: AlignerState

    def __init__(self, state: AlignerState) -> None:
        super().__init__(state)
        self.settings = settings = AlignerSettings.from_state(state["settings"])
        self.decoding = Decoding(**state["decoding"])
        sides = (state["vocabularies"][side] for side in ("source", "target"))
        self._languages = source, target = [PrefixClasses(words, settings) for words in sides]
        levels = [state["levels"][str(i)] for i in range(len(source.sizes))]
        for pairs, n_sources, n_targets in zip(levels, source.sizes, target.sizes, strict=True):
            check_classes(pairs, n_sources, n_targets)
        self.dictionary = Dictionary(levels[-1], self._languages, settings)
        self._table = TranslationTable(self._languages, settings)
        self._table.m_step(levels)
        self._models = [POSITION_MODELS[q["model"]](q) for q in state["positions"].values()]

    @classmethod
    def load(cls, path: Path) -> "AlignmentModel":
        """Read a model file, or the one aligner in a saved pipeline's folder."""
        path = storage.find(FACTORY, path, "aligner")
        with storage.reading(path):
            return cls(storage.load(FACTORY, path))

    def align(
        self, text: Bitext, decoding: Decoding, mapper: Mapper = map, per_task: int = 1
    ) -> Iterator[Aligned]:
        """Yield the links and the scores of each shard of the text, in order.

        The mapper is given `per_task` shards at a time.
        """
        decoding.check(self.settings.direction)
        work = partial(self._align_all, encoded=text.encode(self._languages), decoding=decoding)
        return chain.from_iterable(mapper(work, text.tasks(per_task)))

    def marginals(self, source: Sequence[str], target: Sequence[str]) -> ndarray:
        """Return the posterior of each link, as [source word, target word]."""
        text, result = Bitext([(source, target)]), np.zeros((len(source), len(target)))
        p, _ = self._posteriors(text.whole, text.encode(self._languages))
        combined = self._combined(p, text.whole.starts)
        cells = np.flatnonzero(combined)
        result[tuple(_words(text.whole, cells)[1].T)] = combined[cells]
        return result

    def _posteriors(self, shard: Shard, encoded: list[EncodedWords]) -> tuple[ndarray, ndarray]:
        """Return p[direction, cell] and log_probs[piece, direction]."""
        p, _ = self._table.probabilities(shard, encoded)
        log_probs = np.full((len(shard.places), 2), np.nan)
        for model in self._models:
            log_probs[:, model.direction], _ = model.posteriors(p[model.direction], shard, encoded)
        return p, log_probs

    def _combined(self, p: ndarray, starts: ndarray) -> ndarray:
        """A link's posterior is the geometric mean of the directions'. The null words get 0."""
        if len(self._models) == 2:
            return np.minimum(np.sqrt(p[0] * p[1]), 1)
        combined = np.minimum(p[self._models[0].direction], 1)
        clear_nulls(combined, starts)
        return combined

    def _align_all(self, shards: list[Shard], **options: Any) -> list[Aligned]:
        return [self._align(shard, **options) for shard in shards]

    def _align(self, shard: Shard, *, encoded: list[EncodedWords], decoding: Decoding) -> Aligned:
        p, piece_log_probs = self._posteriors(shard, encoded)
        combined = self._combined(p, shard.starts)
        cells = np.flatnonzero(decoding.marks(p, combined, shard.starts))
        pieces, links = _words(shard, cells)
        n, pairs = len(shard.pairs), shard.places[:, 0] - shard.pairs.start
        log_probs = np.column_stack([np.bincount(pairs, column, n) for column in piece_log_probs.T])
        log_probs = np.where(np.bincount(pairs, minlength=n)[:, None] > 0, log_probs, np.nan)
        evidence, n_words = self._evidence(shard, encoded, piece_log_probs)
        with np.errstate(invalid="ignore"):  # a pair with an empty side has no words
            mean = np.bincount(pairs, evidence, n) / np.bincount(pairs, n_words, n)
        scores = np.exp(np.minimum(mean, 0))
        firsts = pairs[pieces].searchsorted(np.arange(n + 1)).astype(np.int64)
        return Aligned(firsts, links, combined[cells], log_probs, scores)

    def _evidence(
        self, shard: Shard, encoded: list[EncodedWords], log_probs: ndarray
    ) -> tuple[ndarray, ndarray]:
        """Each piece's log probability without what its rare words taught, and its length."""
        evidence, n_words = np.zeros((2, len(log_probs)))
        for model in self._models:
            generated = 1 - model.direction
            starts = shard.starts[:, generated]
            classes = encoded[generated].levels[0].take(shard.sides[generated])
            trust = np.append([0], self._languages[generated].log_trust[classes].cumsum())
            evidence += log_probs[:, model.direction] + np.diff(trust[starts])
            n_words += np.diff(starts) - 1
        return evidence, n_words


def _words(shard: Shard, cells: ndarray) -> tuple[ndarray, ndarray]:
    """Each cell's piece, and its two words' positions in the whole pair."""
    pieces = shard.starts[:, 2].searchsorted(cells, side="right") - 1
    within = np.divmod(cells - shard.starts[pieces, 2], np.diff(shard.starts[:, 1])[pieces])
    return pieces, (np.column_stack(within) - 1 + shard.places[pieces, 1:]).astype(np.int32)
