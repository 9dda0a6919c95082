"""t(f | e), the probability that the word e is translated as f, in both directions.

In the textbook t(f | e) = c(e, f) / c(e), for the expected counts c. A small corpus sees most
words too seldom for that, so whole words back off to their prefixes E and F, and those to how
common F is and how alike the two words are spelled:

    t(f | e) = (c(e, f) + back_off  t(F | E) p(f | F)) / (c(e) + back_off)
    t(F | E) = (c(E, F) + smoothing (p(F) + spelling likeness(e, f))) / (c(E) + smoothing)

With a sparse Dirichlet prior a, each count c becomes exp(digamma(c + a)), as in variational
Bayes (Riley and Gildea 2012). That takes about a half off it, which stops a rare word from
explaining all the words around it.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ..io import checks
from ..io.storage import State
from ._table import Table, cooccurring, exp_digamma, likeness
from .bitext import Shard
from .settings import AlignerSettings
from .vocabulary import Encoded, Vocabulary

UNLIKE = 0.4  # words that share less of their letter pairs get no bonus
FEWEST = 4  # nor do those that share fewer, unless they are the same
FEW_TOKENS = 2000  # the counts of a smaller corpus would drown in the full smoothing


class Level:
    """The pairs of one level of the two vocabularies."""

    def __init__(
        self, state: State, shares: Sequence[ndarray], pull: float, sparsity: float
    ) -> None:
        """The state has the pairs and, unless they are new, their counts. The table counts anew."""
        # The last number of each side stands for the unknown words, and so is in no pair.
        targets = checks.array(state, "targets", np.int32, None, below=len(shares[1]) - 1)
        firsts = checks.offsets(state, "firsts", len(shares[0]), len(targets))
        checks.fits(firsts[-2] == len(targets), "word pairs", "words")
        if (counts := state.get("counts")) is not None:
            checks.array(state, "counts", np.float32, len(targets), 2, low=0)
        sizes = [
            np.diff(firsts),
            np.bincount(targets if sparsity else targets[:0], None, len(shares[1])),
        ]
        self.table = Table(firsts, targets, counts, len(shares[1]))
        factors, self.terms = [], []
        for totals, size, own in zip(self.table.totals(), sizes, shares, strict=True):
            seen = totals > 0
            if sparsity:
                totals = exp_digamma(totals + sparsity * np.maximum(size, 1))
            factors.append(seen / np.maximum(totals + pull, 1e-30))
            self.terms.append(np.array([np.where(seen, pull * factors[-1], 1), own], np.float32))
        self.table.estimate(factors[0], factors[1], sparsity)

    def counted(self, prune: float) -> State:
        """The pairs that have more than this share of either word's count."""
        firsts, targets, counts = self.table.pairs(*(prune * t for t in self.table.totals()))
        return {"firsts": firsts, "targets": targets, "counts": counts}


class Lexicon:
    def __init__(self, vocabularies: Sequence[Vocabulary], settings: AlignerSettings) -> None:
        self.vocabularies, self._settings = vocabularies, settings
        self.levels: list[Level] = []
        self._smoothing = settings.smoothing * min(1, vocabularies[0].n_tokens / FEW_TOKENS)
        sizes, shared = np.ogrid[:129, :65]
        dice = np.minimum(2 * shared / np.maximum(sizes, 1), 1)
        bonus = settings.spelling * (np.maximum(dice - UNLIKE, 0) / (1 - UNLIKE)) ** 2
        self._bonus = (bonus * ((shared >= FEWEST) | (dice == 1))).astype(np.float32)

    def append(self, state: State) -> None:
        """Add the next level."""
        shares = [vocabulary.shares[len(self.levels)] for vocabulary in self.vocabularies]
        pull = self._settings.back_off if self.levels else self._smoothing
        self.levels.append(Level(state, shares, pull, self._settings.sparsity))

    def take_counts(self) -> list[State]:
        """Return each level's pruned pairs with their counts, and free the tables."""
        levels, self.levels = self.levels, []
        return [level.counted(self._settings.prune) for level in levels]

    def candidates(self, text: Shard, encoded: Sequence[Encoded]) -> State:
        """The next level's pairs: those in the text whose prefixes are still a pair."""
        level = len(self.levels)
        source, target = (
            own.levels[level][side] for own, side in zip(encoded, text.sides, strict=True)
        )
        sizes = [vocabulary.sizes[level] for vocabulary in self.vocabularies]
        firsts, targets = cooccurring(source, target, text.starts, sizes[0], sizes[1])
        if level:
            parents = [np.zeros(size, np.int32) for size in sizes]
            for own, vocabulary in zip(parents, self.vocabularies, strict=True):
                own[vocabulary.classes[level]] = vocabulary.classes[level - 1]
            kept = self.levels[-1].table.has(
                parents[0].repeat(np.diff(firsts)), parents[1][targets]
            )
            firsts, targets = np.flatnonzero(kept).searchsorted(firsts), targets[kept]
        return {"firsts": firsts, "targets": targets}

    def probabilities(
        self, shard: Shard, encoded: Sequence[Encoded]
    ) -> tuple[ndarray, list[ndarray]]:
        """Return t as float32[direction, cell], and each cell's slot in each level's table."""
        sides = list(zip(encoded, shard.sides, self.vocabularies, strict=True))
        source, target = (own.levels.take(side, axis=1) for own, side, _ in sides)
        letters = [own.letters.take(side) for own, side, _ in sides]
        priors = [words.priors[own.levels[0].take(side)] for own, side, words in sides]
        p = likeness(letters[0], letters[1], shard.starts, priors[0], priors[1], self._bonus)
        slots = []
        for level, e, f in zip(self.levels, source, target, strict=False):
            terms = level.terms[0].take(e, axis=1), level.terms[1].take(f, axis=1)
            slots.append(level.table.refine(e, f, shard.starts, *terms, p))
        return p, slots
