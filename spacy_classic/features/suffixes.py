"""Guessing something about a new word from the known words that end as it does.

    p(y | last k letters) = (count(y, last k) + a d p(y | last k - 1)) / (count(last k) + a d)

d is the number of different outcomes seen with those k letters, and a is the smoothing. An
ending that has always meant one thing is therefore trusted sooner (Witten and Bell 1991).
"""

from collections.abc import Hashable, Iterable

NEGLIGIBLE = 1e-4


class SuffixModel:
    """A distribution over outcomes for any word, from the known words with its ending."""

    def __init__(
        self, examples: Iterable[tuple[Hashable, str, int]], *, length: int, smoothing: float
    ) -> None:
        """Count (group, word, outcome) examples. Only words of one group inform each other."""
        self._length, self._smoothing = length, smoothing
        self._counts: dict[Hashable, dict[str, dict[int, int]]] = {}
        for group, word, outcome in examples:
            by_suffix = self._counts.setdefault(group, {})
            for suffix in self._suffixes(word):
                counts = by_suffix.setdefault(suffix, {})
                counts[outcome] = counts.get(outcome, 0) + 1

    def predict(self, group: Hashable, word: str) -> dict[int, float]:
        """Return the outcomes with their probabilities, or nothing for an unseen group."""
        by_suffix = self._counts.get(group, {})
        result: dict[int, float] = {}
        left = 1.0
        for suffix in self._suffixes(word):
            if left > NEGLIGIBLE and (counts := by_suffix.get(suffix)):
                reserve = self._smoothing * len(counts) if suffix else 0
                share = left / (sum(counts.values()) + reserve)
                for outcome, count in counts.items():
                    result[outcome] = result.get(outcome, 0) + share * count
                left = share * reserve
        return result

    def longest_known(self, group: Hashable, word: str) -> str:
        """Return the ending of a word that `predict` goes by."""
        by_suffix, suffix = self._counts.get(group, {}), word[-self._length :]
        while suffix and suffix not in by_suffix:
            suffix = suffix[1:]
        return suffix

    def _suffixes(self, word: str) -> list[str]:
        """Longest first, down to the empty one."""
        return [word[i:] for i in range(max(0, len(word) - self._length), len(word) + 1)]
