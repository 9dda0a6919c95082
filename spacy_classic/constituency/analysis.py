"""A sentence's tree as the models see it: flat lists, with words counted from 0."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple


class Phrase(NamedTuple):
    """A label over the words start:end."""

    start: int
    end: int
    label: str


class Analysis(NamedTuple):
    """Each word's tag, and the phrases in pre-order. The root is not one of them."""

    tags: Sequence[str]
    phrases: Sequence[Phrase]

    @property
    def key(self) -> tuple[str | Phrase, ...]:
        """A hashable value that is equal for equal trees."""
        return *self.tags, *self.phrases


class Query(NamedTuple):
    """A sentence to parse. A tag of "" is open, and a required phrase labelled "" has any label."""

    words: Sequence[str]
    tags: Sequence[str]
    required: Sequence[Phrase] = ()
    odds: Any = None  # what boundaries.py says of the words, if the search may go by that

    def piece(self, start: int, end: int) -> "Query":
        """Return the query of the words start:end, with the required phrases inside them."""
        inside = [p for p in self.required if start <= p.start and p.end <= end]
        return Query(self.words[start:end], self.tags[start:end], shifted(inside, -start))


def shifted(phrases: Iterable[Phrase], by: int) -> list[Phrase]:
    """Return the phrases moved by so many words."""
    return [Phrase(start + by, end + by, label) for start, end, label in phrases]


def in_preorder(phrases: Iterable[Phrase]) -> list[Phrase]:
    """Return the phrases in pre-order. Those over the same words keep their order."""
    return sorted(phrases, key=lambda phrase: (phrase.start, -phrase.end))


def crossing(phrases: Iterable[Phrase]) -> tuple[Phrase, Phrase] | None:
    """Return two phrases that overlap although neither holds the other, or None."""
    around: list[Phrase] = []
    for phrase in in_preorder(phrases):
        while around and around[-1].end <= phrase.start:
            around.pop()
        if around and around[-1].end < phrase.end:
            return around[-1], phrase
        around.append(phrase)
    return None


def including(phrases: Sequence[Phrase], required: Sequence[Phrase], filler: str) -> list[Phrase]:
    """Add the required phrases that are missing. One without a label is labelled `filler`."""
    missing = list((Counter(p for p in required if p.label) - Counter(phrases)).elements())
    extents = {(start, end) for start, end, _ in [*missing, *phrases]}
    unlabelled = {(start, end) for start, end, _ in required} - extents
    return in_preorder([*missing, *phrases, *(Phrase(*extent, filler) for extent in unlabelled)])
