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
from typing import Annotated, TypedDict

import numpy as np
from numpy import ndarray

from ..io.schema import Array, Offsets, check_part
from ._table import PairTable, cooccurring, exp_digamma, likeness
from .bitext import Shard
from .prefixes import EncodedWords, PrefixClasses
from .settings import AlignerSettings

UNLIKE = 0.4  # words that share less of their letter pairs get no bonus
FEWEST = 4  # nor do those that share fewer, unless they are the same
FEW_TOKENS = 2000  # the counts of a smaller corpus would drown in the full smoothing


class WordPairs(TypedDict):
    """The pairs of one level: source class e has targets[firsts[e]:firsts[e + 1]]."""

    targets: Annotated[ndarray, Array(np.int32, None)]  # `check_classes` holds their range
    firsts: Annotated[ndarray, Offsets(None, "targets")]


class PairCounts(WordPairs):
    """The pairs of one level, with their expected counts in each direction."""

    counts: Annotated[ndarray, Array(np.float32, "targets", 2, low=0)]


def check_classes(pairs: WordPairs, n_sources: int, n_targets: int) -> None:
    """Hold pairs to the numbers of classes. The last is for unknown words, and is in no pair."""
    firsts, targets = pairs["firsts"], pairs["targets"]
    check_part("targets", targets, ndarray, Array(np.int32, None, below=n_targets - 1))
    check_part("firsts", firsts[:-1], ndarray, Offsets(n_sources - 1, len(targets)))


class TableLevel:
    """t at one level of the prefix classes, estimated from the counts that it is given, if any."""

    def __init__(
        self,
        pairs: WordPairs,
        counts: ndarray | None,
        shares: Sequence[ndarray],
        smoothing: float,
        sparsity: float,
    ) -> None:
        firsts, targets = pairs["firsts"], pairs["targets"]
        n_pairs = [
            np.diff(firsts),
            np.bincount(targets if sparsity else targets[:0], None, len(shares[1])),
        ]
        self.pairs = PairTable(firsts, targets, counts, len(shares[1]))
        factors, self.terms = [], []
        for totals, size, share in zip(self.pairs.totals(), n_pairs, shares, strict=True):
            seen = totals > 0
            if sparsity:
                totals = exp_digamma(totals + sparsity * np.maximum(size, 1))
            factors.append(seen / np.maximum(totals + smoothing, 1e-30))
            back_offs = np.where(seen, smoothing * factors[-1], 1)
            self.terms.append(np.array([back_offs, share], np.float32))
        self.pairs.estimate(factors[0], factors[1], sparsity)

    def counted(self, prune: float) -> PairCounts:
        """Return the pairs that have more than this share of either word's new count."""
        firsts, targets, counts = self.pairs.above(*(prune * t for t in self.pairs.totals()))
        return {"firsts": firsts, "targets": targets, "counts": counts}


class TranslationTable:
    """t(f | e) at every level, which also gathers the counts for its next estimate."""

    def __init__(self, languages: Sequence[PrefixClasses], settings: AlignerSettings) -> None:
        self._languages, self._settings = languages, settings
        self.levels: list[TableLevel] = []
        self._smoothing = settings.smoothing * min(1, languages[0].n_tokens / FEW_TOKENS)
        sizes, shared = np.ogrid[:129, :65]
        dice = np.minimum(2 * shared / np.maximum(sizes, 1), 1)
        bonus = settings.spelling * (np.maximum(dice - UNLIKE, 0) / (1 - UNLIKE)) ** 2
        self._bonus = (bonus * ((shared >= FEWEST) | (dice == 1))).astype(np.float32)

    def take_counts(self) -> list[PairCounts]:
        """Return each level's pruned pairs with their counts, and free the levels."""
        levels, self.levels = self.levels, []
        return [level.counted(self._settings.prune) for level in levels]

    def m_step(self, levels: list[PairCounts]) -> None:
        """Estimate the levels from their expected counts. The list is emptied, to save memory."""
        while levels:
            pairs = levels.pop(0)
            self._append(pairs, pairs["counts"])

    def add_level(self, text: Shard, encoded: Sequence[EncodedWords]) -> None:
        """Add an untrained level, with the pairs in the text whose prefixes are still a pair."""
        self._append(self._candidates(text, encoded), None)

    def probabilities(
        self, shard: Shard, encoded: Sequence[EncodedWords]
    ) -> tuple[ndarray, list[ndarray]]:
        """Return t as float32[direction, cell], and each cell's slot at each level."""
        sides = list(zip(encoded, shard.sides, self._languages, strict=True))
        source, target = (words.levels.take(ids, axis=1) for words, ids, _ in sides)
        letters = [words.letters.take(ids) for words, ids, _ in sides]
        priors = [language.priors[words.levels[0].take(ids)] for words, ids, language in sides]
        p = likeness(letters[0], letters[1], shard.starts, priors[0], priors[1], self._bonus)
        slots = []
        for level, e, f in zip(self.levels, source, target, strict=False):
            terms = level.terms[0].take(e, axis=1), level.terms[1].take(f, axis=1)
            slots.append(level.pairs.refine(e, f, shard.starts, *terms, p))
        return p, slots

    def _append(self, pairs: WordPairs, counts: ndarray | None) -> None:
        shares = [language.shares[len(self.levels)] for language in self._languages]
        smoothing = self._settings.back_off if self.levels else self._smoothing
        self.levels.append(TableLevel(pairs, counts, shares, smoothing, self._settings.sparsity))

    def _candidates(self, text: Shard, encoded: Sequence[EncodedWords]) -> WordPairs:
        level = len(self.levels)
        source, target = (
            words.levels[level][ids] for words, ids in zip(encoded, text.sides, strict=True)
        )
        sizes = [language.sizes[level] for language in self._languages]
        firsts, targets = cooccurring(source, target, text.starts, sizes[0], sizes[1])
        if level:
            parents = [np.zeros(size, np.int32) for size in sizes]
            for parent, language in zip(parents, self._languages, strict=True):
                parent[language.classes[level]] = language.classes[level - 1]
            kept = self.levels[-1].pairs.has(
                parents[0].repeat(np.diff(firsts)), parents[1][targets]
            )
            firsts, targets = np.flatnonzero(kept).searchsorted(firsts), targets[kept]
        return {"firsts": firsts, "targets": targets}
